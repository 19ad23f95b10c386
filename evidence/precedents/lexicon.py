"""What an archive teaches about words: how rare each is, and which are used to the same end."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from evidence.precedents.keys import KEY_SPACE, STEM_AND_ROOT, Fields, Floats, Keys, Query, Texts
from evidence.precedents.meanings import DIMENSIONS, learn_meanings, unit

# Fewer fatwas than this teach no meanings worth having.
_FEWEST_TEACHERS = 1000
_MOST_MEANINGS = 30_000


@dataclass(frozen=True)
class Lexicon:
    """It keeps nothing of a word that only one fatwa has, so erasure need not touch it."""

    fatwas: int
    keys: Keys
    holders: Keys
    """How many of the fatwas hold each key."""
    meaningful: Keys
    meanings: Floats

    @classmethod
    def learn(cls, fatwas: Fields) -> "Lexicon":
        holders = np.zeros(KEY_SPACE, np.int32)
        both = (fatwas.headings, fatwas.bodies)
        apart = (np.split(texts.keys, np.cumsum(texts.lengths)[:-1]) for texts in both)
        for heading, body in zip(*apart, strict=True):
            # A key that is repeated in an index is still raised only once.
            holders[np.concatenate([heading, body])] += 1
        keys = np.flatnonzero(holders > 1).astype(np.int32)
        none = np.zeros((0, DIMENSIONS), np.float32)
        counted = cls(len(fatwas), keys, holders[keys], keys[:0], none)
        if len(fatwas) < _FEWEST_TEACHERS:
            return counted
        terms = np.unique(np.concatenate([texts.keys[:, STEM_AND_ROOT] for texts in both]))
        commonest = terms[np.argsort(-holders[terms], kind="stable")[:_MOST_MEANINGS]]
        terms = np.sort(commonest[holders[commonest] > 2])
        columns = _columns(terms)
        headings, bodies = (_counts(texts, columns, len(terms)) for texts in both)
        meanings = learn_meanings(headings, bodies, counted.rarity[terms])
        return cls(len(fatwas), keys, holders[keys], terms, meanings)

    @cached_property
    def rarity(self) -> Floats:
        """BM25's inverse document frequency, by key."""
        rarity = np.full(KEY_SPACE, np.log1p(self.fatwas / 1.5), np.float32)
        rarity[self.keys] = np.log1p((self.fatwas - self.holders + 0.5) / (self.holders + 0.5))
        rarity[0] = 0
        return rarity

    @cached_property
    def _meaning_of(self) -> Keys:
        return _columns(self.meaningful)

    def meanings_of(self, fatwas: Fields) -> tuple[Floats, Floats]:
        """Unit vectors of the headings, and of the whole fatwas."""
        size = len(self.meaningful)
        headings = _counts(fatwas.headings, self._meaning_of, size)
        whole = 2 * headings + _counts(fatwas.bodies, self._meaning_of, size)
        return self._vectors(headings.sign()), self._vectors(whole.log1p())

    def meaning_of(self, query: Query) -> Floats:
        keys, stress = query.terms(STEM_AND_ROOT)
        rows = self._meaning_of[keys]
        known = rows >= 0
        return unit((stress * self.rarity[keys])[known] @ self.meanings[rows[known]])

    def _vectors(self, counts: csr_array) -> Floats:
        counts.data *= self.rarity[self.meaningful[counts.indices]]
        return unit(counts @ self.meanings)

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in self.__dataclass_fields__}
        save_file(arrays | {"fatwas": np.array([self.fatwas])}, path)

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        arrays = load_file(path)
        return cls(int(arrays.pop("fatwas")[0]), **arrays)


def _columns(keys: Keys) -> Keys:
    columns = np.full(KEY_SPACE, -1, np.int32)
    columns[keys] = np.arange(len(keys))
    return columns


def _counts(texts: Texts, columns: Keys, size: int) -> csr_array:
    found = columns[texts.keys[:, STEM_AND_ROOT]]
    words, views = np.nonzero(found >= 0)
    places = (texts.owners()[words].astype(np.int32), found[words, views])
    return csr_array((np.ones(len(words), np.float32), places), (len(texts.lengths), size))
