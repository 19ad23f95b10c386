"""Chooses the rows that the gate judges on: few, the same each night, and new to both models."""

from dataclasses import dataclass

from classifier.examples import Example
from router.corpus.records import key_of
from router.training.ledger import Ledger
from router.training.material import Labelled, Material, Origin

# Every held-out row is one that the model cannot learn from. So a small desk gives up at most the
# larger share, to reach `ENOUGH_ROWS`; a large one gives up the smaller, and never over `MAX_ROWS`.
LARGEST_SHARE = 0.15
SMALLEST_SHARE = 0.05
ENOUGH_ROWS = 300
MAX_ROWS = 2000


@dataclass(frozen=True)
class Split:
    trained: list[Labelled]
    held_out: list[Labelled]
    unlabelled: list[Example]

    @property
    def examples(self) -> list[Example]:
        """All that the candidate may see."""
        return [*(row.example for row in self.trained), *self.unlabelled]


def split(material: Material, live: Ledger) -> Split:
    """Hold out whole groups of near-duplicates, by a lot that each group draws once and for all.

    The share only falls as the desk grows, so a row leaves the held-out set but does not join it
    late. Where one would, because groups joined or rows went, the live model's ledger bars it.
    """
    rows = material.labelled
    spent = {
        row.example.group for row, seen in zip(rows, live.has_learnt(rows), strict=True) if seen
    }
    corpus = [row.example.group for row in rows if row.origin is Origin.CORPUS]
    desk = [row.example.group for row in rows if row.origin is not Origin.CORPUS]

    def drawn(groups: list[str | None], most: float) -> list[str | None]:
        share = min(max(ENOUGH_ROWS / max(len(groups), 1), SMALLEST_SHARE), LARGEST_SHARE, most)
        return [group for group in groups if group not in spent and _lot(group) < share]

    # The corpus is capped by lot and the desk by age, so that today's questions always count.
    held = {*drawn(corpus, MAX_ROWS / max(len(corpus), 1)), *drawn(desk, 1)[-MAX_ROWS:]}
    return Split(
        [row for row in rows if row.example.group not in held],
        [row for row in rows if row.example.group in held],
        [example for example in material.unlabelled if example.group not in held],
    )


def _lot(group: str | None) -> float:
    return key_of("held out", group) % 2**32 / 2**32
