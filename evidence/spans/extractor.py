"""Marks answers with a committee of span scorers and, if they were trained, the readers."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from evidence.errors import NotInstalled
from evidence.library.shelf import Library
from evidence.models import Stored
from evidence.results import Span
from evidence.spans.choosing import choose
from evidence.spans.clues import Passage, clues_for
from evidence.spans.meanings import Meanings
from evidence.spans.memory import Memory
from evidence.spans.scorer import span_scores
from evidence.storage import under, unpacked
from evidence.terms import Floats

if TYPE_CHECKING:
    from evidence.neural.reader import SpanReader

COMMITTEE = 5


class Extractor:
    def __init__(self, library: Library, stored: Stored) -> None:
        if not stored.arrays:
            raise NotInstalled(
                "There is no model to mark answers. "
                "Run: fatwa-router evidence train extract FILE..."
            )
        self._library, self._stored = library, stored
        self._memory = Memory(library, *unpacked(stored.arrays["memory"]))
        self._committee = [dict(under(str(n), stored.variant)) for n in range(COMMITTEE)]

    def extract(self, cases: Sequence[tuple[str, str]]) -> list[list[Span]]:
        return [self._spans(question, Passage.of(self._library, text)) for question, text in cases]

    def _spans(self, question: str, passage: Passage) -> list[Span]:
        if not passage.words:
            return []
        clues = clues_for(self._library, question, passage, self._memory.recall(question, passage))
        if self._stored.neural:
            scores = span_scores(self._committee, self._meanings.added_to(clues, question, passage))
            scores = blended(self._stored.arrays["blend"], scores, self._read(question, passage))
        else:
            scores = span_scores(self._committee, clues)
        spans = []
        for first, last, chance in choose(scores):
            start, end = passage.bounds[first][0], passage.bounds[last][1]
            spans.append(Span(passage.text[start:end], start, end, min(chance, 1.0)))
        return spans

    def _read(self, question: str, passage: Passage) -> Floats:
        from evidence.neural.reader import windows_for

        windows = windows_for(self._stored.encoder, question, passage.spellings)
        scores: Floats = np.mean([reader.scores([windows])[0] for reader in self._readers], axis=0)
        return scores

    @cached_property
    def _meanings(self) -> Meanings:
        return Meanings(self._stored.encoder, self._stored.arrays["centre"])

    @cached_property
    def _readers(self) -> "list[SpanReader]":
        encoder = self._stored.encoder
        from evidence.neural.reader import SpanReader

        trained = under("readers", self._stored.arrays).values()
        return [SpanReader.restored(encoder, weights) for weights in trained]


def blended(powers: Sequence[float] | Floats, scored: Floats, read: Floats) -> Floats:
    """The product of the committee's distribution and the readers'."""
    scores: Floats = powers[0] * scored + powers[1] * read
    return scores
