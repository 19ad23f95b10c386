"""Read a date as fatwa sites print it, Hijri or Gregorian, and give the Gregorian day."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone

from hijridate import Hijri

_GREGORIAN_MONTHS = (
    "يناير|كانون الثاني|january",
    "فبراير|شباط|february",
    "مارس|اذار|march",
    "ابريل|نيسان|april",
    "مايو|ايار|may",
    "يونيو|يونيه|حزيران|june",
    "يوليو|يوليه|تموز|july",
    "اغسطس|اب|august",
    "سبتمبر|ايلول|september",
    "اكتوبر|تشرين الاول|october",
    "نوفمبر|تشرين الثاني|november",
    "ديسمبر|كانون الاول|december",
)
_HIJRI_MONTHS = (
    "محرم|المحرم",
    "صفر",
    "ربيع الاول|ربيع اول",
    "ربيع الاخر|ربيع الثاني|ربيع ثاني",
    "جمادي الاولي|جمادي الاول",
    "جمادي الاخره|جمادي الاخر|جمادي الثانيه|جمادي الثاني",
    "رجب",
    "شعبان",
    "رمضان",
    "شوال",
    "ذو القعده|ذي القعده",
    "ذو الحجه|ذي الحجه",
)
_MONTHS = {
    name: number
    for calendar in (_GREGORIAN_MONTHS, _HIJRI_MONTHS)
    for number, names in enumerate(calendar, start=1)
    for name in names.split("|")
}
_SPELLING = str.maketrans("أإآةى", "اااهي", "ـ\u200e\u200f")
_MONTH = "|".join(_MONTHS)
_GAP = r"[\s/.,،-]+"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)")
    for form in (
        r"(?P<year>\d{4}) ?[/-] ?(?P<month>\d\d?) ?[/-] ?(?P<day>\d\d?)",
        r"(?P<day>\d\d?) ?[/.-] ?(?P<month>\d\d?) ?[/.-] ?(?P<year>\d{4})",
        rf"(?P<day>\d\d?){_GAP}(?:من )?(?P<month>{_MONTH}){_GAP}(?P<year>\d{{4}})",
        rf"\b(?P<month>{_MONTH}) (?P<day>\d\d?){_GAP}(?P<year>\d{{4}})",
    )
]
_FIRST_GREGORIAN_YEAR = 1800
_MECCA = timezone(timedelta(hours=3))


def read_date(text: str) -> date | None:
    """The date in `text`. Numbers are read day first, as all of these sites write them.

    Where both calendars are printed the Gregorian wins, because converting a sighted Hijri
    date by the Umm al-Qura tables can be a day out.
    """
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip())
        if "-" in text and moment.year >= _FIRST_GREGORIAN_YEAR:
            # Sites store local midnight as UTC, which falls on the day before.
            in_utc = moment.utcoffset() == timedelta(0)
            return (moment.astimezone(_MECCA) if in_utc else moment).date()
    for year, month, day in sorted(_candidates(text), key=lambda c: c[0] < _FIRST_GREGORIAN_YEAR):
        with suppress(ValueError, OverflowError):
            if year >= _FIRST_GREGORIAN_YEAR:
                return date(year, month, day)
            # Counted from the 1st: a sighted month can have a 30th that the tables lack.
            if 1 <= day <= 30:
                first = Hijri(year, month, 1).to_gregorian()
                return date(first.year, first.month, first.day) + timedelta(days=day - 1)
    return None


def _candidates(text: str) -> Iterator[tuple[int, int, int]]:
    plain = " ".join(text.lower().translate(_SPELLING).split())
    for form in _FORMS:
        for found in form.finditer(plain):
            month = _MONTHS.get(found["month"]) or int(found["month"])
            yield int(found["year"]), month, int(found["day"])
