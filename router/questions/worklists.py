"""What lies before a person: their queue in pages, and what waits on others."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.accounts.models import User
from router.answers.models import Draft
from router.questions.history import held
from router.questions.models import Event, Question
from router.questions.states import OUTCOMES, EventKind, Status

Row = TypeVar("Row")
PAGE_SIZE = 25


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: Sequence[Row]
    number: int
    total: int

    @property
    def has_next(self) -> bool:
        return self.number * PAGE_SIZE < self.total


def page_of(db: Session, query: sa.Select[Row], number: int = 1) -> Page[Row]:
    """Past the end, as when the last page has just been cleared, this is the last page."""
    counting: sa.Select[Any] = query.with_only_columns(sa.func.count(), maintain_column_froms=True)
    total = db.scalar(counting.order_by(None)) or 0
    number = max(1, min(number, -(-total // PAGE_SIZE)))
    rows = db.scalars(query.offset((number - 1) * PAGE_SIZE).limit(PAGE_SIZE)).all()
    return Page(rows, number, total)


def first_of(db: Session, query: sa.Select[Row]) -> Row | None:
    return db.scalar(query.limit(1))


def with_others(mufti: User) -> sa.Select[Question]:
    """The mufti's questions that wait on a reviewer or on the asker."""
    waiting = Question.status.in_((Status.IN_REVIEW, Status.NEEDS_CLARIFICATION))
    own = sa.select(Question).where(waiting, Question.assignee_id == mufti.id)
    return own.order_by(Question.updated_at.desc())


def drafted_by(db: Session, author: User) -> set[int]:
    """The ids of the questions on which the person has unsent words."""
    own = sa.select(Draft.question_id).where(Draft.author_id == author.id, Draft.text != "")
    return set(db.scalars(own))


def unsent_corrections(mufti: User, drafted: Collection[int]) -> sa.Select[Question]:
    closed = Question.status.in_(OUTCOMES) & (Question.assignee_id == mufti.id)
    return sa.select(Question).where(Question.id.in_(drafted), closed).order_by(Question.id)


def latest_news(db: Session, questions: Collection[Question]) -> dict[int, EventKind]:
    """For each question that has come back or been advised on, which happened last."""
    kinds = (EventKind.RETURNED, EventKind.CLARIFIED, EventKind.ADVISED, EventKind.TRANSFERRED)
    events = sa.select(Event.question_id, Event.kind).where(
        Event.question_id.in_([question.id for question in questions]), Event.kind.in_(kinds)
    )
    return {row.question_id: row.kind for row in db.execute(events.order_by(Event.id))}


def still_in_triage(db: Session, public_ids: Collection[str]) -> Sequence[Question]:
    """Those of the questions that no colleague or time limit has taken meanwhile, held."""
    wanted = Question.public_id.in_([each for each in public_ids if each.isprintable()])
    return held(db, sa.select(Question).where(wanted, Question.status == Status.TRIAGE))
