"""Deadlines count working hours."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pytest

from router.working_hours import WorkingHours


def local(day, hour, zone="Asia/Riyadh", month=1):
    return datetime(2027, month, day, hour, tzinfo=ZoneInfo(zone))


@pytest.mark.parametrize(
    ("start", "hours", "expected"),
    [
        (local(3, 9), 2, local(3, 11)),
        (local(3, 3), 8, local(3, 16)),
        (local(3, 20), 1, local(4, 9)),
        # From Thursday afternoon, over Friday and Saturday.
        (local(7, 15), 2, local(10, 9)),
    ],
)
def test_nights_and_weekends_do_not_count(start, hours, expected):
    assert WorkingHours().after(start, hours) == expected


def test_a_holiday_does_not_count():
    assert WorkingHours(holidays={date(2027, 1, 4)}).after(local(3, 15), 2) == local(5, 9)


def test_a_working_day_may_pass_midnight():
    assert WorkingHours(opens=time(21), closes=time(2)).after(local(4, 1), 2) == local(4, 22)


def test_the_hour_that_the_clocks_skip_does_not_count():
    hours = WorkingHours(time_zone="Europe/London", opens=time(0), closes=time(0))
    assert hours.after(local(28, 0, "Europe/London", 3), 3) == local(28, 4, "Europe/London", 3)


def test_working_hours_survive_saving(db):
    hours = WorkingHours(time_zone="Africa/Cairo", days={0, 1}, holidays={date(2027, 3, 10)})
    hours.save(db)
    db.commit()
    assert WorkingHours.load(db) == hours
