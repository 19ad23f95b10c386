"""The fast stage: a linear model over lexical features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from classifier.features import Bags, Floats, Hashes, Occurrences, bag, count_known


@dataclass(frozen=True)
class Design:
    """The feature matrix `counts @ word_features + pairs`, never multiplied out."""

    counts: csr_array
    word_features: csr_array
    pairs: csr_array

    def times(self, weights: Floats) -> Floats:
        scores: Floats = self.counts @ (self.word_features @ weights) + self.pairs @ weights
        return scores

    def transposed_times(self, errors: Floats) -> Floats:
        sums: Floats = self.word_features.T @ (self.counts.T @ errors) + self.pairs.T @ errors
        return sums


def word_occurrences(bags: Bags) -> Occurrences:
    each = np.arange(len(bags.words))
    return Occurrences(
        np.concatenate([bags.ngrams.rows, each, each]),
        np.concatenate([bags.ngrams.hashes, bags.word_hashes, bags.stem_hashes]),
    )


def design(bags: Bags, features: Hashes, importance: Floats) -> Design:
    word_features = count_known(word_occurrences(bags), features, len(bags.words))
    word_features.data *= importance[word_features.indices]
    pairs = count_known(bags.pairs, features, bags.counts.shape[0])
    pairs.data = importance[pairs.indices]
    counts = bags.counts.copy()
    counts.data = 1 + np.log(counts.data)
    squares = counts.power(2) @ word_features.power(2).sum(axis=1) + pairs.power(2).sum(axis=1)
    lengths = np.sqrt(squares) + np.float32(1e-6)
    for matrix in (counts, pairs):
        matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return Design(counts, word_features, pairs)


@dataclass(frozen=True)
class FastStage:
    features: Hashes
    importance: Floats
    weights: Floats

    def scores(self, texts: Sequence[Sequence[str]]) -> Floats:
        return design(bag(texts), self.features, self.importance).times(self.weights)

    def word_scores(self, words: Sequence[str]) -> Floats:
        """What each of some distinct words adds to each topic's score, up to a common factor."""
        found = design(bag([words]), self.features, self.importance)
        scores: Floats = found.word_features @ self.weights
        return scores
