"""L-BFGS in single precision: SciPy's works in double and would need gigabytes here."""

from collections import deque
from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import saxpy

from classifier.features import Floats

_MEMORY = 4


def minimise(
    objective: Callable[[Floats], tuple[float, Floats]], start: Floats, steps: int
) -> Floats:
    """Descend an `objective`, which gives its value and gradient, for at most `steps`."""
    point = start
    value, gradient = objective(point)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    for _ in range(steps):
        move = np.negative(gradient, order="C", dtype=np.float32)
        shares = []
        for moved, change, curvature in reversed(history):
            shares.append(_dot(moved, move) / curvature)
            _add(move, -shares[-1], change)
        if history:
            _, change, curvature = history[-1]
            move *= curvature / _dot(change, change)
        else:
            move /= _dot(gradient, gradient) ** 0.5 + 1e-12
        for (moved, change, curvature), share in zip(history, reversed(shares), strict=True):
            _add(move, share - _dot(change, move) / curvature, moved)
        for _ in range(12):
            new_value, new_gradient = objective(reached := point + move)
            if new_value < value:
                break
            move *= 0.3
        else:
            break
        change = new_gradient - gradient
        if (curvature := _dot(move, change)) > 0:
            history.append((move, change, curvature))
        point, value, gradient = reached, new_value, new_gradient
    return point


def _dot(left: Floats, right: Floats) -> float:
    return float(np.vdot(left, right))


def _add(total: Floats, factor: float, term: Floats) -> None:
    """In place, with no temporary array. `total` must be in C order."""
    saxpy(term.ravel(), total.ravel(), a=factor)
