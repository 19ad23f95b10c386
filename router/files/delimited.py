"""Read CSV and TSV, and keep their cells from being taken for formulas."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from router.errors import InvalidInput
from router.files.grids import (
    HEADER_SEARCH_ROWS,
    GridLine,
    find_header,
    missing_columns,
    no_header,
    rows_under,
)
from router.files.limits import MAX_ROW_CHARACTERS
from router.files.rows import Column, Row

# The first occurs in no text: it wins the tie for a file of one column, whose commas are content.
_SEPARATORS = "\x1f,;\t|؛،"
# It closes a table that was copied from Markdown; the opening one is passed over like a title.
_FENCE = "```"
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. Reading takes it off again."""
    return "'" + text if _FORMULA.match(text) else text


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_delimited(lines: Iterator[str], file: str, columns: Sequence[Column]) -> Iterator[Row]:
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    headers = {mark: find_header(_parse(top, mark), columns) for mark in _SEPARATORS}
    separator, header = max(
        headers.items(),
        key=lambda found: (len(found[1].positions), len(found[1].cells)) if found[1] else (0, 0),
    )
    if header is None or missing_columns(header, columns):
        raise no_header(file, header, columns)
    grid = (line for line in _parse(chain(top, lines), separator) if line[1] != [_FENCE])
    yield from rows_under(header, grid, file, columns)


def _parse(lines: Iterable[str], separator: str) -> Iterator[GridLine]:
    # Strict, because otherwise one stray quote silently swallows the rows after it.
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        first = reader.line_num + 1
        try:
            yield first, [_unguard(cell) for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            yield first, _stray_quote(first, reader.line_num)


def _stray_quote(first: int, last: int) -> InvalidInput:
    if last == first:
        return InvalidInput('text follows a closing quote; write a quote inside a cell as ""')
    return InvalidInput(
        "a quote is not closed properly, so lines {first} to {last} were not read; "
        'write a quote inside a cell as ""',
        first=first,
        last=last,
    )
