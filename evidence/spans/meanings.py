"""Adds to a word's clues how near it lies to the question in an encoder's space.

This is what finds a camel when the question asks for animals. The encoder is not fine-tuned.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from classifier.text import strip_particles
from evidence.asking import subject
from evidence.spans.clues import Clues, Passage, faded
from evidence.terms import Floats

if TYPE_CHECKING:
    from evidence.neural.encoder import Encoder

_REMEMBERED = 30_000


class Meanings:
    """`centre` is the mean of the words' vectors: what they all share says nothing."""

    def __init__(self, encoder: "Encoder", centre: Floats) -> None:
        self._encoder = encoder
        self._known: dict[str, Floats] = {}
        self.centre = centre

    @classmethod
    def around(cls, encoder: "Encoder", passages: Iterable[Passage]) -> "Meanings":
        meanings = cls(encoder, np.zeros(encoder.width, np.float32))
        met = sorted({strip_particles(word) for passage in passages for word in passage.words})
        meanings.centre = meanings._vectors(met).mean(axis=0)
        return meanings

    def added_to(self, clues: Clues, question: str, passage: Passage) -> Clues:
        asked = list(map(strip_particles, subject(question))) or [question]
        vectors = self._vectors([*map(strip_particles, passage.words), question, *asked])
        vectors -= self.centre
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        cosines = vectors[: len(passage.words)] @ vectors[len(passage.words) :].T
        # To the whole question, to the first word of its subject, and to the nearest of them.
        near = np.column_stack([cosines[:, :2], cosines[:, 1:].max(axis=1)])
        standing = (near - near.mean(axis=0)) / (near.std(axis=0) + 1e-3) / 3
        around = (faded(standing, 0.7, side) for side in (1, -1))
        signals = np.column_stack([clues.signals, 2 * near, standing, *around])
        return replace(clues, signals=signals.astype(np.float32))

    def _vectors(self, texts: Sequence[str]) -> Floats:
        if len(self._known) > _REMEMBERED:
            self._known = {}
        known = self._known
        new = sorted(set(texts) - known.keys())
        known.update(zip(new, self._encoder.embed(new), strict=True))
        return np.array([known[text] for text in texts])
