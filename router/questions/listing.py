"""The queries behind every list of questions."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session, aliased, joinedload

from router.accounts.models import User
from router.questions.models import QUESTION_WORDS, Event, Question
from router.questions.states import Status
from router.sites.models import Site
from router.topics.catalogue import current_taxonomy, topic_in_use

_MOST_PRESSING = (Question.priority.desc(), Question.due_at, Question.id)


@dataclass(frozen=True, kw_only=True)
class Filters:
    status: Status | None = None
    # A topic or a branch.
    topic: str | None = None
    words: str | None = None
    site_id: int | None = None
    assignee_id: int | None = None
    external_id: str | None = None
    asker_id: str | None = None
    received_after: datetime | None = None
    received_before: datetime | None = None

    @property
    def is_dated(self) -> bool:
        return bool(self.received_after or self.received_before)


def search(
    db: Session, scope: sa.ColumnElement[bool], filters: Filters, before_id: int | None = None
) -> sa.Select[Question]:
    """The matching questions, newest first. `scope` is from `access`: who is asking."""
    query = sa.select(Question).where(scope).order_by(*newest_first(filters))
    for field in ("status", "site_id", "assignee_id", "external_id", "asker_id"):
        if (value := getattr(filters, field)) is not None:
            query = query.where(getattr(Question, field) == value)
    if filters.topic:
        query = query.where(Question.topic.in_(_slugs_under(db, filters.topic)))
    if filters.words:
        query = query.where(Question.id.in_(QUESTION_WORDS.matching(db, filters.words)))
    if filters.received_after:
        query = query.where(Question.received_at >= filters.received_after)
    if filters.received_before:
        query = query.where(Question.received_at < filters.received_before)
    if before_id is not None:
        query = query.where(_older_than(before_id, filters))
    return query.options(joinedload(Question.assignee), joinedload(Question.site))


def newest_first(filters: Filters) -> list[sa.UnaryExpression[Any]]:
    # In the order of ids, Postgres would read every question since the days that are wanted.
    by_time = [Question.received_at.desc()] if filters.is_dated else []
    return [*by_time, Question.id.desc()]


def _older_than(question_id: int, filters: Filters) -> sa.ColumnElement[bool]:
    if not filters.is_dated:
        return Question.id < question_id
    last = aliased(Question)
    moment = sa.select(last.received_at).where(last.id == question_id).scalar_subquery()
    at = Question.received_at
    return (at <= moment) & ((at < moment) | (Question.id < question_id))


def _slugs_under(db: Session, subject: str) -> list[str]:
    taxonomy = current_taxonomy(db)
    wanted = {topic.slug for topic in taxonomy.topics if topic.branch == subject}
    wanted = wanted or {topic_in_use(db, subject).slug}
    return [*wanted, *(slug for slug in taxonomy.merged if taxonomy.resolve(slug) in wanted)]


def queue_of(mufti: User) -> sa.Select[Question]:
    """A mufti's queue, by urgency and then deadline."""
    own = (Question.status == Status.ASSIGNED) & (Question.assignee_id == mufti.id)
    return sa.select(Question).where(own).order_by(*_MOST_PRESSING)


def triage_queue() -> sa.Select[Question]:
    return sa.select(Question).where(Question.status == Status.TRIAGE).order_by(*_MOST_PRESSING)


def news_for(
    db: Session, site: Site, *, after_id: int, since: datetime | None, limit: int
) -> list[Event]:
    """What the site has been told, oldest first. Ids rise in commit order, so none is skipped."""
    query = sa.select(Event).where(Event.told_site_id == site.id, Event.id > after_id)
    if since:
        # Finding the first id spares a walk through all that is older. Hosts' clocks differ a
        # little, so it is the least among the earliest events, not the earliest's own.
        earliest = sa.select(Event.id).where(Event.at >= since).order_by(Event.at).limit(1000)
        first_id = db.scalar(sa.select(sa.func.min(earliest.subquery().c.id)))
        if first_id is None:
            return []
        query = query.where(Event.id >= first_id, Event.at >= since)
    return list(
        db.scalars(query.order_by(Event.id).limit(limit).options(joinedload(Event.question)))
    )
