"""Read the sheets of an xlsx workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from router.errors import InvalidInput
from router.files.grids import (
    HEADER_SEARCH_ROWS,
    GridLine,
    find_header,
    missing_columns,
    no_header,
    rows_under,
)
from router.files.limits import MAX_SHEET_CELLS, MEBIBYTE
from router.files.rows import Column, FileError, Row

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d{1,9})["'][^<>]*(?<!/)>""")


def read_workbook(
    content: bytes, file: str, columns: Sequence[Column], max_bytes: int
) -> Iterator[Row]:
    """Read every visible sheet that has the required columns."""
    try:
        _check_size(content, file, max_bytes)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        nearest, any_read = None, False
        for name in names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
            header = find_header(islice(_lines(sheet), HEADER_SEARCH_ROWS), columns)
            if header is None or missing_columns(header, columns):
                nearest = nearest or header
                continue
            any_read = True
            place = file if len(names) == 1 else f"{file}, sheet {name}"
            yield from rows_under(header, _lines(sheet), place, columns)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise FileError(
            "{file} is not a readable xlsx workbook ({why}).", file=file, why=str(error)
        ) from None
    if not any_read:
        raise no_header(file, nearest, columns)


def _lines(sheet: CalamineSheet) -> Iterator[GridLine]:
    if sheet.start is None:
        return
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    # A heading merged down several rows belongs to each, but only the first holds it.
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        merged.setdefault(top + 1, []).append((left - sheet.start[1], bottom + 1))
    carried: dict[int, tuple[object, int]] = {}
    for number, row in enumerate(rows, 1):
        cells: list[object] = [
            InvalidInput("holds the spreadsheet error {code}", code=cell.value)
            if isinstance(cell, CellError)
            else cell
            for cell in row
        ]
        carried = {at: held for at, held in carried.items() if held[1] >= number}
        if any(cell != "" for cell in cells):
            for at, (value, _) in carried.items():
                cells[at] = value
        for at, last in merged.get(number, ()):
            if 0 <= at < len(cells):
                carried[at] = cells[at], last
        yield number, cells


def _check_size(content: bytes, file: str, max_bytes: int) -> None:
    """Refuse before loading: calamine allocates a sheet's whole rectangle, however sparse."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise FileError(
                "{file} is a zip archive but not an xlsx workbook. Save it as xlsx.", file=file
            )
        if sum(member.file_size for member in archive.infolist()) > max_bytes:
            raise FileError(
                "{file} unpacks to more than {limit:,g} MiB. Split it, or save it as CSV.",
                file=file,
                limit=max_bytes / MEBIBYTE,
            )
        for member in archive.infolist():
            letters, height, tail = set(), 0, b""
            with archive.open(member) as part:
                while chunk := part.read(MEBIBYTE):
                    for column, row in _FILLED_CELL.findall(tail + chunk):
                        letters.add(column)
                        height = max(height, int(row))
                    tail = chunk[-500:]
            if height * max(map(_column_number, letters), default=0) > MAX_SHEET_CELLS:
                raise FileError(
                    "{file} has a sheet that spans more than {limit:,} cells. "
                    "Delete any stray cell far from the table, or save it as CSV.",
                    file=file,
                    limit=MAX_SHEET_CELLS,
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))
