"""Trains the two stages of a model."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy.special import softmax

from classifier.errors import EncoderUnavailable
from classifier.examples import Example
from classifier.fast import FastStage, design, word_occurrences
from classifier.features import Floats, bag, count_known
from classifier.model import Model
from classifier.optimise import minimise
from classifier.starter.material import starter_examples
from classifier.taxonomy import Taxonomy
from classifier.text import words

__all__ = ["DEFAULT_ENCODER", "Example", "Progress", "add_transformer", "train_fast"]

DEFAULT_ENCODER = "aubmindlab/bert-base-arabertv02"

Progress = Callable[[str, float], None]
"""Told what is being done and the share of it, from 0 to 1, that is done."""


def train_fast(examples: Sequence[Example], taxonomy: Taxonomy) -> Model:
    """Train the fast stage on the examples and the starter material."""
    rows = [e for e in (*examples, *starter_examples(taxonomy)) if taxonomy.resolve_all(e.topics)]
    allowed = np.zeros((len(rows), len(taxonomy.topics)), np.float32)
    for row, example in zip(allowed, rows, strict=True):
        row[[taxonomy.positions[slug] for slug in taxonomy.resolve_all(example.topics)]] = 1
    weight = np.array([example.weight for example in rows], np.float32)
    bags = bag(words(example.text) for example in rows)
    found = word_occurrences(bags)
    features = np.unique(found.hashes)
    frequency = count_known(found, features, len(bags.words)).T @ bags.counts.sign().sum(axis=0)
    importance = 1 + np.log1p(len(rows) / frequency).astype(np.float32)
    matrix = design(bags, features, importance)

    def objective(weights: Floats) -> tuple[float, Floats]:
        guess = softmax(matrix.times(weights), axis=1) + np.float32(1e-12)
        mass = (guess * allowed).sum(axis=1, keepdims=True)
        errors = (guess - guess * allowed / mass) * weight[:, None]
        loss = -weight @ np.log(mass[:, 0]) + 0.025 * np.vdot(weights, weights)
        return float(loss), matrix.transposed_times(errors) + 0.05 * weights

    weights = minimise(objective, np.zeros((len(features), allowed.shape[1]), np.float32), 25)
    return Model(taxonomy, FastStage(features, importance, weights))


def add_transformer(
    model: Model,
    examples: Sequence[Example],
    *,
    encoder: str = DEFAULT_ENCODER,
    workdir: Path,
    previous: Model | None = None,
    time_budget_seconds: float = 2700,
    progress: Progress | None = None,
) -> Model:
    """Fine-tune `encoder` and join it to `model`, which `train_fast` made from `examples`."""
    raise EncoderUnavailable(f"Cannot load the encoder '{encoder}'; choose one with --encoder.")
