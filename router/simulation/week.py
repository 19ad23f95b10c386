"""The simulated calendar: converts between seconds on the wall and seconds of work."""

from bisect import bisect_left, bisect_right
from datetime import date, datetime, time, timedelta
from itertools import accumulate

from router.working_hours import WorkingHours

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY
ROUND_THE_CLOCK = WorkingHours(days=frozenset(range(7)), opens=time(), closes=time())

# Any Sunday would do. A fixed one makes a seed give the same result on any day.
_FIRST_DAY = date(2023, 1, 1)


class Week:
    """The desk's ordinary week, repeated without holidays. Time 0 is an opening time."""

    def __init__(self, hours: WorkingHours) -> None:
        days = [_FIRST_DAY + timedelta(days=number) for number in range(7)]
        shifts = [hours.shift(day) for day in days if day.weekday() in hours.days]
        self._start = shifts[0][0]
        self._opens = [(opens - self._start).total_seconds() for opens, _ in shifts]
        self._lengths = [(closes - opens).total_seconds() for opens, closes in shifts]
        *self._worked_before, self.working_seconds = accumulate(self._lengths, initial=0.0)

    def moment(self, wall: float) -> datetime:
        return self._start + timedelta(seconds=wall)

    def worked(self, wall: float) -> float:
        """The working seconds that have passed by this time."""
        weeks, rest = divmod(wall, WEEK)
        shift = bisect_right(self._opens, rest) - 1
        today = min(rest - self._opens[shift], self._lengths[shift])
        return weeks * self.working_seconds + self._worked_before[shift] + today

    def after(self, wall: float, seconds: float) -> float:
        """The time when this many more working seconds have passed."""
        weeks, rest = divmod(self.worked(wall) + seconds, self.working_seconds)
        shift = max(bisect_left(self._worked_before, rest) - 1, 0)
        return weeks * WEEK + self._opens[shift] + rest - self._worked_before[shift]
