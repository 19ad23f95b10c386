"""A small network, in numpy, that scores every span of a passage from its words' clues."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from evidence.spans.clues import TAG_COUNT, Clues
from evidence.terms import Floats

LONGEST = 48
Weights = dict[str, Floats]

_HIDDEN = 32
_EPOCHS = 6
_BATCH = 8
_RATE = 0.006
_DECAY = 0.1
_TAG_DECAY = 1.0
_DROPOUT = 0.15
# How sharply a span's worth as a target falls as it strays from the answer.
_SHARPNESS = 12

_LENGTHS = np.arange(1, LONGEST + 1, dtype=np.float32)
# Overlapping bumps on a log scale, so that neighbouring lengths share what is learnt.
_BUMPS = np.maximum(1 - np.abs(np.log2(_LENGTHS)[:, None] - np.arange(7, dtype=np.float32)), 0)
# How the sum of a span's words counts: whole, by the root of its length, and as a mean.
POOLING = np.stack([np.full(LONGEST, 0.2, np.float32), _LENGTHS**-0.5, 1 / _LENGTHS])


@dataclass(frozen=True)
class Lesson:
    clues: Clues
    answers: list[tuple[int, int]]
    """The first and last word of each."""
    weight: float
    foreign: bool
    """From a further file, whose way of marking answers is not the one to imitate."""

    @cached_property
    def target(self) -> Floats:
        """A distribution over spans, in which each answer has an equal share."""
        worth = overlaps(len(self.clues.signals), self.answers) ** _SHARPNESS
        target: Floats = (worth / worth.sum(axis=(1, 2), keepdims=True)).mean(axis=0)
        return target


def overlaps(size: int, answers: Sequence[tuple[int, int]]) -> Floats:
    """Answers by starts by lengths: the F1 of each span's words against each answer's."""
    first, last = np.array(answers, np.float32).T[:, :, None, None]
    starts = np.arange(size, dtype=np.float32)[:, None]
    shared = np.maximum(np.minimum(starts + _LENGTHS - 1, last) - np.maximum(starts, first) + 1, 0)
    f1: Floats = 2 * shared / (_LENGTHS + last - first + 1) * (starts + _LENGTHS <= size)
    return f1


class _Pass:
    """One passage through the network. Spans are laid out as starts by lengths."""

    def __init__(
        self, weights: Weights, clues: Clues, foreign: bool, kept: Floats | float = 1.0
    ) -> None:
        self._weights, self._clues, self._kept = weights, clues, kept
        size = len(clues.signals)
        self._about = np.r_[clues.asking, foreign, 1].astype(np.float32)
        entering = clues.signals @ weights["signals"] + weights["tags"][clues.tags].sum(axis=1)
        self._hidden = np.maximum(entering + self._about @ weights["asking"], 0) * kept
        roles = self._hidden @ weights["roles"] + clues.signals @ weights["direct"]
        ends = np.arange(size)[:, None] + np.arange(LONGEST)
        self._last = ends.clip(max=size - 1)
        sums = np.cumsum(np.pad(roles[:, 2:], ((1, 0), (0, 0))), axis=0).T
        inside = ((sums[:, self._last + 1] - sums[:, :-1, None]) * POOLING[:, None]).sum(axis=0)
        by_length = _BUMPS @ (self._about @ weights["lengths"])
        scores = roles[:, :1] + roles[self._last, 1] + inside + by_length
        self.scores: Floats = np.where(ends < size, scores, -np.inf)

    def add_gradient(self, slope: Floats, total: Weights) -> None:
        """`slope` is the loss's with respect to the scores."""
        size, last = len(slope), self._last.ravel()
        columns = [slope.sum(axis=1), np.bincount(last, slope.ravel(), size)]
        for pooled in slope * POOLING[:, None]:
            closing = np.bincount(last, pooled.ravel(), size)
            columns.append(np.cumsum(pooled.sum(axis=1) - closing) + closing)
        roles = np.column_stack(columns).astype(np.float32)
        hidden = roles @ self._weights["roles"].T * (self._hidden > 0) * self._kept
        total["roles"] += self._hidden.T @ roles
        total["direct"] += self._clues.signals.T @ roles
        total["signals"] += self._clues.signals.T @ hidden
        total["asking"] += np.outer(self._about, hidden.sum(axis=0))
        total["lengths"] += np.outer(self._about, slope.sum(axis=0) @ _BUMPS)
        tags, inverse = np.unique(self._clues.tags, return_inverse=True)
        holders = np.zeros((len(tags), size), np.float32)
        holders[inverse.reshape(size, -1), np.arange(size)[:, None]] = 1
        total["tags"][tags] += holders @ hidden


def span_scores(committee: Sequence[Weights], clues: Clues) -> Floats:
    """Starts by lengths; minus infinity where a span would run past the end."""
    scores: Floats = np.mean([_Pass(each, clues, False).scores for each in committee], axis=0)
    return scores


def fit(lessons: Sequence[Lesson], seed: int) -> Weights:
    """AdamW on the cross-entropy between the spans' softmax and the answers."""
    random = np.random.default_rng(seed)
    weights = _initial(lessons[0].clues, random)
    means, squares = _zeros(weights), _zeros(weights)
    order = np.concatenate([random.permutation(len(lessons)) for _ in range(_EPOCHS)])
    batches = np.array_split(order, -(-len(order) // _BATCH))
    for step, batch in enumerate(batches, 1):
        gradient = _zeros(weights)
        for number in batch:
            lesson = lessons[number]
            chance = random.random((len(lesson.clues.signals), _HIDDEN), np.float32)
            kept = (chance > _DROPOUT).astype(np.float32) / (1 - _DROPOUT)
            seen = _Pass(weights, lesson.clues, lesson.foreign, kept)
            seen.add_gradient((softmax(seen.scores) - lesson.target) * lesson.weight, gradient)
        rate = _RATE * (1 - (step - 1) / len(batches))
        corrected = rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for name, values in weights.items():
            means[name] += 0.1 * (gradient[name] - means[name])
            squares[name] += 0.01 * (gradient[name] ** 2 - squares[name])
            values *= 1 - rate * (_TAG_DECAY if name == "tags" else _DECAY)
            # The large floor keeps a tag that was seen once from moving as far as a common one.
            values -= corrected * means[name] / (np.sqrt(squares[name]) + 0.02)
    return weights


def _initial(clues: Clues, random: np.random.Generator) -> Weights:
    signals, about, roles = clues.signals.shape[1], len(clues.asking) + 2, 2 + len(POOLING)
    shapes = {
        "signals": ((signals, _HIDDEN), 0.15),
        "tags": ((TAG_COUNT, _HIDDEN), 0),
        "asking": ((about, _HIDDEN), 0.1),
        "roles": ((_HIDDEN, roles), 0.1),
        "direct": ((signals, roles), 0),
        "lengths": ((about, _BUMPS.shape[1]), 0),
    }
    return {
        name: random.normal(0, spread, shape).astype(np.float32)
        for name, (shape, spread) in shapes.items()
    }


def _zeros(like: Weights) -> Weights:
    return {name: np.zeros_like(values) for name, values in like.items()}
