"""Turn a grid of cells, from delimited text or a sheet, into rows under its header."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from router.errors import InvalidInput
from router.files.rows import Column, FileError, Row, match_headers

HEADER_SEARCH_ROWS = 50

# A line's number, and its cells or the reason that it has none.
GridLine = tuple[int, Sequence[object] | InvalidInput]


@dataclass(frozen=True)
class Header:
    line: int
    cells: Sequence[object]
    positions: dict[str, list[int]]


def find_header(lines: Iterable[GridLine], columns: Sequence[Column]) -> Header | None:
    """The line that names most columns, which passes over titles and notes above it."""
    candidates = (
        Header(number, cells, match_headers(map(str, cells), columns))
        for number, cells in lines
        if not isinstance(cells, InvalidInput)
    )
    best = max(candidates, key=lambda header: len(header.positions), default=None)
    return best if best and best.positions else None


def missing_columns(header: Header | None, columns: Sequence[Column]) -> list[Column]:
    required = [column for column in columns if column.required]
    if header is None:
        return required or list(columns)
    return [column for column in required if column.name not in header.positions]


def no_header(file: str, header: Header | None, columns: Sequence[Column]) -> FileError:
    wanted = "; ".join(
        " or ".join((column.name, *column.aliases)) for column in missing_columns(header, columns)
    )
    if header is None:
        return FileError(
            "{file} has no header row. Add one that names the columns: {wanted}.",
            file=file,
            wanted=wanted,
        )
    return FileError(
        "{file}, line {line}: the header lacks a column named {wanted}.",
        file=file,
        line=header.line,
        wanted=wanted,
    )


def rows_under(
    header: Header, lines: Iterable[GridLine], file: str, columns: Sequence[Column]
) -> Iterator[Row]:
    for name, found in header.positions.items():
        if len(found) > 1:
            raise FileError(
                "{file}, line {line}: the header names {name} twice.",
                file=file,
                line=header.line,
                name=name,
            )
    positions = [(name, found[0]) for name, found in header.positions.items()]
    required = frozenset(column.name for column in columns if column.required)
    width = len(header.cells)
    for number, cells in lines:
        if number <= header.line or cells == header.cells:
            continue
        if isinstance(cells, InvalidInput):
            yield Row(file, number, {}, fault=cells)
        elif len(cells) > width and not _blank(cells[width:]):
            fault = InvalidInput(
                "has {count} cells but the header has {width}; "
                "put quotes around text that contains the separator",
                count=len(cells),
                width=width,
            )
            yield Row(file, number, {}, fault=fault)
        elif not _blank(cells):
            values = {name: cells[at] if at < len(cells) else None for name, at in positions}
            yield Row(file, number, values, required)


def _blank(cells: Sequence[object]) -> bool:
    return all(isinstance(cell, str) and not cell.strip() for cell in cells)
