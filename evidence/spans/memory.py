"""Remembers which words of the Quran answered the training questions."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from evidence.asking import subject_vectors
from evidence.library.shelf import Library
from evidence.spans.clues import Passage
from evidence.terms import Floats

Mark = tuple[int, int, int, bool, bool]
"""A verse, a word of it, the question it answered, and whether it opened or closed the answer."""


class Memory:
    def __init__(self, library: Library, questions: list[str], marks: list[Mark]) -> None:
        self.questions, self.marks = questions, marks
        self._library = library
        self._vectors = subject_vectors(self._library, questions)
        self._by_place = defaultdict(list)
        for verse, position, *mark in marks:
            self._by_place[verse, position].append(mark)

    @classmethod
    def of(
        cls, library: Library, answered: Sequence[tuple[str, Passage, list[tuple[int, int]]]]
    ) -> "Memory":
        numbers: dict[str, int] = {}
        marks = {
            (p.verse.index, p.position, numbers.setdefault(question, len(numbers)), *edges)
            for question, passage, answers in answered
            for first, last in answers
            for at in range(first, last + 1)
            if (p := passage.places[at]) and (edges := (at == first, at == last))
        }
        return cls(library, list(numbers), sorted(marks))

    def recall(self, question: str, passage: Passage, *, training: bool = False) -> Floats:
        """Words by signals. In `training` a question's own answers are hidden from it."""
        likeness = (self._vectors @ subject_vectors(self._library, [question]).T).toarray()[:, 0]
        signals = np.zeros((len(passage.places), 6), np.float32)
        for row, place in zip(signals, passage.places, strict=True):
            marks = self._by_place.get((place.verse.index, place.position), ()) if place else ()
            for other, opens, closes in marks:
                if not (training and self.questions[other] == question):
                    roles = np.array([1, opens, closes])
                    np.maximum(row, np.r_[roles, roles * likeness[other]], out=row)
        return signals
