"""The job that classifies received questions, a leased batch at a time."""

import logging
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from classifier.model import Model
from classifier.taxonomy import Taxonomy
from router import clock
from router.database import is_postgres, lock
from router.desk import Desk
from router.jobs.waking import wake
from router.logs import describe
from router.questions.models import QUESTION_WORDS, Question
from router.questions.states import Status
from router.topics.catalogue import current_taxonomy, resolved_probabilities
from router.training.live import live_model

log = logging.getLogger(__name__)

BATCH = 250
LEASE = timedelta(seconds=30)
# A question that has killed this many workers goes to triage unread.
MAX_ATTEMPTS = 3
# Rarer topics than this, together, move no decision.
LEAST_PROBABILITY = 0.002


@dataclass(frozen=True)
class Reading:
    """What the model made of a text; the defaults say that it could make nothing of it."""

    probabilities: Mapping[str, float]
    topic: str | None = None
    confidence: float | None = None
    is_question: bool = True
    deciding_words: tuple[str, ...] = ()


def read(model: Model, taxonomy: Taxonomy, texts: list[str]) -> list[Reading]:
    """The model's view of each text, in today's topics: some may have merged since it trained."""
    readings = []
    for text, prediction in zip(texts, model.classify(texts), strict=True):
        likely = {t: p for t, p in prediction.probabilities.items() if p >= LEAST_PROBABILITY}
        ranked = sorted(resolved_probabilities(taxonomy, likely).items(), key=lambda item: -item[1])
        probabilities = {topic: round(p, 4) for topic, p in ranked}
        topic, confidence = next(iter(probabilities.items()), (None, None))
        words = tuple(model.deciding_words(text, prediction.topic))
        readings.append(Reading(probabilities, topic, confidence, prediction.is_question, words))
    return readings


def classify_received(desk: Desk) -> bool:
    # Before the claim: a model that cannot load is no fault of the questions.
    version, model = live_model(desk)
    lease = uuid.uuid4().hex
    claimed, taxonomy = _claim(desk, lease)
    if not claimed:
        return False
    texts = {row.id: row.text for row in claimed if row.attempts <= MAX_ATTEMPTS}
    readings = {row.id: Reading({}) for row in claimed} | _read_safely(model, taxonomy, texts)
    _store(desk, lease, version, readings)
    return len(claimed) == BATCH


def _claim(desk: Desk, lease: str) -> tuple[list[sa.Row[int, str, int]], Taxonomy]:
    now = clock.now()
    due = (
        sa.select(Question.id, Question.attempts)
        .where(Question.status == Status.RECEIVED, Question.classified_at.is_(None))
        .where(Question.leased_until.is_(None) | (Question.leased_until < now))
        .order_by(Question.priority.desc(), Question.id)
        .limit(BATCH)
    )
    with desk.transaction() as db:
        taxonomy = current_taxonomy(db)
        if not is_postgres(db):
            # SQLite has no row locks, and an idle desk should not take its one write lock.
            if db.execute(due.limit(1)).first() is None:
                return [], taxonomy
            lock(db, "classification")
        rows = db.execute(due.with_for_update(skip_locked=True, key_share=True)).all()
        if not rows:
            return [], taxonomy
        # A batch whose worker died is retried one row at a time, to find the row to blame.
        ids = [rows[0].id] if rows[0].attempts else [row.id for row in rows if not row.attempts]
        claim = (
            sa.update(Question)
            .where(Question.id.in_(ids))
            .values(lease=lease, leased_until=now + LEASE, attempts=Question.attempts + 1)
            .returning(Question.id, Question.text, Question.attempts)
        )
        # More is waiting, and another worker can start on it meanwhile.
        if len(ids) < len(rows) or len(rows) == BATCH:
            wake(db, "classify")
        return list(db.execute(claim, execution_options={"synchronize_session": False})), taxonomy


def _read_safely(model: Model, taxonomy: Taxonomy, texts: dict[int, str]) -> dict[int, Reading]:
    try:
        return dict(zip(texts, read(model, taxonomy, list(texts.values())), strict=True))
    except Exception as error:
        if len(texts) == 1:
            log.error("Question %d could not be classified: %s", *texts, describe(error))
            return {}
    readings: dict[int, Reading] = {}
    for question_id, text in texts.items():
        readings |= _read_safely(model, taxonomy, {question_id: text})
    return readings


def _store(desk: Desk, lease: str, version: str, readings: dict[int, Reading]) -> None:
    done = {"classified_at": clock.now(), "model_version": version, "lease": None}
    with desk.transaction() as db:
        if not is_postgres(db):
            lock(db, "classification")
        # A question withdrawn, erased or claimed by another worker meanwhile has lost this lease.
        still_ours = sa.select(Question.id, Question.text).where(
            Question.id.in_(readings), Question.lease == lease
        )
        rows = db.execute(still_ours.with_for_update(skip_locked=True, key_share=True)).all()
        if rows:
            results = [{"id": row.id, **vars(readings[row.id]), **done} for row in rows]
            db.execute(sa.update(Question), results)
            QUESTION_WORDS.put(db, ((row.id, row.text) for row in rows))
            wake(db, "route")
