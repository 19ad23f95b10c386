"""Turns texts into sparse lexical features: words, stems, roots, letter n-grams and stem pairs.

A text is a bag of words and a word is a bag of features, so the two are kept as separate matrices
and the features of a word are worked out once a batch. Features are known by 64-bit hashes, which
numpy computes for all words at once and which keep askers' text out of model files.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import count

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.text import strip_particles

Floats = NDArray[np.float32]
Hashes = NDArray[np.uint64]
Indices = NDArray[np.int32]

_NGRAM_SIZES = (3, 4)
_LONGEST_WORD = 24
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_POWERS = np.cumprod(np.full(_LONGEST_WORD, _MULTIPLIER))
_KIND_BITS, _HASH_BITS = np.uint64(3), np.uint64(61)
_WEAK_LETTERS = re.compile("[اويء]")
_DERIVING_PREFIX = re.compile("^(?:م?ست|[متن])(?=...)", re.MULTILINE)


class Kind(IntEnum):
    """The kinds of feature. A feature's kind is the top bits of its hash."""

    NGRAM = 0
    WORD = 1
    STEM = 2
    ROOT = 3
    PAIR = 4

    def mark(self, hashes: Hashes) -> Hashes:
        return hashes >> _KIND_BITS | np.uint64(self) << _HASH_BITS


def kinds_of(features: Hashes) -> Hashes:
    return features >> _HASH_BITS


@dataclass(frozen=True)
class Occurrences:
    """Which feature occurs in which row, once for each occurrence."""

    rows: Indices
    hashes: Hashes
    row_count: int

    def matrix(self, known: Hashes) -> csr_array:
        """Whether each row has each of the `known` features, which are sorted."""
        # Searching in order keeps the table in the processor's cache.
        order = np.argsort(self.hashes)
        columns, hit = locate(self.hashes[order], known)
        places = (self.rows[order[hit]], columns[hit])
        found = csr_array((np.ones(hit.sum(), np.float32), places), (self.row_count, len(known)))
        found.data[:] = 1
        return found


def locate(hashes: Hashes, known: Hashes) -> tuple[Indices, NDArray[np.bool_]]:
    """Where each hash is among the sorted `known` ones, and whether it is there at all."""
    places = np.searchsorted(known, hashes).clip(max=len(known) - 1).astype(np.int32)
    return places, known[places] == hashes


@dataclass(frozen=True)
class Bags:
    """A batch of texts. Its distinct words are numbered in order of first appearance."""

    counts: csr_array  # texts by words, on a log scale
    stems: Hashes  # of each word
    in_words: Occurrences
    pairs: Occurrences  # in texts


def bag(texts: Iterable[Sequence[str]]) -> Bags:
    """Count the normalised words of each text, and find their features."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    running: list[int] = []
    ends = [0]
    for text in texts:
        running.extend(map(numbers.__getitem__, text))
        ends.append(len(running))
    sequence = np.array(running, np.int32)
    words = [word[:_LONGEST_WORD] for word in numbers]
    word_stems = stems(words)
    stem_hashes = Kind.STEM.mark(_hash(word_stems))

    each = np.arange(len(words), dtype=np.int32)
    ngram_rows, ngrams = _ngrams(words)
    whole = (Kind.WORD.mark(_hash(words)), stem_hashes, Kind.ROOT.mark(_hash(_roots(word_stems))))
    in_words = Occurrences(
        np.concatenate([each, each, each, ngram_rows]), np.concatenate([*whole, ngrams]), len(words)
    )

    text_count = len(ends) - 1
    text_of = np.repeat(np.arange(text_count, dtype=np.int32), np.diff(ends))
    first = np.flatnonzero(text_of[1:] == text_of[:-1])
    left, right = stem_hashes[sequence[first]], stem_hashes[sequence[first + 1]]
    pairs = Occurrences(text_of[first], Kind.PAIR.mark(left * _MULTIPLIER + right), text_count)

    ones = np.ones(len(sequence), np.float32)
    counts = csr_array((ones, sequence, np.array(ends, np.int32)), (text_count, len(words)))
    counts.sum_duplicates()
    counts.data = 1 + np.log(counts.data)
    return Bags(counts, stem_hashes, in_words, pairs)


def stems(words: Sequence[str]) -> list[str]:
    # A stemmer is cheap to make and must not be shared between threads.
    arabic, english = Stemmer.Stemmer("arabic", 0), Stemmer.Stemmer("english", 0)
    return [
        english.stemWord(word) if word.isascii() else arabic.stemWord(strip_particles(word))
        for word in words
    ]


def _roots(word_stems: Sequence[str]) -> list[str]:
    """Rough roots, which join a broken plural to its singular and a verb to its noun."""
    lines = _DERIVING_PREFIX.sub("", _WEAK_LETTERS.sub("", "\n".join(word_stems))).split("\n")
    return [root or stem for stem, root in zip(word_stems, lines, strict=False)]


def _hash(words: Sequence[str]) -> Hashes:
    letters = np.array(words, f"<U{_LONGEST_WORD}").view("<u4").reshape(-1, _LONGEST_WORD)
    hashes: Hashes = letters @ _POWERS
    return hashes


def _ngrams(words: Sequence[str]) -> tuple[Indices, Hashes]:
    padded = "".join([f" {word} " for word in words])
    letters = np.frombuffer(padded.encode("utf-32-le"), "<u4").astype(np.uint64)
    word_of = np.repeat(np.arange(len(words), dtype=np.int32), [len(word) + 2 for word in words])
    rows, hashes = [], []
    rolling = letters * _MULTIPLIER
    for size in range(2, max(_NGRAM_SIZES) + 1):
        rolling = (rolling[:-1] + letters[size - 1 :]) * _MULTIPLIER
        if size in _NGRAM_SIZES:
            starts = np.flatnonzero(word_of[: len(rolling)] == word_of[size - 1 :])
            rows.append(word_of[starts])
            hashes.append(rolling[starts])
    return np.concatenate(rows), Kind.NGRAM.mark(np.concatenate(hashes))
