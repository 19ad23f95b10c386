"""The pool of waiting questions: the ways into it, its lanes, and the one way out to a mufti."""

from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import User
from router.assignment.candidates import needs_of
from router.assignment.options import RoutingOptions
from router.assignment.policy import Bar, Candidate, Needs, Priority
from router.database import UtcDateTime
from router.errors import Conflict
from router.jobs.waking import wake
from router.questions.history import record
from router.questions.models import Message, Question
from router.questions.states import EventKind, Status
from router.working_hours import WorkingHours

# Neither database can skip from one index key to the next unaided; DISTINCT would read every row.
_LANE_HEADS = sa.text(
    """
    WITH RECURSIVE lanes (lane) AS (
        SELECT min(lane) FROM questions WHERE lane IS NOT NULL
        UNION ALL
        SELECT (SELECT min(q.lane) FROM questions AS q WHERE q.lane > lanes.lane)
        FROM lanes WHERE lanes.lane IS NOT NULL
    )
    SELECT lane, (
        SELECT q.queued_at FROM questions AS q WHERE q.lane = lanes.lane
        ORDER BY q.lane, q.queued_at LIMIT 1
    ) AS oldest
    FROM lanes WHERE lane IS NOT NULL
    """
).columns(lane=sa.Text, oldest=UtcDateTime)


class LaneHead(NamedTuple):
    key: str
    oldest: datetime


def lane_heads(db: Session) -> list[LaneHead]:
    db.flush()
    return [LaneHead(*row) for row in db.execute(_LANE_HEADS)]


def put_in_pool(
    db: Session,
    question: Question,
    kind: EventKind,
    *,
    topic: str | None = None,
    actor: User | None = None,
    message: Message | None = None,
    **detail: object,
) -> None:
    """Make the question wait. It keeps its age, so one that comes back loses no place."""
    record(db, question, kind, Status.WAITING, actor=actor, message=message, **detail)
    question.assignee_id = None
    db.expire(question, ["assignee"])
    question.lane = needs_of(question, topic).key
    if kind is not EventKind.QUEUED:
        wake(db, "route")


def send_back_to(
    db: Session,
    question: Question,
    mufti_id: int | None,
    kind: EventKind,
    *,
    actor: User | None = None,
    message: Message | None = None,
) -> None:
    """Hold the question for the mufti who knows it, as the next that they have room for."""
    question.preferred_mufti_id, question.queued_at = mufti_id, clock.now()
    put_in_pool(db, question, kind, actor=actor, message=message)


def needs_changed(db: Session, question: Question, *, keep_topic: bool = True) -> None:
    """Move a waiting question to the lane of its present needs, or bring its lapse forward."""
    if question.lapses_at:
        question.lapses_at = min(question.lapses_at, lapse_time(db, question, clock.now()))
    if question.lane:
        topic = Needs.from_key(question.lane).topic if keep_topic else None
        question.lane = needs_of(question, topic).key
        wake(db, "route")


def refusal(mufti: Candidate, needs: Needs) -> Conflict | None:
    """Why the mufti cannot be given such a question now."""
    match mufti.bar(needs):
        case Bar.SITE:
            return Conflict("This mufti does not serve the question's site.")
        case Bar.LANGUAGE:
            return Conflict("This mufti does not answer in the question's language.")
        case Bar.MADHHAB:
            return Conflict("The asker requested a mufti of another madhhab.")
        case Bar.WOMAN_SCHOLAR:
            return Conflict("The asker requested a woman scholar.")
        case Bar.PASSED_ON:
            return Conflict("This mufti has already passed the question on.")
    if mufti.on_leave or not mufti.available:
        return Conflict("This mufti is away.")
    return None if mufti.is_free else Conflict("This mufti's queue is full.")


def assign(
    db: Session,
    question: Question,
    mufti: Candidate,
    *,
    actor: User | None = None,
    message: Message | None = None,
    **reason: object,
) -> None:
    """Give a held question to a mufti read under the same lock, by hand or by the policy."""
    if error := refusal(mufti, needs_of(question)):
        raise error
    now = clock.now()
    kind = EventKind.TRANSFERRED if question.status is Status.ASSIGNED else EventKind.ASSIGNED
    record(
        db, question, kind, Status.ASSIGNED, actor=actor, message=message, mufti=mufti.id, **reason
    )
    question.assignee_id = mufti.id
    db.expire(question, ["assignee"])
    question.first_assigned_at = question.first_assigned_at or now
    note_activity(db, question)


def note_activity(db: Session, question: Question, at: datetime | None = None) -> None:
    """Restart the time that an assigned question may lie untouched."""
    if question.status is Status.ASSIGNED:
        question.lapses_at = lapse_time(db, question, at or clock.now())


def lapse_time(db: Session, question: Question, since: datetime) -> datetime:
    """When a question in triage goes to the best guess, or an assigned one back to the pool."""
    options, patience = RoutingOptions.load(db), Priority(question.priority).patience
    if question.status is Status.TRIAGE:
        return since + timedelta(minutes=options.triage_minutes * patience)
    hours = options.inaction_hours * max(patience, Priority.URGENT.patience)
    return WorkingHours.load(db).after(since, hours)
