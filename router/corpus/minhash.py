"""Find near-duplicate questions among a million, by MinHash over pairs of words."""

import hashlib
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from router.corpus.wording import FORMULAS

HASHES = 64
# Of the hashes, the share that two near-duplicates have in common: about that of their word pairs.
SIMILARITY = 0.5
# A shorter question matches only the same words: one word more or less changes its meaning, and
# loose matches would chain short questions into one vast group.
_SHORT = 6
# Four 16-bit hashes make one 64-bit band. Only sketches that share a band are compared.
_BAND = 4
_BANDS = [
    (start + step * np.arange(_BAND)) % HASHES
    for step, starts in ((1, range(0, HASHES, _BAND)), (HASHES // _BAND, range(HASHES // _BAND)))
    for start in starts
]
_BLOCK = 100_000
# Stored sketches depend on these, so they come from a hash and not from a library's generator.
_MULTIPLIERS = np.frombuffer(hashlib.shake_128(b"minhash").digest(8 * HASHES), "<u8") | np.uint64(1)


def sketch(questions: Sequence[Sequence[str]]) -> list[bytes]:
    """The MinHash of each question, given its search terms."""
    hashes: list[int] = []
    starts = []
    for terms in questions:
        starts.append(len(hashes))
        telling = [term for term in terms if term not in FORMULAS] or [" ".join(terms) + "?"]
        if len(telling) < _SHORT:
            telling = [" ".join(telling)]
        hashes += map(zlib.crc32, map(str.encode, telling))
        # Pairs the last word with nothing, and not with the next question's first.
        hashes.append(0)
    if not starts:
        return []
    words = np.array(hashes, np.uint64)
    pairs = words << np.uint64(32) | np.roll(words, -1)
    pairs[words == 0] = pairs[np.flatnonzero(words == 0) - 1]
    pairs ^= pairs >> np.uint64(29)
    least = np.stack([np.minimum.reduceat(pairs * each, starts) for each in _MULTIPLIERS], axis=1)
    # A minimum's top bits are mostly zero, so the middle ones are kept.
    return [row.tobytes() for row in (least >> np.uint64(24)).astype("<u2")]


def first_of_group(sketches: NDArray[np.uint16], is_new: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each sketch, the position of the first one that a chain of near-duplicates links it to.

    Two sketches that are both old were compared before, and are not compared again.
    """
    first = np.arange(len(sketches))
    for band in _BANDS:
        keys = np.ascontiguousarray(sketches[:, band]).view(np.uint64).ravel()
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        # Neighbours only, so that a crowded bucket costs no more than its size.
        for gap in (1, 2, 3):
            shared = np.flatnonzero(keys[gap:] == keys[:-gap])
            for at in range(0, len(shared), _BLOCK):
                block = shared[at : at + _BLOCK]
                left, right = order[block], order[block + gap]
                open_pairs = (first[left] != first[right]) & (is_new[left] | is_new[right])
                left, right = left[open_pairs], right[open_pairs]
                alike = (sketches[left] == sketches[right]).sum(axis=1) >= SIMILARITY * HASHES
                first = join(first, left[alike], right[alike])
    return first


def join(
    first: NDArray[np.intp], left: NDArray[np.intp], right: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Merge the groups of each left and right position: union-find, a whole array at a time."""
    while (first[left] != first[right]).any():
        ends = first[left], first[right]
        np.minimum.at(first, np.maximum(*ends), np.minimum(*ends))
        while ((shorter := first[first]) != first).any():
            first = shorter
    return first
