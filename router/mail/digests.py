"""What is new, due and overdue for each person, and the job that queues their digests."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import Role, User
from router.accounts.people import people_with
from router.answers.models import Answer
from router.answers.review import awaiting_review
from router.assignment.models import Mufti
from router.database import lock
from router.desk import Desk
from router.jobs.waking import wake
from router.mail.models import LastDigest, Mail, MailKind
from router.mail.options import MailOptions
from router.mail.outbox import mail_is_configured
from router.questions.consulting import awaiting_advice
from router.questions.listing import queue_of, triage_queue
from router.questions.models import Event, Question
from router.questions.states import EventKind
from router.translatable import translatable
from router.working_hours import WorkingHours

LINKS_A_SECTION = 5
# With nothing new, what is due or overdue is mentioned again only after this long.
REMINDER_GAP = timedelta(hours=24)
DIGEST_LIFE = timedelta(hours=24)


class Section(NamedTuple):
    """One of a person's lists of work."""

    heading: str
    page: str
    total: int
    new: int
    due: int
    overdue: int
    # The public ids and deadlines of the most pressing questions.
    first: list[tuple[str, datetime]]


class _Pile(NamedTuple):
    heading: str
    page: str
    # The query behind that page, in its order.
    query: sa.Select[Question] | sa.Select[Answer]
    # The events by which a question joins it.
    arrivals: tuple[EventKind, ...]


def digest_for(db: Session, user: User, since: datetime) -> list[Section]:
    """The person's lists that have something in them."""
    now = clock.now()
    soon = now + timedelta(hours=MailOptions.load(db).due_within_hours)
    sections = []
    for pile in _piles(db, user):
        is_new = sa.exists().where(
            Event.question_id == Question.id, Event.kind.in_(pile.arrivals), Event.at > since
        )
        counts = pile.query.order_by(None).with_only_columns(
            sa.func.count(Question.id),
            sa.func.count().filter(is_new),
            sa.func.count().filter(Question.due_at > now, Question.due_at <= soon),
            sa.func.count().filter(Question.due_at <= now),
        )
        total, new, due, overdue = db.execute(counts).one()
        if total:
            pressing = pile.query.with_only_columns(Question.public_id, Question.due_at)
            first = [(row[0], row[1]) for row in db.execute(pressing.limit(LINKS_A_SECTION))]
            sections.append(Section(pile.heading, pile.page, total, new, due, overdue, first))
    return sections


def _piles(db: Session, user: User) -> Iterator[_Pile]:
    if user.holds(Role.MUFTI):
        yield _Pile(
            translatable("In your queue: {count}"),
            "/queue",
            queue_of(user),
            (EventKind.ASSIGNED, EventKind.TRANSFERRED),
        )
        yield _Pile(
            translatable("Awaiting your advice: {count}"),
            "/queue",
            awaiting_advice(user),
            (EventKind.CONSULTED,),
        )
    if user.holds(Role.REVIEWER):
        yield _Pile(
            translatable("Awaiting review: {count}"),
            "/review",
            awaiting_review(db, user),
            (EventKind.SUBMITTED,),
        )
    if user.holds(Role.TRIAGER):
        yield _Pile(
            translatable("Awaiting triage: {count}"),
            "/triage",
            triage_queue(),
            (EventKind.SENT_TO_TRIAGE,),
        )


def queue_digests(desk: Desk) -> bool:
    if not mail_is_configured(desk.settings):
        return False
    now = clock.now()
    # Read first and lock after, so that counting for a large roster holds up no writer.
    with desk.transaction() as db:
        owed = dict(_owed_a_digest(db, now))
    if not owed:
        return False
    with desk.transaction() as db:
        lock(db, "digests")
        last = _last_digests(db)
        for user_id, since in owed.items():
            if last.get(user_id, since) == since:
                db.merge(LastDigest(user_id=user_id, at=now))
                db.add(
                    Mail(
                        kind=MailKind.DIGEST,
                        user_id=user_id,
                        since=since,
                        at_once=False,
                        expires_at=now + DIGEST_LIFE,
                    )
                )
        wake(db, "mail")
    return False


def _owed_a_digest(db: Session, now: datetime) -> Iterator[tuple[int, datetime]]:
    """The id of each such person, and when their last digest was."""
    options = MailOptions.load(db)
    if not options.is_digest_time(now, WorkingHours.load(db)):
        return
    last = _last_digests(db)
    queued = sa.select(Mail.user_id).where(Mail.kind == MailKind.DIGEST)
    on_leave = sa.select(Mufti.id).where(
        Mufti.leave_from <= now, Mufti.leave_until.is_(None) | (Mufti.leave_until > now)
    )
    spared = {*db.scalars(queued), *db.scalars(on_leave)}
    for user in people_with(db, Role.MUFTI, Role.REVIEWER, Role.TRIAGER):
        since = last.get(user.id, user.created_at)
        gap = now - since if user.id in last else timedelta.max
        if user.id in spared or gap < timedelta(hours=options.digest_every_hours):
            continue
        sections = digest_for(db, user, since)
        if any(s.new or (gap >= REMINDER_GAP and (s.due or s.overdue)) for s in sections):
            yield user.id, since


def _last_digests(db: Session) -> dict[int, datetime]:
    return {last.user_id: last.at for last in db.scalars(sa.select(LastDigest))}
