"""Learns a vector for each term, so that a heading or a few words lie near their own fatwa.

Headings and answers put one matter in different words, as askers and muftis do. Learning to pair
them finds a fatwa that shares little wording with a question, and needs no labelled example.
"""

import numpy as np
from scipy.sparse import csr_array, vstack

from evidence.precedents.keys import Floats

DIMENSIONS = 384
_EPOCHS = 6
_BATCH = 512
_SHARPNESS = 10
_STEP = 0.7
# How many of a body's terms are held out to stand for a question.
_EXCERPT = 20


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / _lengths(vectors)
    return scaled


def learn_meanings(headings: csr_array, bodies: csr_array, rarity: Floats) -> Floats:
    """From fatwas-by-terms counts, a vector for each term."""
    random = np.random.default_rng(0)
    meanings = _principal_axes(_weighted((2 * headings + bodies).log1p(), rarity), random)
    spent = np.full(len(meanings), 0.05, np.float32)
    sizes = np.diff(bodies.indptr)
    share = np.repeat(np.minimum(0.3, _EXCERPT / np.maximum(sizes, 1)), sizes)
    for _ in range(_EPOCHS):
        excerpts, rest = bodies.copy(), bodies.log1p()
        excerpts.data = (random.random(bodies.nnz) < share).astype(np.float32)
        # Some stay in both, or the vectors would learn that equal words mean nothing.
        rest.data *= (excerpts.data == 0) | (random.random(bodies.nnz) < 0.3)
        asked = _weighted(vstack([headings.sign(), excerpts], "csr"), rarity)
        answered = _weighted(vstack([bodies.log1p(), rest + headings], "csr"), rarity)
        pairs = random.permutation(np.flatnonzero(np.diff(asked.indptr) * np.diff(answered.indptr)))
        for batch in np.array_split(pairs, len(pairs) // _BATCH + 1) if len(pairs) else ():
            slope = _slope(asked[batch], answered[batch], meanings)
            spent += np.einsum("ij,ij->i", slope, slope) / DIMENSIONS
            slope *= (_STEP / np.sqrt(spent))[:, None]
            meanings -= slope
    return meanings


def _slope(asked: csr_array, answered: csr_array, meanings: Floats) -> Floats:
    """The gradient of the loss in picking each row's partner from the batch, by cosine."""
    both = vstack([asked, answered], "csr")
    vectors = both @ meanings
    lengths = _lengths(vectors)
    vectors /= lengths
    left, right = np.split(vectors, 2)
    errors = np.exp(_SHARPNESS * (left @ right.T))
    errors /= errors.sum(1, keepdims=True)
    errors[np.diag_indices_from(errors)] -= 1
    pull = np.concatenate([errors @ right, errors.T @ left])
    pull -= vectors * (pull * vectors).sum(1, keepdims=True)
    slope: Floats = both.T @ (pull / lengths)
    return slope


def _principal_axes(fatwas: csr_array, random: np.random.Generator) -> Floats:
    """A start that already knows which terms occur together."""
    axes = random.standard_normal((fatwas.shape[1], DIMENSIONS), np.float32)
    if len(axes) > DIMENSIONS:
        for _ in range(2):
            axes = np.linalg.qr(fatwas.T @ (fatwas @ axes) + np.float32(1e-4) * axes).Q
    return np.ascontiguousarray(axes * (0.1 / axes.std()), np.float32)


def _weighted(counts: csr_array, rarity: Floats) -> csr_array:
    counts.eliminate_zeros()
    counts.data *= rarity[counts.indices]
    counts.data /= np.repeat(np.sqrt(counts.power(2).sum(1)), np.diff(counts.indptr))
    return counts


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-6)
    return lengths
