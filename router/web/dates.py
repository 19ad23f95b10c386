"""Dates as the dashboard shows them: Hijri and Gregorian, in the desk's time zone."""

from datetime import date, datetime, time, timedelta

from babel.dates import format_date, format_time, format_timedelta
from hijridate import Gregorian
from markupsafe import Markup

from router import clock
from router.web.context import current_db
from router.web.language import _, current_locale
from router.working_hours import WorkingHours


def local(moment: datetime) -> datetime:
    return moment.astimezone(WorkingHours.load(current_db()).time_zone)


def midnight(start_of: date) -> datetime:
    return WorkingHours.load(current_db()).aware(datetime.combine(start_of, time()))


def hijri(moment: date) -> str:
    """By the Umm al-Qura calendar; empty beyond the years that its tables cover."""
    try:
        day = Gregorian.fromdate(_day(moment)).to_hijri()
    except OverflowError:
        return ""
    if current_locale() == "ar":
        return f"{day.day} {day.month_name('ar')} {day.year}هـ"
    return f"{day.day} {day.month_name('en')} {day.year} AH"


def gregorian(moment: date) -> str:
    pattern = "d MMMM y'م'" if current_locale() == "ar" else "d MMM y"
    return format_date(_day(moment), pattern, locale=current_locale())


def clock_time(moment: datetime) -> str:
    pattern = "h:mm a" if current_locale() == "ar" else "HH:mm"
    return format_time(local(moment).time(), pattern, locale=current_locale())


def both_dates(moment: date | None) -> Markup:
    return _time(moment, hijri(moment), gregorian(moment)) if moment else Markup("—")


def dates_and_time(moment: datetime | None) -> Markup:
    if moment is None:
        return Markup("—")
    return _time(moment, hijri(moment), gregorian(moment), clock_time(moment))


def relative(moment: datetime | None) -> Markup:
    """How long ago or how soon, with the dates as its tooltip."""
    if moment is None:
        return Markup("—")
    gap = moment - clock.now()
    words = format_timedelta(gap, threshold=1, add_direction=True, locale=current_locale())
    if abs(gap) < timedelta(minutes=1):
        words = _("a moment ago") if gap <= timedelta() else _("in a moment")
    dates = " · ".join(filter(None, (hijri(moment), gregorian(moment), clock_time(moment))))
    return Markup('<time datetime="{}" title="{}">{}</time>').format(
        moment.isoformat(timespec="seconds"), dates, words
    )


def _day(moment: date) -> date:
    return local(moment).date() if isinstance(moment, datetime) else moment


def _time(moment: date, *parts: str) -> Markup:
    stamp = moment.isoformat(timespec="seconds") if isinstance(moment, datetime) else moment
    spans = Markup(" · ").join(Markup("<span>{}</span>").format(part) for part in parts if part)
    return Markup('<time datetime="{}">{}</time>').format(stamp, spans)
