"""Fits the few weights that blend a model's signals, and splits examples into folds."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_softmax

from classifier.optimise import minimise
from evidence.terms import Floats, Numbers

_STEPS = 60


def fit_logistic(signals: Floats, labels: NDArray[np.bool_], penalty: float = 1.0) -> Floats:
    """A weight for each column, then the intercept."""
    mean, spread = signals.mean(axis=0), signals.std(axis=0) + 1e-6
    standard = np.column_stack([(signals - mean) / spread, np.ones(len(signals), np.float32)])

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = standard @ weights
        value = np.logaddexp(0, scores).sum() - scores @ labels
        return float(value), (expit(scores) - labels) @ standard

    fitted = _least(loss, standard.shape[1], penalty)
    weights = fitted[:-1] / spread
    return np.append(weights, fitted[-1] - weights @ mean).astype(np.float32)


def fit_ranking(signals: Floats, relevant: NDArray[np.bool_], penalty: float) -> Floats:
    """Weights whose softmax over each query's candidates falls on the relevant ones.

    `signals` is queries by candidates by signals.
    """
    centred = signals - signals.mean(axis=1, keepdims=True)
    spread = centred.std(axis=(0, 1)) + 1e-3
    standard = (centred / spread).reshape(-1, len(spread))
    target = (relevant / relevant.sum(axis=1, keepdims=True)).astype(np.float32)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logs = log_softmax((standard @ weights).reshape(target.shape), axis=1)
        return float(-(logs * target).sum()), (np.exp(logs) - target).ravel() @ standard

    weights: Floats = _least(loss, len(spread), penalty) / spread
    return weights


def _least(loss: Callable[[Floats], tuple[float, Floats]], size: int, penalty: float) -> Floats:
    def penalised(weights: Floats) -> tuple[float, Floats]:
        value, gradient = loss(weights)
        pulled = (gradient + 2 * penalty * weights).astype(np.float32)
        return value + penalty * float(weights @ weights), pulled

    return minimise(penalised, np.zeros(size, np.float32), _STEPS)


def folds_by(groups: Sequence[Hashable], count: int) -> Numbers:
    """Each example's fold. A group stays together, and the largest groups are dealt out first."""
    order = {group: rank for rank, (group, _) in enumerate(Counter(groups).most_common())}
    return np.array([order[group] % count for group in groups])
