"""The one function that changes a question's state, and the lock under which it runs."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from router import clock, wording
from router.accounts.models import User
from router.database import lock
from router.errors import Conflict
from router.jobs.waking import wake
from router.questions.models import Event, Message, MessageKind, Question
from router.questions.states import CLOSED, EventKind, Status, can_move
from router.webhooks.outbox import announce

# News for the site even when the status stays as it was.
_ALWAYS_TOLD = {
    EventKind.TRANSFERRED,
    EventKind.CLARIFICATION_ASKED,
    EventKind.CORRECTED,
    EventKind.PUBLISHED,
    EventKind.RETRACTED,
}


def lock_desk(db: Session) -> None:
    """Take the lock that every change to a question or the roster holds until it commits.

    With one lock, no capacity is exceeded, nothing deadlocks, and events commit in the order of
    their ids. Intake and classification, which are the bulk of the work, do not need it.
    """
    if not db.info.get("desk_locked"):
        lock(db, "desk")
        db.info["desk_locked"] = True


def hold(db: Session, question: Question, *statuses: Status) -> None:
    """Lock the desk, read the question afresh, and insist on one of the statuses if given."""
    lock_desk(db)
    db.flush()
    # The row lock keeps out a classifier that is writing its result.
    db.refresh(question, with_for_update={"key_share": True})
    if statuses and question.status not in statuses:
        raise _not_now(question)


def held(db: Session, query: sa.Select[Question]) -> Sequence[Question]:
    """As `hold`, for every question that a query selects."""
    lock_desk(db)
    locking = query.with_for_update(key_share=True, of=Question)
    return db.scalars(locking.execution_options(populate_existing=True)).all()


def _not_now(question: Question) -> Conflict:
    return Conflict("This cannot be done while the question is {status}.", status=question.status)


def record(
    db: Session,
    question: Question,
    kind: EventKind,
    status: Status | None = None,
    *,
    actor: User | None = None,
    message: Message | None = None,
    **detail: object,
) -> None:
    """Write an event and, in the same transaction, move the question to `status` if given."""
    assert db.info.get("desk_locked") or question in db.new, "hold the question first"
    now, old = clock.now(), question.status
    if status is not None:
        if not can_move(old, status):
            raise _not_now(question)
        question.status = status
        question.lane = question.lapses_at = question.lease = question.leased_until = None
        if status in CLOSED:
            question.closed_at = question.closed_at or now
        if old is Status.ASSIGNED:
            wake(db, "route")
    question.updated_at = now
    # A site never hears of parts: it sent one question and gets one reply.
    is_news = (question.status is not old or kind in _ALWAYS_TOLD) and question.parent_id is None
    event = Event(
        question=question,
        kind=kind,
        status=question.status,
        actor_id=actor.id if actor else None,
        detail=detail,
        told_site_id=question.site_id if is_news else None,
        at=now,
    )
    if message:
        event.message = message
    db.add(event)
    if is_news:
        announce(db, event)


def write_message(
    db: Session, question: Question, kind: MessageKind, text: str, author: User | None
) -> Message:
    message = Message(
        question_id=question.id,
        kind=kind,
        text=wording.written(text, wording.MAX_QUESTION_LENGTH),
        author_id=author.id if author else None,
    )
    db.add(message)
    return message


def optional_note(db: Session, question: Question, text: str, author: User) -> Message | None:
    return write_message(db, question, MessageKind.NOTE, text, author) if text.strip() else None


def history(db: Session, question: Question) -> list[Event]:
    """The question's events, oldest first, each with its actor and message."""
    events = sa.select(Event).where(Event.question_id == question.id).order_by(Event.id)
    return list(db.scalars(events.options(joinedload(Event.actor), joinedload(Event.message))))
