"""Pages through the questions that match a search, for a list or an export."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from router import clock
from router.accounts.models import User
from router.assignment.upkeep import OWED
from router.questions.access import ways_to_see
from router.questions.listing import Filters, newest_first, search
from router.questions.models import Question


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
    page = sa.select(Question).where(Question.id.in_(_ids(db, user, selection, before_id, size)))
    page = page.options(joinedload(Question.assignee), joinedload(Question.site))
    return db.scalars(page.order_by(*newest_first(selection.filters)).limit(size)).all()


def has_more_than(db: Session, user: User, selection: Selection, count: int) -> bool:
    ids = _ids(db, user, selection, None, count + 1).subquery()
    return db.scalars(sa.select(sa.func.count()).select_from(ids)).one() > count


def _ids(
    db: Session, user: User, selection: Selection, before_id: int | None, limit: int
) -> sa.CompoundSelect[int]:
    """The newest matches by each of the user's ways of seeing: no index serves an OR in order."""
    wanted = []
    if selection.public_id:
        wanted.append(Question.public_id == selection.public_id)
    if selection.only_open:
        wanted.append(Question.closed_at.is_(None))
    if selection.only_overdue:
        wanted += [OWED, Question.due_at <= clock.now()]
    searches = (
        search(db, sa.and_(way, *wanted), selection.filters, before_id)
        for way in ways_to_see(db, user) or [sa.false()]
    )
    newest = (each.with_only_columns(Question.id).limit(limit).subquery() for each in searches)
    return sa.union(*(sa.select(each.c.id) for each in newest))
