"""Turns texts into sparse lexical features: words, stems, character n-grams and stem pairs.

A text is a bag of words and a word is a bag of features, so the two are kept as separate matrices
and the features of a word are worked out once a batch. Features are known by 64-bit hashes, which
numpy computes for all words at once and which keep askers' words out of model files.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import Stemmer
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.text import strip_particles

Floats = NDArray[np.float32]
Hashes = NDArray[np.uint64]
Indices = NDArray[np.intp]

NGRAM_SIZES = range(2, 6)
_LONGEST_WORD = 24
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_POWERS = np.cumprod(np.full(_LONGEST_WORD, _MULTIPLIER))
_WORD_SALT, _STEM_SALT, _PAIR_SALT = np.uint64(1 << 40), np.uint64(2 << 40), np.uint64(3 << 40)


@dataclass(frozen=True)
class Occurrences:
    """Which feature occurs in which row, once for each occurrence."""

    rows: Indices
    hashes: Hashes


@dataclass(frozen=True)
class Bags:
    """A batch of texts as counts of words, with the features of those words."""

    words: list[str]
    counts: csr_array  # texts by words
    word_hashes: Hashes
    stem_hashes: Hashes
    ngrams: Occurrences  # in words
    pairs: Occurrences  # in texts


def bag(texts: Iterable[Sequence[str]]) -> Bags:
    """Count the normalised words of each text."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    running: list[int] = []
    ends = [0]
    for text in texts:
        running.extend(map(numbers.__getitem__, text))
        ends.append(len(running))
    words = [word[:_LONGEST_WORD] for word in numbers]
    sequence = np.array(running, dtype=np.int32)
    stem_hashes = hash_words(stems(words)) + _STEM_SALT

    text_of = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
    first = np.flatnonzero(text_of[1:] == text_of[:-1])
    left, right = stem_hashes[sequence[first]], stem_hashes[sequence[first + 1]]
    pairs = Occurrences(text_of[first], (left ^ (left >> 29)) * _MULTIPLIER + right + _PAIR_SALT)

    counts = csr_array(
        (np.ones(len(sequence), np.float32), sequence, np.array(ends, np.int32)),
        shape=(len(ends) - 1, len(words)),
    )
    counts.sum_duplicates()
    return Bags(words, counts, hash_words(words) + _WORD_SALT, stem_hashes, _ngrams(words), pairs)


def stems(words: Sequence[str]) -> list[str]:
    # A stemmer is cheap to make and must not be shared between threads.
    arabic, english = Stemmer.Stemmer("arabic", 0), Stemmer.Stemmer("english", 0)
    return [
        english.stemWord(word) if word.isascii() else arabic.stemWord(strip_particles(word))
        for word in words
    ]


def hash_words(words: Sequence[str]) -> Hashes:
    letters = np.array(words, dtype=f"<U{_LONGEST_WORD}").view("<u4").reshape(-1, _LONGEST_WORD)
    return letters @ _POWERS


def _ngrams(words: Sequence[str]) -> Occurrences:
    padded = "".join([f" {word} " for word in words])
    letters = np.frombuffer(padded.encode("utf-32-le"), dtype="<u4").astype(np.uint64)
    word_of = np.repeat(np.arange(len(words)), [len(word) + 2 for word in words])
    rows, hashes = [], []
    rolling = letters
    for size in range(2, NGRAM_SIZES.stop):
        rolling = rolling[:-1] * _MULTIPLIER + letters[size - 1 :]
        if size in NGRAM_SIZES:
            starts = np.flatnonzero(word_of[: len(rolling)] == word_of[size - 1 :])
            rows.append(word_of[starts])
            hashes.append(rolling[starts])
    return Occurrences(np.concatenate(rows), np.concatenate(hashes))


def count_known(found: Occurrences, known: Hashes, rows: int) -> csr_array:
    """A matrix of rows by the `known` features, which are sorted; other features are dropped."""
    # Searching in order keeps the table in the processor's cache.
    order = np.argsort(found.hashes)
    hashes = found.hashes[order]
    columns = np.searchsorted(known, hashes).clip(max=len(known) - 1)
    hit = known[columns] == hashes
    places = (found.rows[order[hit]].astype(np.int32), columns[hit].astype(np.int32))
    return csr_array((np.ones(hit.sum(), np.float32), places), shape=(rows, len(known)))
