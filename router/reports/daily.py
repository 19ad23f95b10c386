"""The job that brings each day's figures up to date."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.answers.models import Answer, AnswerState
from router.database import lock
from router.desk import Desk
from router.questions.models import Event, Question
from router.questions.states import OUTCOMES, EventKind, Status
from router.reports.models import DayFigures
from router.reports.present import count_present
from router.working_hours import WorkingHours

DAYS_A_BATCH = 10
# A transaction that began before midnight has committed by this long after it.
SETTLING = timedelta(minutes=10)

_DAY = timedelta(days=1)
_WHOLE = Question.parent_id.is_(None)
_RELEASED = sa.exists().where(
    Answer.question_id == Question.id, Answer.state == AnswerState.RELEASED
)
_WAS_ANSWERED = sa.case(
    (Question.status == Status.ERASED, _RELEASED), else_=Question.status.in_(OUTCOMES)
)


def update_figures(desk: Desk) -> bool:
    """Count the days that are missing or not yet over, oldest first; True if more are left."""
    with desk.transaction() as db:
        now, hours = clock.now(), WorkingHours.load(db)
        today = now.astimezone(hours.time_zone).date()
        day, backlog = _resume_from(db, hours, today)
        counted: list[DayFigures] = []
        while day <= today and len(counted) < DAYS_A_BATCH:
            counted.append(_count_day(db, day, hours, backlog, now))
            day, backlog = day + _DAY, counted[-1].backlog
        present = count_present(db, now)
        # Everything is read first, because on SQLite this lock keeps out every other writer.
        lock(db, "figures")
        if counted:
            db.execute(sa.delete(DayFigures).where(DayFigures.day >= counted[0].day))
            db.add_all(counted)
        present.save(db)
    return day <= today


def _midnight(day: date, hours: WorkingHours) -> datetime:
    return hours.day_around(hours.aware(datetime.combine(day, time(12))))[0]


def _resume_from(db: Session, hours: WorkingHours, today: date) -> tuple[date, int]:
    """The first day to count, and the backlog that it began with."""
    earliest = db.scalar(sa.select(sa.func.min(Question.received_at)))
    first_day = earliest.astimezone(hours.time_zone).date() if earliest else today
    columns = sa.select(
        DayFigures.day, DayFigures.starts_at, DayFigures.counted_at, DayFigures.backlog
    )
    if not db.scalar(sa.select(columns.where(DayFigures.day <= first_day).exists())):
        return first_day, 0
    for row in db.execute(columns.order_by(DayFigures.day.desc()).limit(3)).all():
        if row.starts_at != _midnight(row.day, hours):
            # The time zone has changed, and with it the edges of every day.
            break
        if row.counted_at >= _midnight(row.day + _DAY, hours) + SETTLING:
            return row.day + _DAY, row.backlog
    return min(first_day, db.scalar(sa.select(sa.func.min(DayFigures.day))) or first_day), 0


def _count_day(
    db: Session, day: date, hours: WorkingHours, backlog: int, now: datetime
) -> DayFigures:
    starts, ends = _midnight(day, hours), _midnight(day + _DAY, hours)

    def that_day(moment: sa.SQLColumnExpression[datetime | None]) -> sa.ColumnElement[bool]:
        return (moment >= starts) & (moment < ends)

    by_topic = db.execute(
        sa.select(Question.topic, sa.func.count())
        .where(that_day(Question.received_at), _WHOLE)
        .group_by(Question.topic)
    ).all()
    received = sum(count for _, count in by_topic)

    closed = db.execute(
        sa.select(
            Question.received_at,
            Question.closed_at,
            Question.due_at,
            _WAS_ANSWERED.label("was_answered"),
        ).where(that_day(Question.closed_at), _WHOLE)
    ).all()
    answered = [question for question in closed if question.was_answered]
    answer_times = sorted((q.closed_at - q.received_at).total_seconds() for q in answered)

    assigned = sa.select(Event.question_id).where(
        that_day(Event.at), Event.kind == EventKind.ASSIGNED
    )
    first_assigned = sa.select(Question.received_at, Question.first_assigned_at).where(
        Question.id.in_(assigned), that_day(Question.first_assigned_at), _WHOLE
    )
    waits = sorted((at - since).total_seconds() for since, at in db.execute(first_assigned) if at)

    moves = db.execute(
        sa.select(Event.kind, Event.actor_id, sa.func.count())
        .where(
            that_day(Event.at),
            Event.kind.in_([EventKind.ASSIGNED, EventKind.TRANSFERRED, EventKind.HANDED_BACK]),
        )
        .group_by(Event.kind, Event.actor_id)
    ).all()
    passed_on: Counter[str] = Counter()
    for kind, actor_id, count in moves:
        if kind is not EventKind.ASSIGNED:
            passed_on[str(actor_id)] += count

    # A repeat takes another's answer, and a split question those of its parts.
    own_work = Question.first_assigned_at.is_not(None) & ~sa.exists().where(
        Event.question_id == Question.id, Event.kind == EventKind.SPLIT
    )
    by_mufti = db.execute(
        sa.select(Question.assignee_id, sa.func.count())
        .where(that_day(Question.closed_at), _WAS_ANSWERED, own_work)
        .group_by(Question.assignee_id)
    ).all()

    return DayFigures(
        day=day,
        starts_at=starts,
        counted_at=now,
        received=received,
        answered=len(answered),
        answered_on_time=sum(q.closed_at <= q.due_at for q in answered),
        backlog=backlog + received - len(closed),
        given=sum(count for kind, _, count in moves if kind is not EventKind.HANDED_BACK),
        passed_on=passed_on.total(),
        wait_median=_percentile(waits, 50),
        wait_slowest_tenth=_percentile(waits, 90),
        answer_median=_percentile(answer_times, 50),
        answer_slowest_tenth=_percentile(answer_times, 90),
        received_by_topic={topic: count for topic, count in by_topic if topic},
        answered_by_mufti={str(mufti): count for mufti, count in by_mufti if mufti},
        passed_on_by_mufti=dict(passed_on),
    )


def _percentile(ascending: Sequence[float], percent: int) -> float | None:
    """By nearest rank, so it is a time that someone really waited."""
    return ascending[(len(ascending) * percent - 1) // 100] if ascending else None
