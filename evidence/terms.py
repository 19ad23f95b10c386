"""Counts a text's terms in four views: stems, roots, letter triples and pairs of stems."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import count
from typing import NamedTuple
from zlib import crc32

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.text import strip_particles, words
from evidence.roots import learn_roots, root_of
from evidence.storage import Arrays, packed, unpacked

Floats = NDArray[np.float32]
Numbers = NDArray[np.int64]

_VIEW_SHIFT = 48


class View(IntEnum):
    STEM = 0
    ROOT = 1
    LETTERS = 2
    PAIR = 3


class Word(NamedTuple):
    stem: str
    root: str
    hashes: tuple[int, ...]
    """Of the stem, the root, then each triple of letters."""


class Analyser:
    def __init__(self, roots: dict[str, float]) -> None:
        self.roots = roots
        self.word = lru_cache(maxsize=200_000)(self._word)

    def _word(self, normalised: str) -> Word:
        bare = strip_particles(normalised)
        # A stemmer is cheap to make and must not be shared between threads.
        stem = Stemmer.Stemmer("english" if bare.isascii() else "arabic", 0).stemWord(bare)
        if bare.isascii():
            return Word(stem, stem, (_hash(View.STEM, stem), _hash(View.ROOT, stem)))
        root = root_of(normalised, self.roots)
        triples = [_hash(View.LETTERS, f" {bare} "[at : at + 3]) for at in range(len(bare))]
        return Word(stem, root, (_hash(View.STEM, stem), _hash(View.ROOT, root), *triples))


def _hash(view: View, term: str) -> int:
    return view << _VIEW_SHIFT | crc32(term.encode())


class _Bags:
    """A batch of texts as bags of words, so that each distinct word is analysed once."""

    def __init__(self, analyser: Analyser, texts: Iterable[Sequence[str]]) -> None:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        running: list[int] = []
        ends = [0]
        for text in texts:
            running += map(numbers.__getitem__, text)
            ends.append(len(running))
        hashes = [analyser.word(word).hashes for word in numbers]
        self.size, self.distinct = len(ends) - 1, len(hashes)
        self.sequence = np.array(running, np.int64)
        self.text_of = np.repeat(np.arange(self.size), np.diff(ends))
        self.word_of = np.repeat(np.arange(self.distinct), [len(each) for each in hashes])
        self.in_words = np.array([term for each in hashes for term in each], np.int64)
        stems = np.array([each[0] for each in hashes], np.int64)[self.sequence]
        first = np.flatnonzero(self.text_of[1:] == self.text_of[:-1])
        self.text_of_pair = self.text_of[first]
        self.pairs = View.PAIR << _VIEW_SHIFT | (stems[first] * 65_521 + stems[first + 1])


class Vocabulary:
    """The library's terms, known by their hashes. A term's column is its place among them."""

    def __init__(self, analyser: Analyser, hashes: Numbers) -> None:
        self.analyser = analyser
        self.hashes = hashes
        self.views: Numbers = hashes >> _VIEW_SHIFT

    @classmethod
    def of(cls, quranic: Sequence[Sequence[str]], others: Sequence[Sequence[str]]) -> "Vocabulary":
        """Only the `quranic` texts teach roots and give pairs: the others would swamp them."""
        analyser = Analyser(learn_roots(word for text in quranic for word in text))
        bags, other_bags = _Bags(analyser, quranic), _Bags(analyser, others)
        terms = np.concatenate([bags.in_words, bags.pairs, other_bags.in_words])
        return cls(analyser, np.unique(terms))

    def count(self, texts: Iterable[str]) -> csr_array:
        """Texts by terms."""
        return self.count_words(map(words, texts))

    def count_words(self, texts: Iterable[Sequence[str]]) -> csr_array:
        bags = _Bags(self.analyser, texts)
        in_texts = _ones(bags.text_of, bags.sequence, (bags.size, bags.distinct))
        in_words = self._matrix(bags.word_of, bags.in_words, bags.distinct)
        return in_texts @ in_words + self._matrix(bags.text_of_pair, bags.pairs, bags.size)

    def columns(self, hashes: Numbers) -> tuple[Numbers, NDArray[np.bool_]]:
        """Each term's column, and whether it has one at all."""
        columns = np.searchsorted(self.hashes, hashes).clip(max=len(self.hashes) - 1)
        return columns, self.hashes[columns] == hashes

    def _matrix(self, rows: Numbers, hashes: Numbers, size: int) -> csr_array:
        columns, known = self.columns(hashes)
        return _ones(rows[known], columns[known], (size, len(self.hashes)))

    def arrays(self) -> Arrays:
        return {"roots": packed(self.analyser.roots), "hashes": self.hashes}

    @classmethod
    def restored(cls, arrays: Arrays) -> "Vocabulary":
        return cls(Analyser(unpacked(arrays["roots"])), arrays["hashes"])


def _ones(rows: Numbers, columns: Numbers, shape: tuple[int, int]) -> csr_array:
    places = (rows.astype(np.int32), columns.astype(np.int32))
    return csr_array((np.ones(len(rows), np.float32), places), shape)
