"""Remembers which rows a version has met, as hashes of their ids and labels, never their text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from router.corpus.records import key_of
from router.training.material import Labelled

Keys = NDArray[np.int64]


def _no_keys() -> Keys:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Ledger:
    """The starter's is empty."""

    # Rows that it or an ancestor trained on: a transformer carries on from its parent's weights.
    learnt: Keys = field(default_factory=_no_keys)
    # The labelled rows that the desk had when it was trained, each with the label it had then.
    labels: Keys = field(default_factory=_no_keys)

    def has_learnt(self, rows: Sequence[Labelled]) -> list[bool]:
        return list(np.isin(_row_keys(rows), self.learnt))

    def has_met(self, rows: Sequence[Labelled]) -> list[bool]:
        return list(np.isin(_label_keys(rows), self.labels))

    def after(self, trained: Sequence[Labelled], held_out: Sequence[Labelled]) -> "Ledger":
        """The ledger of a successor."""
        return Ledger(
            np.union1d(self.learnt, _row_keys(trained)), _label_keys([*trained, *held_out])
        )

    def save(self, path: Path) -> None:
        path.write_bytes(save(vars(self)))

    @classmethod
    def load(cls, path: Path) -> "Ledger":
        return cls(**load_file(path))


def _row_keys(rows: Sequence[Labelled]) -> Keys:
    return np.array([key_of(row.id) for row in rows], np.int64)


def _label_keys(rows: Sequence[Labelled]) -> Keys:
    return np.array([key_of(row.id, sorted(row.example.topics)) for row in rows], np.int64)
