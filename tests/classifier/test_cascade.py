"""Calibration and the blend of the two stages, on simulated scores."""

import numpy as np
import pytest

from classifier.calibration import calibrate, fit_slopes, log_softmax
from classifier.cascade import accuracy, fit_blend

ROWS = 1500
ONES = np.ones(ROWS, np.float32)


def simulate(seed, second_skill):
    """Two calibrated stages that each see the truth through noise of their own."""
    random = np.random.default_rng(seed)
    truth = np.eye(10, dtype=np.float32)[random.integers(10, size=ROWS)]
    fast, second = (
        log_softmax(max(skill, 1) * (skill * truth + random.standard_normal(truth.shape)))
        for skill in (2, second_skill)
    )
    return fast, second, truth


@pytest.mark.parametrize("seed", range(5))
def test_an_encoder_that_knows_nothing_is_never_consulted(seed):
    assert fit_blend(*simulate(seed, second_skill=0), ONES) is None


def test_an_encoder_that_diverged_is_never_consulted():
    fast, second, truth = simulate(0, second_skill=2)
    assert fit_blend(fast, second * np.nan, truth, ONES) is None


def test_a_few_rows_prove_nothing():
    assert fit_blend(*(part[:20] for part in simulate(0, second_skill=3)), ONES[:20]) is None


def test_a_useful_encoder_lifts_fresh_rows_and_leaves_sure_ones_alone():
    blend = fit_blend(*simulate(0, second_skill=1.5), ONES)
    fast, second, truth = simulate(1, second_skill=1.5)
    joined = blend.cascade(fast, second)
    assert accuracy(joined, truth, ONES) > accuracy(fast, truth, ONES) + 0.05
    sure = np.exp(fast.max(axis=1)) >= blend.threshold
    assert sure.any()
    assert np.array_equal(joined[sure], fast[sure])


def test_each_language_is_calibrated_on_its_own_rows():
    random = np.random.default_rng(0)
    truth = np.eye(10, dtype=np.float32)[random.integers(10, size=2 * ROWS)]
    guessed = np.concatenate([truth[:ROWS], random.permutation(truth[ROWS:])])
    margins = (0.5 * guessed + random.normal(0, 0.05, truth.shape)).astype(np.float32)
    languages = ["ar"] * ROWS + ["en"] * ROWS
    slopes = fit_slopes(margins, languages, truth, np.tile(ONES, 2))
    confidence = np.exp(calibrate(margins, languages, slopes).max(axis=1))
    assert confidence[:ROWS].mean() > 0.95
    assert confidence[ROWS:].mean() < 0.2
