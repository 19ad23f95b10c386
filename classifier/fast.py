"""The fast stage: a linear model over lexical features."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from classifier.calibration import calibrate
from classifier.features import Bags, Floats, Hashes, bag, locate
from classifier.language import Language


@dataclass(frozen=True)
class Design:
    """The matrix of texts by features, `counts @ in_words + pairs`, never multiplied out."""

    counts: csr_array
    in_words: csr_array
    pairs: csr_array

    def times(self, weights: Floats) -> Floats:
        scores: Floats = self.counts @ (self.in_words @ weights)
        scores += self.pairs @ weights
        return scores

    def transposed_times(self, errors: Floats) -> Floats:
        sums: Floats = self.in_words.T @ (self.counts.T @ errors)
        sums += self.pairs.T @ errors
        return sums

    def scaled(self, factors: Floats) -> "Design":
        """With each feature's column multiplied by its factor."""
        in_words, pairs = (
            _refilled(part, part.data * factors[part.indices])
            for part in (self.in_words, self.pairs)
        )
        return Design(self.counts, in_words, pairs)

    def squared(self) -> "Design":
        """Each entry squared, near enough: features that two words share are not added first."""
        parts = (self.counts, self.in_words, self.pairs)
        return Design(*(_refilled(part, part.data**2) for part in parts))

    def unit_rows(self) -> "Design":
        squares = self.counts.power(2) @ _row_squares(self.in_words) + _row_squares(self.pairs)
        lengths = np.sqrt(squares) + np.float32(1e-6)
        counts, pairs = (
            _refilled(part, part.data / np.repeat(lengths, np.diff(part.indptr)))
            for part in (self.counts, self.pairs)
        )
        return Design(counts, self.in_words, pairs)

    @classmethod
    def of(cls, bags: Bags, features: Hashes) -> "Design":
        return cls(bags.counts, bags.in_words.matrix(features), bags.pairs.matrix(features))


def _refilled(matrix: csr_array, values: Floats) -> csr_array:
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def _row_squares(matrix: csr_array) -> Floats:
    squares: Floats = _refilled(matrix, matrix.data**2).sum(axis=1)
    return squares


class Signs(NamedTuple):
    """What the fast stage can tell of whether a text is a question at all."""

    topic_margin: float
    chatter_margin: float
    known_share: float  # of its words, those met in training


@dataclass(frozen=True)
class Reading:
    """What the fast stage makes of a batch. A margin is near 1 for a topic and 0 against it."""

    margins: Floats  # texts by topics
    signs: list[Signs]


@dataclass(frozen=True, eq=False)
class FastStage:
    features: Hashes
    importance: Floats
    weights: Floats  # features by topics, and a last column for text that is no question
    slopes: Floats  # see classifier.calibration

    def read(self, texts: Sequence[Sequence[str]]) -> Reading:
        bags = bag(texts)
        design = Design.of(bags, self.features).scaled(self.importance).unit_rows()
        margins = design.times(self.weights)
        _, known = locate(bags.stems, self.features)
        shares = (bags.counts @ known) / bags.counts.sum(axis=1).clip(min=1)
        signs = np.column_stack([margins[:, :-1].max(axis=1), margins[:, -1], shares])
        return Reading(margins[:, :-1], list(map(Signs._make, signs.tolist())))

    def log_probabilities(self, reading: Reading, languages: Sequence[Language]) -> Floats:
        return calibrate(reading.margins, languages, self.slopes)

    def word_margins(self, words: Sequence[str]) -> Floats:
        """What each of some distinct words adds to each topic's margin, up to a common factor."""
        in_words = bag([words]).in_words.matrix(self.features)
        in_words.data = self.importance[in_words.indices]
        margins: Floats = (in_words @ self.weights)[:, :-1]
        return margins

    def save(self, path: Path) -> None:
        save_file(vars(self), path)

    @classmethod
    def load(cls, path: Path) -> "FastStage":
        return cls(**load_file(path))
