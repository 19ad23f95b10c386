"""Turns the fast stage's margins into probabilities that mean what they say.

One temperature is not enough: a margin's first half says far more than its second. So margins
pass through a rising line with a few bends before the softmax, which never changes the best topic.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from classifier.features import Floats
from classifier.language import Language

_BENDS = (-10.0, -0.1, 0.0, 0.1, 0.25, 0.5, 1.0, 10.0)

_LANGUAGES: tuple[Language, ...] = ("ar", "en", "other")

STARTER_SLOPES = np.array(
    [
        [1.4, 9.9, 21.0, 11.5, 5.5, 1.8, 1.7],
        [1.5, 6.3, 25.5, 13.5, 5.3, 1.7, 1.4],
        [1.0, 5.0, 10.0, 6.0, 3.0, 1.0, 1.0],
    ],
    np.float32,
)
"""For each language. Arabic and English are fitted on real questions, as the starter's own are too
easy to calibrate on; other languages, of which it knows nothing, are set at half the steepness."""

# How many held-out rows it takes to move the slopes far from the starter's, roughly.
_PRIOR_STRENGTH = 10.0


def calibrate(margins: Floats, languages: Sequence[Language], slopes: Floats) -> Floats:
    """Log-probabilities over the topics."""
    scores, spoken = np.empty_like(margins), np.array(languages)
    for language, own in zip(_LANGUAGES, slopes, strict=True):
        heights = np.concatenate([[0], np.cumsum(own * np.diff(_BENDS))])
        rows = spoken == language
        scores[rows] = np.interp(margins[rows], _BENDS, heights)
    return log_softmax(scores)


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    result: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return result


def label_errors(scores: Floats, allowed: Floats, weights: Floats) -> tuple[float, Floats]:
    """The log loss of the mass that a softmax puts on the allowed topics, and its gradient."""
    guess = np.exp(log_softmax(scores)) + np.float32(1e-12)
    mass = (guess * allowed).sum(axis=1, keepdims=True)
    return float(-weights @ np.log(mass[:, 0])), (guess - guess * allowed / mass) * weights[:, None]


def fit_slopes(
    margins: Floats, languages: Sequence[Language], allowed: Floats, weights: Floats
) -> Floats:
    """From held-out rows. A language that has none keeps the starter's slopes."""
    stretches = np.stack([margins.clip(low, high) for low, high in pairwise(_BENDS)])
    slopes = STARTER_SLOPES.copy()
    for own, language in zip(slopes, _LANGUAGES, strict=True):
        if (rows := np.array(languages) == language).any():
            own[:] = fit_mixture(
                stretches[:, rows], allowed[rows], weights[rows], own, _PRIOR_STRENGTH
            )
    return slopes


def fit_mixture(
    scores: Floats, allowed: Floats, weights: Floats, prior: Floats, strength: float
) -> Floats:
    """The positive factors under which the softmax of the summed `scores` best fits the labels.

    `scores` is members by rows by topics. With few rows, the factors stay near `prior`.
    """
    from scipy.optimize import minimize

    def objective(logs: Floats) -> tuple[float, Floats]:
        factors = prior * np.exp(logs)
        loss, errors = label_errors(np.tensordot(factors, scores, 1), allowed, weights)
        gradient = factors * np.tensordot(scores, errors, 2) + strength * logs
        return loss + strength * float(logs @ logs) / 2, gradient

    best = minimize(objective, np.zeros(len(prior)), jac=True, bounds=[(-6, 2)] * len(prior))
    factors: Floats = (prior * np.exp(best.x)).astype(np.float32)
    return factors
