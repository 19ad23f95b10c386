"""Whether the background jobs are running, and how much work waits for them.

Read afresh for each page, because stored figures stop changing just when the workers do.
"""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.jobs.catalogue import JOBS
from router.jobs.models import Heartbeat
from router.jobs.running import heartbeats, is_late
from router.mail.models import Mail
from router.oversight.models import Alert
from router.questions.models import Question
from router.questions.states import Status
from router.webhooks.models import Delivery

# Counting stops here, so that a long line costs no more to show than a short one.
MOST_COUNTED = 10_000


class JobState(StrEnum):
    WELL = "well"
    FAILING = "failing"
    LATE = "late"
    NEVER_RAN = "never_ran"


@dataclass(frozen=True)
class JobHealth:
    name: str
    queue: str
    state: JobState
    beat: Heartbeat | None


@dataclass(frozen=True)
class Lines:
    unrouted: int
    unrouted_since: datetime | None
    deliveries: int
    mail: int


def job_health(db: Session) -> list[JobHealth]:
    now = clock.now()

    def state(beat: Heartbeat | None) -> JobState:
        if beat is None:
            return JobState.NEVER_RAN
        if is_late(beat, now):
            return JobState.LATE
        return JobState.FAILING if beat.failure else JobState.WELL

    return [
        JobHealth(name, JOBS[name].queue, state(beat), beat)
        for name, beat in heartbeats(db).items()
    ]


def waiting_lines(db: Session) -> Lines:
    unrouted = sa.select(Question.id).where(Question.status == Status.RECEIVED)
    oldest = unrouted.with_only_columns(Question.updated_at).order_by(Question.id).limit(1)
    count = _count(db, unrouted)
    return Lines(
        count,
        db.scalar(oldest) if count else None,
        _count(db, sa.select(Delivery.id).where(Delivery.next_attempt_at.is_not(None))),
        _count(db, sa.select(Mail.id)),
    )


def count_open_alerts(db: Session) -> int:
    return _count(db, sa.select(Alert.id).where(Alert.cleared_at.is_(None)))


def _count(db: Session, ids: sa.Select[int]) -> int:
    return (
        db.scalar(sa.select(sa.func.count()).select_from(ids.limit(MOST_COUNTED).subquery())) or 0
    )
