"""Decides, on held-out rows, when to ask the transformer and how much to believe it."""

from dataclasses import dataclass

import numpy as np

from classifier.calibration import fit_mixture, log_softmax
from classifier.features import Floats

_THRESHOLDS = (0.6, 0.7, 0.8, 0.9)
_FEWEST_ROWS = 50
# Accuracy that may be given up to hand over fewer questions.
_TOLERANCE = 0.001
_PRIOR = np.array([0.7, 0.3], np.float32)


@dataclass(frozen=True)
class Blend:
    """Questions that the fast stage is less sure of than `threshold` go to the transformer too."""

    threshold: float
    fast_weight: float
    transformer_weight: float

    def mix(self, fast: Floats, transformer: Floats) -> Floats:
        return log_softmax(self.fast_weight * fast + self.transformer_weight * transformer)

    def cascade(self, fast: Floats, transformer: Floats) -> Floats:
        unsure = np.exp(fast.max(axis=1, keepdims=True)) < self.threshold
        return np.where(unsure, self.mix(fast, transformer), fast)


def fit_blend(fast: Floats, transformer: Floats, allowed: Floats, weights: Floats) -> Blend | None:
    """The cheapest blend that is as accurate as any; None unless it clearly beats `fast` alone.

    Both stages give log-probabilities for rows that neither was trained on.
    """
    if len(fast) < _FEWEST_ROWS or not np.isfinite(transformer).all():
        return None
    factors = fit_mixture(np.stack([fast, transformer]), allowed, weights, _PRIOR, strength=1.0)
    blends = [Blend(threshold, *factors.tolist()) for threshold in _THRESHOLDS]

    # The transformer must add more than a new temperature for the fast stage would.
    alone = fit_mixture(fast[None], allowed, weights, np.ones(1, np.float32), strength=1.0)
    mixed = blends[0].mix(fast, transformer)
    gains = weights * (_log_mass(mixed, allowed) - _log_mass(log_softmax(alone * fast), allowed))
    least = accuracy(fast, allowed, weights)
    if (
        gains.mean() <= 2 * gains.std() / len(gains) ** 0.5
        or accuracy(mixed, allowed, weights) < least
    ):
        return None

    reached = [accuracy(blend.cascade(fast, transformer), allowed, weights) for blend in blends]
    enough = max(max(reached) - _TOLERANCE, least)
    return next((b for b, figure in zip(blends, reached, strict=True) if figure >= enough), None)


def accuracy(scores: Floats, allowed: Floats, weights: Floats) -> float:
    return float(
        np.average(allowed[np.arange(len(scores)), scores.argmax(axis=1)], weights=weights)
    )


def _log_mass(log_probabilities: Floats, allowed: Floats) -> Floats:
    logs: Floats = np.log((np.exp(log_probabilities) * allowed).sum(axis=1) + 1e-12)
    return logs
