"""Two inverted indexes over term counts: TF-IDF cosine, and BM25 coverage of a few words."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from evidence.storage import Arrays
from evidence.terms import Floats, Numbers, View, Vocabulary

_SATURATION, _LENGTH_EFFECT = 1.2, 0.5


def frequencies(counts: csr_array) -> Floats:
    """The share of the texts that hold each term."""
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    shares: Floats = ((holders + 0.5) / (counts.shape[0] + 1)).astype(np.float32)
    return shares


def unit_vectors(counts: csr_array, rarity: Floats, views: Numbers) -> csr_array:
    """TF-IDF rows of length one, in which each view that a text has weighs the same."""
    vectors = counts.copy()
    vectors.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    vectors.eliminate_zeros()
    rows, groups, squares = _by_view(vectors, vectors.data**2, views)
    present = np.count_nonzero(squares.reshape(-1, len(View)), axis=1)
    vectors.data /= np.sqrt(squares[groups] * present[rows]).astype(np.float32)
    return vectors


def best(scores: Floats, limit: int) -> list[int]:
    """The places of the highest scores, best first; of equals, the earliest."""
    if limit < 1:
        return []
    floor = np.partition(scores, -limit)[-limit] if limit < len(scores) else -np.inf
    high = np.flatnonzero(scores >= floor)
    places: list[int] = high[np.argsort(-scores[high], kind="stable")][:limit].tolist()
    return places


def _by_view(matrix: csr_array, values: Floats, views: Numbers) -> tuple[Numbers, Numbers, Floats]:
    """Each entry's row and its (row, view) group, and the groups' sums of `values`."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    groups = rows * len(View) + views[matrix.indices]
    sums = np.bincount(groups, values, matrix.shape[0] * len(View))
    return rows, groups, sums.astype(np.float32)


class _Postings:
    def __init__(self, weights: csr_array, rarity: Floats, vocabulary: Vocabulary) -> None:
        self._weights = weights  # terms by texts
        self._views = vocabulary.views
        self.rarity = rarity

    def arrays(self) -> Arrays:
        return {
            "weights": self._weights.data,
            "texts": self._weights.indices.astype(np.int32),
            "ends": self._weights.indptr.astype(np.int32),
            "shape": np.array(self._weights.shape),
            "rarity": self.rarity,
        }

    @classmethod
    def restored(cls, arrays: Arrays, vocabulary: Vocabulary) -> Self:
        parts = (arrays["weights"], arrays["texts"], arrays["ends"])
        return cls(csr_array(parts, tuple(arrays["shape"])), arrays["rarity"], vocabulary)


class Cosines(_Postings):
    """Compares whole texts."""

    @classmethod
    def of(cls, counts: csr_array, vocabulary: Vocabulary, views: Sequence[View]) -> Self:
        rarity = -np.log(frequencies(counts)) * np.isin(vocabulary.views, views)
        return cls(unit_vectors(counts, rarity, vocabulary.views).T.tocsr(), rarity, vocabulary)

    def vectors(self, counts: csr_array) -> csr_array:
        return unit_vectors(counts, self.rarity, self._views)

    def against(self, counts: csr_array) -> Floats:
        """Each row's cosine with each indexed text."""
        return self.dot(self.vectors(counts))

    def dot(self, vectors: csr_array) -> Floats:
        # With wider indices than its own, scipy would copy the whole index to match.
        parts = (vectors.data, vectors.indices.astype(np.int32), vectors.indptr.astype(np.int32))
        products: Floats = (csr_array(parts, vectors.shape) @ self._weights).toarray()
        return products


class Coverage(_Postings):
    """Says how much of a short query each text holds, from 0 to 1."""

    @classmethod
    def of(cls, counts: csr_array, vocabulary: Vocabulary, views: Sequence[View]) -> Self:
        used = np.isin(vocabulary.views, views)
        weights = counts.copy()
        weights.data *= used[weights.indices]
        weights.eliminate_zeros()
        _, groups, lengths = _by_view(weights, weights.data, vocabulary.views)
        by_view = lengths.reshape(-1, len(View))
        relative = (by_view / np.maximum(by_view.mean(axis=0), 1e-6)).ravel()[groups]
        weights.data /= weights.data + _SATURATION * (1 + _LENGTH_EFFECT * (relative - 1))
        held = np.bincount(weights.indices, minlength=len(used)) > 0
        return cls(weights.T.tocsr(), -np.log(frequencies(weights)) * held, vocabulary)

    def against(self, query: csr_array) -> Floats:
        """Views by texts, for the query in a matrix's only row."""
        terms = query.indices
        views, rarity = self._views[terms], self.rarity[terms]
        shares = rarity / (np.bincount(views, rarity, len(View))[views] + 1e-6)
        places = (views.astype(np.int32), terms.astype(np.int32))
        asked = csr_array((shares.astype(np.float32), places), (len(View), len(self.rarity)))
        coverage: Floats = (asked @ self._weights).toarray()
        return coverage
