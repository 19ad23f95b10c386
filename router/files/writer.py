"""Write exports that open correctly in Excel and read back unchanged."""

import csv
import gzip
import io
import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from datetime import date, datetime
from enum import StrEnum
from functools import partial
from itertools import chain
from pathlib import Path

from router.files.delimited import guard_formula
from router.files.rows import FileError

# A list stays a list in JSON; in a table its items are joined by semicolons.
Cell = str | int | float | bool | date | Sequence[str] | Sequence[Sequence[str]] | None

_CHUNK = 1 << 16
_EXCEL_CELL_CHARACTERS = 32_767
_EXCEL_ROWS = 1_048_576


class Format(StrEnum):
    CSV = "csv"
    TSV = "tsv"
    XLSX = "xlsx"
    JSON = "json"
    JSON_LINES = "jsonl"

    @classmethod
    def of(cls, path: Path) -> "Format":
        try:
            return cls(path.name.lower().removesuffix(".gz").rpartition(".")[2])
        except ValueError:
            endings = ", ".join(f".{member}" for member in cls)
            raise FileError(
                "{file} must end in one of {endings}, with or without .gz.",
                file=path,
                endings=endings,
            ) from None

    @property
    def media_type(self) -> str:
        return {
            Format.CSV: "text/csv; charset=utf-8",
            Format.TSV: "text/tab-separated-values; charset=utf-8",
            Format.XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Format.JSON: "application/json",
            Format.JSON_LINES: "application/jsonl",
        }[self]


def stream_rows(
    format: Format,
    header: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    *,
    right_to_left: bool = False,
) -> Iterator[bytes]:
    """The bytes of an export, piece by piece, for a download or a file."""
    if format is Format.XLSX:
        return _workbook(header, rows, right_to_left)
    if format in (Format.JSON, Format.JSON_LINES):
        return _json(header, rows, as_list=format is Format.JSON)
    return _delimited(header, rows, "," if format is Format.CSV else "\t")


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write the format that the name ends in. A failure leaves an earlier file as it was."""
    pieces = stream_rows(Format.of(path), header, rows)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".export-") as folder:
            draft = Path(folder, path.name)
            with ExitStack() as stack:
                output: io.BufferedIOBase = stack.enter_context(draft.open("wb"))
                if path.suffix.lower() == ".gz":
                    output = stack.enter_context(gzip.open(output, "wb", compresslevel=3))
                output.writelines(pieces)
            draft.replace(path)
    except OSError as error:
        raise FileError("{file} cannot be written: {why}.", file=path, why=error.strerror) from None


def _json(header: Sequence[str], rows: Iterable[Sequence[Cell]], as_list: bool) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False, default=lambda day: day.isoformat()).encode
    records = (encode(dict(zip(header, row, strict=True))).encode() for row in rows)
    if not as_list:
        yield from (record + b"\n" for record in records)
        return
    yield b"["
    for number, record in enumerate(records):
        yield (b",\n" if number else b"\n") + record
    yield b"\n]\n"


def _delimited(
    header: Sequence[str], rows: Iterable[Sequence[Cell]], separator: str
) -> Iterator[bytes]:
    buffer = io.StringIO()
    # Without a byte order mark Excel reads Arabic as Latin letters. Quoting all text keeps a cell
    # whole where Excel splits on semicolons, so that no formula can start in the middle of one.
    buffer.write("\ufeff")
    writer = csv.writer(buffer, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    for row in chain([header], rows):
        cells = map(_flatten, row)
        writer.writerow(guard_formula(cell) if isinstance(cell, str) else cell for cell in cells)
        if buffer.tell() > _CHUNK:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def _workbook(
    header: Sequence[str], rows: Iterable[Sequence[Cell]], right_to_left: bool
) -> Iterator[bytes]:
    import xlsxwriter

    # The folder also takes xlsxwriter's working files, so no private text outlives a failure.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.xlsx")
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(path, options) as workbook:
            sheet = workbook.add_worksheet()
            if right_to_left:
                sheet.right_to_left()
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(header) - 1, 24)
            sheet.set_row(0, None, workbook.add_format({"bold": True}))
            for number, row in enumerate(chain([header], rows)):
                if number == _EXCEL_ROWS:
                    raise FileError("There are more rows than Excel holds. Export CSV instead.")
                for position, cell in enumerate(map(_flatten, row)):
                    if not isinstance(cell, str):
                        sheet.write_number(number, position, cell)
                    elif len(cell) > _EXCEL_CELL_CHARACTERS:
                        raise FileError(
                            "Row {row}, column {column} is longer than the {limit:,} characters "
                            "that an Excel cell holds. Export CSV or JSON Lines instead.",
                            row=number + 1,
                            column=header[position],
                            limit=_EXCEL_CELL_CHARACTERS,
                        )
                    elif cell:
                        sheet.write_string(number, position, cell)
        with path.open("rb") as written:
            yield from iter(partial(written.read, _CHUNK), b"")


def _flatten(cell: Cell) -> str | int | float:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, str | int | float):
        return cell
    if isinstance(cell, datetime):
        return cell.isoformat(sep=" ", timespec="seconds")
    if isinstance(cell, date):
        return cell.isoformat()
    if all(isinstance(item, str) for item in cell):
        return "; ".join(map(str, cell))
    return json.dumps(cell, ensure_ascii=False)
