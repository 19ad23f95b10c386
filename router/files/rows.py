"""A file's columns, and its rows with their typed values."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import lru_cache

from router.errors import InvalidInput

_LETTER_VARIANTS = str.maketrans("ةى", "هي", "ـ")
_LIST_SEPARATOR = re.compile(r"[;,|\n؛،]")
# Excel's escape for a carriage return, which many exporters leave in the text.
_LINE_END = re.compile(r"(?:_x000[dD]_|\r)+\n?")
_WHOLE_NUMBER = re.compile(r"([+-]?\d{1,18})(?:\.0{1,2})?")
_YES = {"yes", "y", "true", "t", "1", "نعم", "صح", "صحيح"}
_NO = {"no", "n", "false", "f", "0", "لا", "خطا"}


class FileError(InvalidInput):
    """The file cannot be read any further."""


class RowError(InvalidInput):
    """One row is wrong; the rows after it can still be read."""

    def __init__(self, row: "Row", column: str | None, cause: InvalidInput) -> None:
        place = "{file}, line {line}" if column is None else "{file}, line {line}, column {column}"
        super().__init__(
            place + ": {cause}", file=row.file, line=row.line, column=column, cause=cause
        )
        self.line = row.line
        self.column = column
        # An error of its own, so that a page can translate it and show it beside the line.
        self.cause = cause


@dataclass(frozen=True)
class Column:
    """A column to read. Headers match whatever their case, spacing, diacritics and hamzas.

    Where a file has several of these headers, the name wins, then the earliest alias.
    """

    name: str
    aliases: Sequence[str] = ()
    required: bool = False


@lru_cache(maxsize=4096)
def spelling_key(word: str) -> str:
    """Reduce a header or keyword to what its spellings have in common."""
    letters = unicodedata.normalize("NFKD", word).casefold().translate(_LETTER_VARIANTS)
    return "".join(filter(str.isalnum, letters))


def match_headers(headers: Iterable[str], columns: Sequence[Column]) -> dict[str, list[int]]:
    """For each column that is present, the positions of its best header."""
    positions: dict[str, list[int]] = {}
    for position, header in enumerate(headers):
        if len(header) <= 200:  # Longer cells are content, and would only fill the cache.
            positions.setdefault(spelling_key(header), []).append(position)
    matched = {}
    for column in columns:
        for key in map(spelling_key, (column.name, *column.aliases)):
            if key in positions:
                matched[column.name] = positions[key]
                break
    return matched


@dataclass(frozen=True, slots=True)
class Row:
    """One record. Each accessor takes a column's name and raises `RowError` for a bad value.

    A row that could not be parsed at all has a `fault`, which every accessor raises, so one
    `except RowError` around the accessors lets a caller report it and go on.
    """

    file: str
    line: int
    cells: Mapping[str, object]
    required: frozenset[str] = frozenset()
    fault: InvalidInput | None = None

    def error(self, column: str | None, template: str, /, **values: object) -> RowError:
        """An error at this row, for the caller's own checks."""
        return RowError(self, column, InvalidInput(template, **values))

    def has(self, column: str) -> bool:
        """Whether the file has this column, even if this row leaves it blank."""
        return column in self.cells

    def value(self, column: str) -> object:
        """The cell as the file holds it; None when blank."""
        if self.fault:
            raise RowError(self, None, self.fault)
        value = self.cells.get(column)
        if value is None or (isinstance(value, str) and (not value or value.isspace())):
            return None
        if isinstance(value, InvalidInput):
            raise RowError(self, column, value)
        return value

    def text(self, column: str) -> str:
        """The text, trimmed and with plain line ends; "" when an optional column is blank."""
        text = self.as_text(column, self.value(column))
        if not text and column in self.required:
            raise self._lacks(column)
        return text

    def identifier(self, column: str) -> str | int | None:
        """An id as it went in: the number 7 stays a number, and "007" stays text."""
        value = self.value(column)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if isinstance(value, int) and not isinstance(value, bool):
            return value
        return self.text(column) or None

    def list(self, column: str) -> list[str]:
        """A JSON list, or text divided by semicolons, commas, bars or line ends."""
        value = self.value(column)
        if isinstance(value, list):
            items = [self.as_text(column, item) for item in value]
        else:
            # The brackets and quotes are what pandas leaves of a list in a CSV cell.
            parts = _LIST_SEPARATOR.split(self.as_text(column, value))
            items = [part.strip().strip("[]'\"").strip() for part in parts]
        items = [item for item in items if item]
        if not items and column in self.required:
            raise self._lacks(column)
        return items

    def yes_no(self, column: str) -> bool | None:
        text = self.text(column)
        if not text:
            return None
        word = spelling_key(text[:20]) if text[0].isalnum() else text
        if word not in _YES | _NO:
            raise self.error(column, "{text} is neither yes nor no", text=repr(text[:40]))
        return word in _YES

    def integer(self, column: str) -> int | None:
        text = self.text(column)
        if not text:
            return None
        # "5,000" and "5.000" are five thousand in one country and five in another.
        number = _WHOLE_NUMBER.fullmatch(text)
        if number is None:
            raise self.error(
                column, "{text} is not a whole number in plain digits", text=repr(text[:40])
            )
        return int(number[1])

    def as_text(self, column: str, value: object) -> str:
        """A cell, or an item of a list in it, as text that a database can store."""
        if value is None:
            return ""
        if isinstance(value, list | dict):
            raise self.error(column, "holds a list or an object where text is expected")
        if not isinstance(value, str):
            return _spell(value)
        if "\0" in value:
            raise self.error(column, "contains a NUL character")
        try:
            value.encode("utf-16-le")
        except UnicodeEncodeError:
            raise self.error(column, "contains half of a character (a lone surrogate)") from None
        if "\r" in value or "_x000" in value:
            value = _LINE_END.sub("\n", value)
        return value.strip()

    def _lacks(self, column: str) -> RowError:
        if self.has(column):
            return self.error(column, "is empty")
        return self.error(column, "is missing")


def _spell(value: object) -> str:
    """Write a spreadsheet's number or date as its author typed it."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value)
