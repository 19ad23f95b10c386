"""Read JSON Lines, and JSON documents one record at a time."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from router.errors import InvalidInput
from router.files.limits import MAX_JSON_OBJECT_CHARACTERS
from router.files.rows import Column, FileError, Row, match_headers

_CHUNK = 1 << 18
_CONTENT = re.compile(r"[^\s\ufeff]")
# pandas writes NaN for an empty cell; line breaks typed inside a string are harmless.
_DECODER = json.JSONDecoder(
    parse_constant={"Infinity": "inf", "-Infinity": "-inf"}.get, strict=False
)


def read_json_lines(lines: Iterable[str], file: str, columns: Sequence[Column]) -> Iterator[Row]:
    to_row = _row_maker(file, columns)
    for number, line in enumerate(lines, 1):
        # Files joined with `cat` have a byte order mark in the middle.
        if line := line.lstrip("\ufeff").strip():
            try:
                record = _DECODER.decode(line)
            except (ValueError, RecursionError) as error:
                yield Row(file, number, {}, fault=_not_json(error))
            else:
                yield to_row(number, record)


def read_json(read: Callable[[int], str], file: str, columns: Sequence[Column]) -> Iterator[Row]:
    """Read a list of objects, objects one after another, or one object around such a list."""
    to_row = _row_maker(file, columns)
    document = _Document(read, file)
    while opening := document.peek():
        if opening == "[":
            for line, record in document.items():
                yield to_row(line, record)
            continue
        line, record = document.line, document.value()
        wrapped = _wrapped_records(record, columns)
        if wrapped is None:
            yield to_row(line, record)
        else:
            to_item = _row_maker(f"{file} (counting each record as a line)", columns)
            yield from (to_item(number, item) for number, item in enumerate(wrapped, 1))


def _wrapped_records(record: object, columns: Sequence[Column]) -> list[object] | None:
    if not isinstance(record, dict):
        return None
    scalars = (key for key, value in record.items() if not isinstance(value, list))
    if match_headers(scalars, [column for column in columns if column.required] or columns):
        return None
    lists = [
        value
        for value in record.values()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    ]
    return lists[0] if len(lists) == 1 else None


def _row_maker(file: str, columns: Sequence[Column]) -> Callable[[int, object], Row]:
    required = frozenset(column.name for column in columns if column.required)

    @lru_cache(maxsize=64)
    def keys_of_columns(keys: tuple[str, ...]) -> dict[str, str]:
        return {name: keys[found[0]] for name, found in match_headers(keys, columns).items()}

    def to_row(line: int, record: object) -> Row:
        if not isinstance(record, dict):
            return Row(file, line, {}, fault=InvalidInput("is not a JSON object with named fields"))
        cells = {name: record[key] for name, key in keys_of_columns(tuple(record)).items()}
        return Row(file, line, cells, required)

    return to_row


def _not_json(error: Exception) -> InvalidInput:
    if isinstance(error, json.JSONDecodeError):
        return InvalidInput("is not valid JSON ({why})", why=error.msg.removesuffix(" at").lower())
    return InvalidInput("is nested too deeply, or holds an enormous number")


class _Document:
    """A cursor over JSON text that holds little more than the current value in memory."""

    def __init__(self, read: Callable[[int], str], file: str) -> None:
        self._read = read
        self._file = file
        self._text = ""
        self._at = 0
        self.line = 1

    def peek(self) -> str:
        """Move to the next character that is not a space, and return it; "" at the end."""
        while (found := _CONTENT.search(self._text, self._at)) is None:
            self._move(len(self._text))
            if not self._extend():
                return ""
        self._move(found.start())
        return found[0]

    def value(self) -> object:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut_short = error.pos > len(self._text) - 16 or "Unterminated" in error.msg
                if cut_short and self._extend():
                    continue
                self._move(error.pos)
                raise self._error(_not_json(error)) from None
            except (ValueError, RecursionError) as error:
                raise self._error(_not_json(error)) from None
            self._move(end)
            return value

    def items(self) -> Iterator[tuple[int, object]]:
        self._move(self._at + 1)
        while self.peek() != "]":
            yield self.line, self.value()
            following = self.peek()
            if following == ",":
                self._move(self._at + 1)
            elif following != "]":
                raise self._error(InvalidInput("a comma or the JSON list's closing ] is missing"))
        self._move(self._at + 1)

    def _move(self, position: int) -> None:
        self.line += self._text.count("\n", self._at, position)
        self._at = position

    def _extend(self) -> bool:
        held = len(self._text) - self._at
        if held > MAX_JSON_OBJECT_CHARACTERS:
            raise self._error(
                InvalidInput(
                    "one JSON value is longer than {limit:,} characters; "
                    "save the records as a plain list or as JSON Lines",
                    limit=MAX_JSON_OBJECT_CHARACTERS,
                )
            )
        # Doubling keeps the repeated parsing of one long value linear.
        more = self._read(max(_CHUNK, held))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _error(self, cause: InvalidInput) -> FileError:
        return FileError(
            "{file}, line {line}: {cause}", file=self._file, line=self.line, cause=cause
        )
