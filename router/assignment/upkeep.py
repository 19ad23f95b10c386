"""The job that acts on the passing of time: lapsed triage, leave, inaction and deadlines."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.answers.review import flag_unreviewable
from router.assignment.candidates import load_candidates, needs_of
from router.assignment.options import RoutingOptions
from router.assignment.policy import Priority
from router.assignment.pool import needs_changed, note_activity, put_in_pool
from router.assignment.roster import roster_changed
from router.assignment.stranded import flag_stranded
from router.desk import Desk
from router.oversight.alerts import clear_alert, raise_alert
from router.questions.history import held, record
from router.questions.models import Question
from router.questions.states import EventKind, Status

BATCH = 250

# The desk is not late while the asker owes a reply, and a repeat or a part is not late twice.
OWED = Question.closed_at.is_(None) & Question.status.not_in(
    [Status.NEEDS_CLARIFICATION, Status.LINKED, Status.SPLIT]
)


def keep_up(desk: Desk) -> bool:
    chores: list[Callable[[Session, datetime], bool | None]] = [
        _return_queues_of_the_absent,
        _act_on_lapses,
        _hurry_the_needed,
        _escalate_overdue,
        flag_stranded,
        lambda db, _now: flag_unreviewable(db),
    ]
    more = False
    for chore in chores:
        with desk.transaction() as db:
            more |= bool(chore(db, clock.now()))
    return more


def _due(db: Session, *conditions: sa.ColumnElement[bool]) -> Sequence[Question]:
    """A held batch; the desk is locked only if there is something in it."""
    wanted = sa.select(Question).where(*conditions).limit(BATCH)
    return held(db, wanted) if db.scalar(sa.select(wanted.exists())) else ()


def _return_queues_of_the_absent(db: Session, now: datetime) -> None:
    if absent := [mufti.id for mufti in load_candidates(db, now) if mufti.on_leave and mufti.load]:
        roster_changed(db, absent)


def _act_on_lapses(db: Session, now: datetime) -> bool:
    lapsed = _due(db, Question.lapses_at <= now)
    muftis = load_candidates(db, now) if lapsed else []
    for question in lapsed:
        if question.status is Status.TRIAGE:
            put_in_pool(db, question, EventKind.TRIAGE_LAPSED)
            continue
        if progress := _last_progress_towards(db, question):
            note_activity(db, question, progress)
            if question.lapses_at and question.lapses_at > now:
                continue
        needs, holder = needs_of(question), question.assignee_id
        assert holder is not None
        others = (mufti for mufti in muftis if mufti.id != holder and mufti.available)
        if any(mufti.capacity and mufti.could_take(needs) for mufti in others):
            question.passed_on_by = [*question.passed_on_by, holder]
            put_in_pool(db, question, EventKind.TAKEN_BACK, cause="inaction")
        else:
            # Nobody else could have it, so taking it back would only strand it.
            note_activity(db, question)
    return len(lapsed) == BATCH


def _last_progress_towards(db: Session, question: Question) -> datetime | None:
    """When its mufti last closed a question that stood ahead of it: a long queue is not neglect."""
    ahead = (Question.priority > question.priority) | (
        (Question.priority == question.priority) & (Question.due_at <= question.due_at)
    )
    theirs = Question.assignee_id == question.assignee_id
    since_assignment = Question.closed_at >= question.updated_at
    return db.scalar(
        sa.select(sa.func.max(Question.closed_at)).where(theirs, ahead, since_assignment)
    )


def _hurry_the_needed(db: Session, now: datetime) -> bool:
    soon = now + timedelta(hours=RoutingOptions.load(db).needed_soon_hours)
    needed = _due(db, OWED, Question.needed_by <= soon, Question.priority == Priority.NORMAL)
    for question in needed:
        question.priority = Priority.NEEDED_SOON
        needs_changed(db, question)
    return len(needed) == BATCH


def _escalate_overdue(db: Session, now: datetime) -> bool:
    late = OWED & (Question.due_at <= now)
    newly_late = _due(db, late, Question.escalated == sa.false())
    for question in newly_late:
        question.escalated = True
        record(db, question, EventKind.OVERDUE)
    if len(newly_late) == BATCH:
        return True
    count = db.scalar(sa.select(sa.func.count()).where(late, Question.escalated == sa.true()))
    if not count:
        clear_alert(db, "overdue")
    else:
        raise_alert(db, "overdue", "Questions past their deadline: {count}.", count=count)
    return False
