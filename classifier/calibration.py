"""Turns the fast stage's margins into probabilities that mean what they say.

One temperature is not enough: a margin's first half says far more than its second. So margins
pass through a rising line with a few bends before the softmax, which never changes the best topic.
"""

from itertools import pairwise

import numpy as np

from classifier.features import Floats

_BENDS = (-10.0, -0.1, 0.0, 0.1, 0.25, 0.5, 1.0, 10.0)

STARTER_SLOPES = np.array([1.5, 8.8, 22.3, 11.3, 5.0, 2.1, 1.5], np.float32)
"""Fitted on real questions: the starter's own examples are too easy to calibrate on."""

# How many held-out rows it takes to move the slopes far from the starter's, roughly.
_PRIOR_STRENGTH = 10.0


def calibrate(margins: Floats, slopes: Floats) -> Floats:
    """Log-probabilities over the topics."""
    heights = np.concatenate([[0], np.cumsum(slopes * np.diff(_BENDS))])
    return log_softmax(np.interp(margins, _BENDS, heights).astype(np.float32))


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    result: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return result


def label_errors(scores: Floats, allowed: Floats, weights: Floats) -> tuple[float, Floats]:
    """The log loss of the mass that a softmax puts on the allowed topics, and its gradient."""
    guess = np.exp(log_softmax(scores)) + np.float32(1e-12)
    mass = (guess * allowed).sum(axis=1, keepdims=True)
    return float(-weights @ np.log(mass[:, 0])), (guess - guess * allowed / mass) * weights[:, None]


def fit_slopes(margins: Floats, allowed: Floats, weights: Floats) -> Floats:
    stretches = [margins.clip(low, high) for low, high in pairwise(_BENDS)]
    return fit_mixture(np.stack(stretches), allowed, weights, STARTER_SLOPES, _PRIOR_STRENGTH)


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
