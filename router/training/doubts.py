"""Finds the corpus labels most likely to be wrong."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from classifier.model import Model
from router.corpus.labels import CORPUS_LOCK
from router.corpus.models import Fatwa
from router.database import lock
from router.desk import Desk
from router.topics.catalogue import resolved_probabilities
from router.training.live import starter_model
from router.training.material import Labelled, Material, Origin
from router.training.models import DoubtfulLabel

KEPT = 200
# The newest labels, which nobody has had time to check.
MAX_CHECKED = 50_000
_BATCH = 2000


class Doubt(NamedTuple):
    strength: float
    suggested: str
    row: Labelled


def note_doubtful_labels(desk: Desk, material: Material, trained: Model) -> None:
    rows = [row for row in material.labelled if row.origin is Origin.CORPUS][-MAX_CHECKED:]
    found = doubts(rows, trained, starter_model(desk))
    worst = {d.row.id: d for d in heapq.nlargest(KEPT, found, key=lambda doubt: doubt.strength)}
    with desk.transaction() as db:
        lock(db, CORPUS_LOCK)
        db.execute(sa.delete(DoubtfulLabel))
        stored = sa.select(Fatwa.id, Fatwa.number).where(Fatwa.id.in_(worst))
        for fatwa_id, number in db.execute(stored.with_for_update(read=True, key_share=True)).all():
            strength, suggested, row = worst[fatwa_id]
            topics = list(row.example.topics)
            db.add(DoubtfulLabel(number=number, topics=topics, suggested=suggested, doubt=strength))


def doubts(rows: Sequence[Labelled], trained: Model, starter: Model) -> Iterator[Doubt]:
    """How much more probability another topic gets than the label, in the mean of two models.

    The trained model knows more but has learnt some wrong labels by heart; the starter saw none.
    """
    taxonomy = trained.taxonomy
    known = set(taxonomy.resolve_all(starter.taxonomy.slugs))
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        texts = [row.example.text for row in batch]
        for row, first, second in zip(
            batch, trained.classify(texts), starter.classify(texts), strict=True
        ):
            allowed = row.example.topics
            if first.topic in allowed and second.topic in allowed:
                continue
            own = first.probabilities
            # The starter would doubt every label of a topic that an admin added.
            other = second.probabilities if known.issuperset(allowed) else own
            other = resolved_probabilities(taxonomy, other)
            mean = {topic: (chance + other.get(topic, 0)) / 2 for topic, chance in own.items()}
            best = max(mean, key=mean.__getitem__)
            if (strength := mean[best] - sum(mean[topic] for topic in allowed)) > 0:
                yield Doubt(strength, best, row)
