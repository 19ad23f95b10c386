"""Pages through the questions that match a search, for a list or an export."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import User
from router.assignment.upkeep import OWED
from router.questions.access import visible_to
from router.questions.listing import Filters, search
from router.questions.models import Question

BATCH = 1000


@dataclass(frozen=True, kw_only=True)
class Selection:
    filters: Filters
    public_id: str | None = None
    only_open: bool = False
    only_overdue: bool = False


def page_of(
    db: Session, user: User, selection: Selection, *, before_id: int | None = None, size: int
) -> Sequence[Question]:
    """Newest first, and only what the user may see."""
    return db.scalars(_matching(db, user, selection, before_id).limit(size)).all()


def has_more_than(db: Session, user: User, selection: Selection, count: int) -> bool:
    ids = _matching(db, user, selection, None).with_only_columns(Question.id)
    return db.scalar(ids.order_by(None).offset(count).limit(1)) is not None


def batches_of(db: Session, user: User, selection: Selection) -> Iterator[Sequence[Question]]:
    before_id = None
    while batch := page_of(db, user, selection, before_id=before_id, size=BATCH):
        yield batch
        before_id = batch[-1].id


def _matching(
    db: Session, user: User, selection: Selection, before_id: int | None
) -> sa.Select[Question]:
    scope = visible_to(db, user)
    if selection.public_id:
        scope &= Question.public_id == selection.public_id
    if selection.only_open:
        scope &= Question.closed_at.is_(None)
    if selection.only_overdue:
        scope &= OWED & (Question.due_at <= clock.now())
    return search(db, scope, selection.filters, before_id)
