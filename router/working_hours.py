"""The desk's working week, in which deadlines are counted."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from router.options import Options

_DAY = timedelta(days=1)


class WorkingHours(Options):
    stored_as = "working_hours"

    time_zone: ZoneInfo = ZoneInfo("Asia/Riyadh")
    # Monday is 0, so this is Sunday to Thursday.
    days: frozenset[Annotated[int, Field(ge=0, le=6)]] = Field(
        frozenset({6, 0, 1, 2, 3}), min_length=1
    )
    opens: time = time(8)
    # At or before `opens`, it falls on the next day: Ramadan hours often pass midnight.
    closes: time = time(16)
    holidays: frozenset[date] = frozenset()

    @model_validator(mode="after")
    def _long_enough(self) -> Self:
        opens, closes = self.shift(date(2001, 1, 1))
        if closes - opens < timedelta(hours=1):
            raise ValueError("a working day must last at least an hour")
        return self

    def after(self, start: datetime, hours: float) -> datetime:
        """The moment when this many working hours have passed."""
        left = timedelta(hours=hours)
        day = start.astimezone(self.time_zone).date() - _DAY
        while True:
            if self.works_on(day):
                opens, closes = self.shift(day)
                begins = max(opens, start.astimezone(UTC))
                if begins + left <= closes:
                    return begins + left
                left -= max(closes - begins, timedelta())
            day += _DAY

    def day_around(self, moment: datetime) -> tuple[datetime, datetime]:
        """The local midnights before and after a moment."""
        day = moment.astimezone(self.time_zone).date()
        return self._at(day, time()), self._at(day + _DAY, time())

    def aware(self, moment: datetime) -> datetime:
        """A time given with no zone is the desk's own."""
        return moment if moment.tzinfo else moment.replace(tzinfo=self.time_zone)

    def works_on(self, day: date) -> bool:
        return day.weekday() in self.days and day not in self.holidays

    def shift(self, day: date) -> tuple[datetime, datetime]:
        """When the desk opens on a working day, and when it closes."""
        closing_day = day if self.closes > self.opens else day + _DAY
        return self._at(day, self.opens), self._at(closing_day, self.closes)

    def _at(self, day: date, clock_time: time) -> datetime:
        # In UTC, because arithmetic within one zone ignores a change of the clocks.
        return datetime.combine(day, clock_time, self.time_zone).astimezone(UTC)
