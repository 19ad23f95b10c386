"""Ranks the passages for a question, and decides whether any of them answers it."""

import numpy as np
from scipy.special import softmax

from evidence import quran
from evidence.asking import subject
from evidence.examples import PassageExample
from evidence.library.shelf import Library
from evidence.models import Stored
from evidence.passages.signals import NAMES, Signals
from evidence.postings import best
from evidence.results import PassageMatch
from evidence.storage import unpacked
from evidence.terms import Floats

_WORDS = [NAMES.index(f"explained {view}") for view in ("stem", "root", "letters")]
_UNTRAINED = {"length": 0.4, "best verse's text": 6, "cited": 4}
_UNTRAINED |= {NAMES[column]: 3.5 for column in _WORDS}
# Untrained, a question goes unanswered when no passage covers a fifth of it.
_UNTRAINED_DOUBT = np.array([-1, 0, 0, 0.2], np.float32)


class Finder:
    def __init__(self, library: Library, stored: Stored) -> None:
        self._library, self._stored = library, stored
        arrays = stored.arrays
        answered = unpacked(arrays["examples"]) if arrays else []
        self._signals = Signals(library, [PassageExample(*example) for example in answered])
        untrained = np.array([_UNTRAINED.get(name, 0) for name in NAMES], np.float32)
        self._weights = stored.variant.get("weights", untrained)
        self._doubt = stored.variant.get("doubt", _UNTRAINED_DOUBT)

    def find(self, question: str, limit: int) -> list[PassageMatch]:
        signals = self._signals.of(question)
        if not signals[:, [*_WORDS[:2], NAMES.index("cited")]].any():
            return []
        if self._stored.neural:
            asked = self._stored.encoder.embed([question])[0]
            by_encoder = self._signals.of_encoder(asked, self._stored.arrays["verses"])
            signals = np.column_stack([signals, by_encoder])
        scores = signals @ self._weights
        if np.append(grounds(question, signals, scores), 1) @ self._doubt > 0:
            return []
        chances = softmax(scores)
        return [
            PassageMatch(quran.passage(self._library.passages[number]), float(chances[number]))
            for number in best(scores, limit)
        ]


def grounds(question: str, signals: Floats, scores: Floats) -> Floats:
    """What tells whether there is an answer: the best coverage, the best chance, the length."""
    coverage = max(
        signals[:, _WORDS].mean(axis=1).max(), signals[:, NAMES.index("cited")].max() / 2
    )
    found = (coverage, np.log(softmax(scores).max()), np.log1p(len(subject(question))))
    return np.array(found, np.float32)
