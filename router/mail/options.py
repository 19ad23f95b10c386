"""When the desk may write to its people, as admins set it."""

from datetime import datetime, time

from pydantic import Field

from router.options import Options
from router.working_hours import WorkingHours


class MailOptions(Options):
    stored_as = "mail"

    # In the desk's time zone. Equal times mean that no hour is quiet.
    quiet_from: time = time(21)
    quiet_until: time = time(7)
    send_digests: bool = True
    digests_on_days_off: bool = False
    # The least time between one person's digests.
    digest_every_hours: float = Field(4, ge=0.25, le=168)
    # A digest calls a question due when its deadline is this near.
    due_within_hours: float = Field(24, ge=0, le=720)

    def is_quiet(self, moment: datetime, hours: WorkingHours) -> bool:
        local = moment.astimezone(hours.time_zone).time()
        # A form may send a time with an offset, which cannot be compared with one that has none.
        start, end = (edge.replace(tzinfo=None) for edge in (self.quiet_from, self.quiet_until))
        return start <= local < end if start <= end else not end <= local < start

    def is_digest_time(self, moment: datetime, hours: WorkingHours) -> bool:
        is_working_day = hours.works_on(moment.astimezone(hours.time_zone).date())
        return (
            self.send_digests
            and (is_working_day or self.digests_on_days_off)
            and not self.is_quiet(moment, hours)
        )
