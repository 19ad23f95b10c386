"""Where the open questions stood when the figures were last counted."""

from collections import Counter
from datetime import datetime

import sqlalchemy as sa
from pydantic import Field
from sqlalchemy.orm import Session

from router.assignment.policy import Needs
from router.assignment.upkeep import OWED
from router.options import Options
from router.questions.models import Question
from router.questions.states import OPEN, Status


class Present(Options):
    stored_as = "present_figures"

    counted_at: datetime | None = None
    by_status: dict[Status, int] = Field(default_factory=dict)
    overdue: int = 0
    # By the topic under which they wait.
    waiting_by_topic: dict[str, int] = Field(default_factory=dict)


def count_present(db: Session, now: datetime) -> Present:
    count = sa.func.count()
    statuses = sa.select(Question.status, count).where(Question.status.in_(OPEN))
    lanes = sa.select(Question.lane, count).where(Question.lane.is_not(None))
    waiting: Counter[str] = Counter()
    for lane, questions in db.execute(lanes.group_by(Question.lane)):
        if topic := Needs.from_key(lane).topic:
            waiting[topic] += questions
    return Present(
        counted_at=now,
        by_status=dict(db.execute(statuses.group_by(Question.status)).all()),
        overdue=db.scalar(sa.select(count).where(OWED, Question.due_at <= now)) or 0,
        waiting_by_topic=waiting,
    )
