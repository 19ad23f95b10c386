"""A period's figures, and each mufti's load, for the overview."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import InstrumentedAttribute, Session

from router import clock
from router.accounts.models import User
from router.assignment.candidates import load_candidates
from router.assignment.models import Mufti
from router.assignment.policy import Candidate
from router.reports.models import DayFigures
from router.working_hours import WorkingHours

RECENT_DAYS = 30


def share(part: int, whole: int) -> float | None:
    # Yesterday's questions can be passed on today, so a day's part may exceed its whole.
    return min(1.0, part / whole) if whole else None


@dataclass(frozen=True)
class Period:
    # Oldest first; the days before the desk's first question are left out.
    days: Sequence[DayFigures]

    @property
    def received(self) -> int:
        return sum(day.received for day in self.days)

    @property
    def answered(self) -> int:
        return sum(day.answered for day in self.days)

    @property
    def deadlines_met(self) -> float | None:
        return share(sum(day.answered_on_time for day in self.days), self.answered)

    @property
    def transfer_rate(self) -> float | None:
        return share(sum(day.passed_on for day in self.days), sum(day.given for day in self.days))


@dataclass(frozen=True)
class MuftiLoad:
    name: str
    mufti: Candidate
    answered: int
    passed_on: int


def _first_of_last(db: Session, days: int) -> date:
    today = clock.now().astimezone(WorkingHours.load(db).time_zone).date()
    return today - timedelta(days=days - 1)


def last_days(db: Session, days: int) -> Period:
    recent = sa.select(DayFigures).where(DayFigures.day >= _first_of_last(db, days))
    return Period(db.scalars(recent.order_by(DayFigures.day)).all())


def recent_totals(db: Session, counts: InstrumentedAttribute[dict[str, int]]) -> Counter[str]:
    """One of the days' breakdowns, summed over the last `RECENT_DAYS`."""
    totals: Counter[str] = Counter()
    recent = sa.select(counts).where(DayFigures.day >= _first_of_last(db, RECENT_DAYS))
    for day in db.scalars(recent):
        totals.update(day)
    return totals


def mufti_names(db: Session) -> dict[int, str]:
    return dict(db.execute(sa.select(User.id, User.name).join(Mufti)).all())


def mufti_loads(db: Session) -> list[MuftiLoad]:
    """The active muftis, the fullest queue first, with their recent work."""
    names = mufti_names(db)
    answered = recent_totals(db, DayFigures.answered_by_mufti)
    passed_on = recent_totals(db, DayFigures.passed_on_by_mufti)
    loads = [
        MuftiLoad(names[mufti.id], mufti, answered[str(mufti.id)], passed_on[str(mufti.id)])
        for mufti in load_candidates(db, clock.now())
    ]
    return sorted(
        loads, key=lambda each: (-each.mufti.load / max(each.mufti.capacity, 1), each.name)
    )
