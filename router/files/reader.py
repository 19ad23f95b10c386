"""The one reader of users' tables: CSV, TSV, xlsx, JSON and JSON Lines, gzipped or not."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path, PurePath
from typing import IO, Any

from router.files.delimited import read_delimited
from router.files.json_rows import read_json, read_json_lines
from router.files.limits import MAX_FILE_BYTES, MAX_ROW_CHARACTERS, MAX_WORKBOOK_BYTES, MEBIBYTE
from router.files.rows import Column, FileError, Row, RowError
from router.files.workbooks import read_workbook

__all__ = ["Column", "FileError", "Row", "RowError", "read_rows", "read_rows_at"]

_GZIP = b"\x1f\x8b"
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def read_rows(
    source: Path | IO[bytes],
    *,
    name: str | None = None,
    columns: Sequence[Column],
    encoding: str = "utf-8",
    max_bytes: int = MAX_FILE_BYTES,
) -> Iterator[Row]:
    """Stream the rows of a file or a binary stream, which need not be seekable.

    `name` is what messages call the file. `max_bytes` limits its size after decompression.
    Iterating raises `FileError` when the file as a whole cannot be read; a single bad row is
    yielded all the same, and raises `RowError` from its accessors.
    """
    file = name or (str(source) if isinstance(source, Path) else "the file")
    try:
        with ExitStack() as stack:
            raw = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            stream = _limited(raw, file, max_bytes)
            if stream.peek().startswith(_GZIP):
                stream = _limited(gzip.GzipFile(fileobj=stream), file, max_bytes)
            yield from _read(stream, file, columns, encoding, max_bytes)
    except UnicodeError:
        raise _wrong_encoding(file, encoding) from None
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise FileError("{file} is a damaged or incomplete gzip file.", file=file) from None
    except OSError as error:
        raise FileError("{file} cannot be read: {why}.", file=file, why=error.strerror) from None


def read_rows_at(path: Path, *, columns: Sequence[Column], encoding: str) -> Iterator[Row]:
    """As `read_rows`, for a command's argument, where - is standard input."""
    source, name = (sys.stdin.buffer, "standard input") if path == Path("-") else (path, None)
    return read_rows(source, name=name, columns=columns, encoding=encoding)


def _read(
    stream: io.BufferedReader, file: str, columns: Sequence[Column], encoding: str, max_bytes: int
) -> Iterator[Row]:
    head = stream.peek()
    if head.startswith(_OLD_OFFICE):
        raise FileError(
            "{file} is an old .xls workbook or has a password. Save it as plain xlsx.", file=file
        )
    if head.startswith(_ZIP):
        limit = min(max_bytes, MAX_WORKBOOK_BYTES)
        return read_workbook(_limited(stream, file, limit).read(), file, columns, limit)

    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        text = io.TextIOWrapper(stream, encoding=codec)
    except (LookupError, ValueError):
        raise FileError(
            "{name} is not a known encoding. Try utf-8 or cp1256.", name=encoding
        ) from None
    opening = head.decode(codec, errors="ignore").lstrip()[:1]
    if not head:
        raise FileError("{file} is empty.", file=file)
    suffix = PurePath(file.lower().removesuffix(".gz")).suffix
    if suffix in (".jsonl", ".ndjson") and opening != "[":
        return read_json_lines(_lines(text, file, encoding), file, columns)
    if suffix == ".json" or (opening in ("[", "{") and suffix not in (".csv", ".tsv")):
        return read_json(text.read, file, columns)
    return read_delimited(_lines(text, file, encoding), file, columns)


def _lines(text: IO[str], file: str, encoding: str) -> Iterator[str]:
    for number in count(1):
        try:
            line = text.readline(MAX_ROW_CHARACTERS + 1)
        except UnicodeDecodeError as error:
            # Text is decoded a block at a time, so the bad byte may be some lines further on.
            further = error.object.count(b"\n", 0, error.start)
            raise _wrong_encoding(f"{file}, line {number + further},", encoding) from None
        if not line:
            return
        if len(line) > MAX_ROW_CHARACTERS:
            raise FileError(
                "{file}, line {line}: is longer than {limit:,} characters.",
                file=file,
                line=number,
                limit=MAX_ROW_CHARACTERS,
            )
        yield line


def _wrong_encoding(place: str, encoding: str) -> FileError:
    return FileError(
        "{file} is not {encoding} text. Save the file as UTF-8, or name its encoding: "
        "--encoding cp1256 for Arabic Windows, --encoding utf-16 for Excel's Unicode Text.",
        file=place,
        encoding=encoding,
    )


def _limited(stream: IO[bytes] | io.BufferedIOBase, file: str, limit: int) -> io.BufferedReader:
    return io.BufferedReader(_Limited(stream, file, limit), buffer_size=1 << 16)


class _Limited(io.RawIOBase):
    """Passes bytes through up to a limit. Closing it leaves the caller's stream open."""

    def __init__(self, stream: IO[bytes] | io.BufferedIOBase, file: str, limit: int) -> None:
        self._stream = stream
        self._file = file
        self._limit = limit
        self._count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        self._count += len(data)
        if self._count > self._limit:
            raise FileError(
                "{file} holds more than {limit:,g} MiB. Split it into smaller files.",
                file=self._file,
                limit=self._limit / MEBIBYTE,
            )
        buffer[: len(data)] = data
        return len(data)
