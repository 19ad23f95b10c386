"""The questions behind the alerts: those past their deadline, and those nobody could take."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from router import clock
from router.assignment.stranded import Obstacle, stranded_lanes
from router.assignment.upkeep import OWED
from router.questions.models import Question

_LISTED = sa.select(Question).options(joinedload(Question.assignee), joinedload(Question.site))


def overdue_questions(db: Session, *, skip: int, limit: int) -> Sequence[Question]:
    """The longest overdue first."""
    late = _LISTED.where(OWED, Question.escalated == sa.true()).order_by(Question.due_at)
    return db.scalars(late.offset(skip).limit(limit)).all()


def stranded_questions(db: Session, *, skip: int, limit: int) -> list[tuple[Question, Obstacle]]:
    """Each with what stops it. Those with the same needs come together, oldest first."""
    obstacles = stranded_lanes(db, clock.now())
    waiting = _LISTED.where(Question.lane.in_(obstacles))
    in_order = waiting.order_by(Question.lane, Question.queued_at, Question.id)
    page = db.scalars(in_order.offset(skip).limit(limit))
    return [(question, obstacles[str(question.lane)]) for question in page]
