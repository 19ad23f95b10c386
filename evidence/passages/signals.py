"""Measures every passage against a question in several ways, for a ranker to blend."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from classifier.text import words
from evidence import quran
from evidence.asking import subject, subject_vectors
from evidence.examples import PassageExample
from evidence.library.shelf import Library
from evidence.postings import best
from evidence.terms import Floats, View

NAMES = (
    "length",
    "text",
    "best verse's text",
    *(f"explained {view.name.lower()}" for view in View),
    *(f"best verse's explained {view.name.lower()}" for view in View),
    "like the best passages",
    "answered a like question",
    "cited",
)
_FEEDBACK_PASSAGES = 8


class Signals:
    def __init__(self, library: Library, answered: Sequence[PassageExample]) -> None:
        self._library, self._members = library, library.members
        lengths = np.array([len(verse.plain_words) for verse in quran.verses()], np.float32)
        self._lengths = np.log(self._members @ lengths)
        self._questions = subject_vectors(library, [example.question for example in answered])
        self.relevant = np.zeros((len(answered), len(library.passages)), bool)
        for row, example in zip(self.relevant, answered, strict=True):
            for verses in example.answers:
                # Another division than the examples' own overlaps theirs only in part.
                row[np.argmax(self._members[:, verses].sum(axis=1))] = True
        self._answers = self.relevant / np.maximum(self.relevant.sum(axis=1), 1)[:, None] ** 0.25

    def of(self, question: str, hidden: Sequence[int] = ()) -> Floats:
        """Passages by `NAMES`, as if the `hidden` examples had never been answered."""
        library = self._library
        asked = library.vocabulary.count_words([subject(question)])
        text, verse_text, explained, verse_explained = (
            library.coverage(name).against(asked)
            for name in (
                "passage words",
                "verse words",
                "explained passage words",
                "explained words",
            )
        )
        best_verse = self.best_verse(verse_explained)
        likeness = (self._questions @ subject_vectors(library, [question]).T).toarray()[:, 0]
        likeness[list(hidden)] = 0
        columns = [
            self._lengths,
            text[: View.PAIR].mean(axis=0),
            self.best_verse(verse_text)[: View.PAIR].mean(axis=0),
            *explained,
            *best_verse,
            self._feedback((explained + best_verse)[: View.PAIR].mean(axis=0) / 2),
            likeness**2 @ self._answers,
            self.best_verse(_cited(question)[None])[0],
        ]
        return np.column_stack(columns).astype(np.float32)

    def of_encoder(self, question: Floats, verses: Floats) -> Floats:
        """Passages by two signals: the nearest verse's cosine, and the verses' mean cosine."""
        cosines = verses @ question
        mean = self._members @ cosines / np.diff(self._members.indptr)
        return np.column_stack([self.best_verse(cosines[None])[0], mean]).astype(np.float32)

    def best_verse(self, by_verse: Floats) -> Floats:
        members = self._members
        return np.maximum.reduceat(by_verse[:, members.indices], members.indptr[:-1], axis=1)

    def _feedback(self, coverage: Floats) -> Floats:
        """Likeness to the passages that cover the question best, which may word it otherwise."""
        library, nearest = self._library, best(coverage, _FEEDBACK_PASSAGES)
        cosines = library.cosines("passage").against(self._explained(nearest))
        cosines[np.arange(len(nearest)), nearest] = 0
        usual = self._members @ library.crowding[1] / np.diff(self._members.indptr)
        likeness: Floats = softmax(20 * coverage[nearest]) @ cosines / usual
        return likeness

    def _explained(self, passages: Sequence[int]) -> csr_array:
        library = self._library
        texts = (library.explained(quran.passage(library.passages[n])) for n in passages)
        return library.vocabulary.count(texts)


def _cited(question: str) -> Floats:
    """By verse: half for each verse of a sura that the question names, one if it has the number."""
    asked = " ".join(words(question))
    numbers = {int(number) for number in re.findall(r"\b\d{1,3}\b", asked)}
    cited = np.zeros(len(quran.verses()), np.float32)
    for sura in quran.suras() if "سوره" in asked or numbers else ():
        name = " ".join(words(sura.name))
        if re.search(rf"سوره {name}\b|\b{name} \d", asked):
            for verse in quran.passage(f"{sura.number}:1-{sura.length}"):
                cited[verse.index] = 1 if verse.number in numbers else 0.5
    return cited
