"""Learns from whole fatwas, labelled or not, which stems go together (latent semantic analysis).

A classifier over these themes gives weight to words that no labelled question happened to use.
It is linear in the stems, so it is added into the fast stage's weights and costs nothing to run.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from classifier.calibration import label_errors
from classifier.fast import Design
from classifier.features import Bags, Floats, Hashes, Kind, Occurrences, kinds_of
from classifier.optimise import minimise

FEWEST_FATWAS = 2000
_THEMES = 300
_FEWEST_SIGHTINGS = 4
_PENALTY = 0.1
_STEPS = 25


def theme_weights(
    fatwas: Bags,
    features: Hashes,
    importance: Floats,
    design: Design,
    allowed: Floats,
    weights: Floats,
) -> Floats:
    """Features by topics: the weights of a softmax classifier that sees only themes."""
    columns = np.flatnonzero(kinds_of(features) == Kind.STEM)
    each = np.arange(len(fatwas.stems), dtype=np.int32)
    counts = fatwas.counts @ Occurrences(each, fatwas.stems, len(each)).matrix(features[columns])
    sightings = counts.sign().sum(axis=0)
    recurring = sightings >= _FEWEST_SIGHTINGS
    columns, rarity = columns[recurring], np.log1p(counts.shape[0] / sightings[recurring])
    result = np.zeros((len(features), allowed.shape[1]), np.float32)
    if len(columns) <= _THEMES:
        return result
    matrix = counts[:, recurring].log1p() @ diags_array(rarity)
    matrix = diags_array((matrix.power(2).sum(axis=1) + 1e-9) ** -0.5) @ matrix
    themes = _main_directions(matrix.astype(np.float32))
    themes *= ((rarity / importance[columns]) ** 0.5)[:, None]

    points = design.counts @ (design.in_words[:, columns] @ themes)
    themes /= (spread := np.sqrt(np.vdot(points, points) / len(points)))
    points /= spread

    def objective(point: Floats) -> tuple[float, Floats]:
        loss, errors = label_errors(points @ point, allowed, weights)
        return loss + _PENALTY * float(
            np.vdot(point, point)
        ) / 2, points.T @ errors + _PENALTY * point

    start = np.zeros((_THEMES, allowed.shape[1]), np.float32)
    result[columns] = themes @ minimise(objective, start, _STEPS)
    return result


def _main_directions(matrix: csr_array) -> Floats:
    """An orthonormal basis near the top singular vectors, by seeded subspace iteration."""
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], _THEMES), np.float32)
    for _ in range(2):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]
    return basis
