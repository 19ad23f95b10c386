"""Chooses the few spans that together are likeliest to show the answer early and closely."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from evidence.postings import best
from evidence.terms import Floats

SHOWN = 5
_CANDIDATES = 300
# What an answer is still worth to later choices if this one misses it altogether.
_SECOND_CHANCE = 0.5


class Choice(NamedTuple):
    first: int
    last: int
    chance: float
    """That it overlaps the answer."""


def choose(scores: Floats) -> list[Choice]:
    """From scores laid out as starts by lengths, spans that share no word.

    The likeliest span is seldom the best guess: one that overlaps several likely ones is.
    """
    flat = scores.ravel()
    places = np.array(best(flat, min(_CANDIDATES, int(np.isfinite(flat).sum()))))
    firsts, extents = np.divmod(places, scores.shape[1])
    lasts = firsts + extents
    chances = softmax(flat[places])
    shared = np.minimum.outer(lasts, lasts) - np.maximum.outer(firsts, firsts) + 1
    touching = shared > 0
    f1 = (2 * shared * touching / (np.add.outer(extents, extents) + 2)).astype(np.float32)
    choices: list[Choice] = []
    free = np.ones(len(places), bool)
    while free.any() and len(choices) < SHOWN:
        rank, unmet = len(choices) + 1, (chances * free).astype(np.float32)
        later = _SECOND_CHANCE * rank / (rank + 1) * (rank < SHOWN)
        gains = f1 @ unmet - later * (touching @ unmet)
        pick = int(np.argmax(np.where(free, gains, -np.inf)))
        choices.append(Choice(int(firsts[pick]), int(lasts[pick]), float(touching[pick] @ unmet)))
        free &= ~touching[pick]
    return choices


def partial_reciprocal_rank(choices: Sequence[Choice], answers: Sequence[tuple[int, int]]) -> float:
    """The F1 of the first choice that overlaps an answer, over its rank; by word positions."""
    for rank, (first, last, _) in enumerate(choices, 1):
        f1 = max(
            2 * (min(last, end) - max(first, start) + 1) / (last - first + end - start + 2)
            for start, end in answers
        )
        if f1 > 0:
            return f1 / rank
    return 0.0
