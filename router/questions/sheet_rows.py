"""Reads a site's spreadsheet of questions, row by row."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import IO, NamedTuple, TypeVar

from classifier.text import normalise
from router import wording
from router.errors import InvalidInput
from router.files.limits import MEBIBYTE
from router.files.reader import Column, FileError, Row, RowError, read_rows
from router.questions.submission import Submission

MAX_SHEET_BYTES = 10 * MEBIBYTE
MAX_SHEET_ROWS = 5000

COLUMNS = (
    Column("question", ("text", "question text", "السؤال", "نص السؤال", "سؤال"), required=True),
    Column("external_id", ("your id", "id", "معرف السؤال", "رقم السؤال", "المعرف", "الرقم")),
    Column("asker_id", ("معرف السائل", "رقم السائل")),
    Column("language", ("lang", "اللغة")),
    Column("country", ("البلد", "الدولة")),
    Column("madhhab", ("madhab", "school", "المذهب")),
    Column("woman_scholar", ("female scholar", "woman", "تجيب عالمة", "عالمة", "مفتية")),
    Column("needed_by", ("deadline", "مطلوب قبل", "الموعد")),
    Column("may_publish", ("consent", "publish", "الإذن بالنشر", "الموافقة على النشر", "النشر")),
)

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})")

_T = TypeVar("_T")


class Place(NamedTuple):
    # The file, and in a workbook of several sheets the sheet too.
    file: str
    line: int


class Entry(NamedTuple):
    place: Place
    submission: Submission


class Fault(NamedTuple):
    place: Place
    column: str | None
    cause: InvalidInput


@dataclass
class Sheet:
    entries: list[Entry] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    # Those that were recognised, so that a misspelt header does not pass unseen.
    columns: set[str] = field(default_factory=set)


def read_sheet(source: IO[bytes], name: str, encoding: str = "utf-8") -> Sheet:
    sheet = Sheet()
    rows = read_rows(
        source, name=name, columns=COLUMNS, encoding=encoding, max_bytes=MAX_SHEET_BYTES
    )
    for count, row in enumerate(rows, 1):
        if count > MAX_SHEET_ROWS:
            raise FileError(
                "{file} has more than {limit:,} rows. Split it into smaller files.",
                file=name,
                limit=MAX_SHEET_ROWS,
            )
        place = Place(row.file, row.line)
        sheet.columns.update(row.cells)
        try:
            sheet.entries.append(Entry(place, _submission(row)))
        except RowError as error:
            sheet.faults.append(Fault(place, error.column, error.cause))
    if not sheet.entries and not sheet.faults:
        raise FileError("{file} has no questions under its header.", file=name)
    return sheet


def _submission(row: Row) -> Submission:
    def cell(column: str, check: Callable[[str], _T]) -> _T | None:
        text = row.text(column)
        try:
            return check(text) if text else None
        except InvalidInput as cause:
            raise RowError(row, column, cause) from None

    return Submission(
        text=cell("question", _with_words) or "",
        external_id=cell("external_id", label),
        asker_id=cell("asker_id", label),
        language=cell("language", wording.language),
        country=cell("country", label),
        madhhab=cell("madhhab", wording.madhhab),
        woman_scholar=bool(row.yes_no("woman_scholar")),
        needed_by=cell("needed_by", _moment),
        may_publish=bool(row.yes_no("may_publish")),
    )


def question_text(text: str) -> str:
    return wording.written(text, wording.MAX_QUESTION_LENGTH)


def _with_words(text: str) -> str:
    """A rule of dashes or a row of totals is no question."""
    if not any(map(str.isalpha, text)):
        raise InvalidInput("The question has no words in it.")
    return question_text(text)


def label(text: str) -> str:
    return wording.storable(text, wording.MAX_NAME_LENGTH)


def end_of(day: date) -> datetime:
    """An answer that is needed by a day may still come on that day."""
    return datetime.combine(day, time(23, 59))


def _moment(text: str) -> datetime:
    day, _, hour = normalise(text[:60]).upper().replace("T", " ").partition(" ")
    days = _readings(day)
    if len(days) > 1:
        raise InvalidInput(
            "{text} could be day-month or month-day. Write it as year-month-day.", text=text[:60]
        )
    if days and 1970 <= days[0].year < 2200:
        with suppress(ValueError):
            clock_time = time.fromisoformat(re.sub(r"^(?=\d:)", "0", hour) or "00:00")
            # Spreadsheets write midnight for a date that was given no time.
            return (
                end_of(days[0]) if clock_time == time() else datetime.combine(days[0], clock_time)
            )
    raise InvalidInput(
        "{text} is not a Gregorian date written as year-month-day, such as 2027-03-09.",
        text=text[:60],
    )


def _readings(day: str) -> list[date]:
    """Every real date that the figures could mean."""
    orders = []
    if found := _YEAR_FIRST.fullmatch(day):
        orders = [found.group(1, 2, 3)]
    elif found := _YEAR_LAST.fullmatch(day):
        orders = [found.group(3, 2, 1), found.group(3, 1, 2)]
    days = set()
    for order in orders:
        with suppress(ValueError):
            days.add(date(*map(int, order)))
    return list(days)
