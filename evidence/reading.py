"""Reads the text, CSV and JSON files of the library and of training, gzipped or not."""

import csv
import gzip
import io
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from evidence.errors import InvalidSource

# Thirty times the largest real file.
MAX_CHARACTERS = 100_000_000


def read_text(path: Path) -> str:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            text: str = file.read(MAX_CHARACTERS + 1)
    except UnicodeError:
        raise InvalidSource(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise InvalidSource(f"{path} is a damaged or incomplete gzip file.") from None
    except OSError as error:
        raise InvalidSource(f"{path} cannot be read: {error.strerror}.") from None
    if len(text) > MAX_CHARACTERS:
        raise InvalidSource(f"{path} is longer than {MAX_CHARACTERS:,} characters.")
    if "\0" in text:
        raise InvalidSource(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return text


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.startswith("#"):
            yield number, line


def read_table(path: Path, required: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, for messages, and its cells by lower-case column name."""
    lines = io.StringIO(read_text(path))
    wanted = {name.lower() for name in required}
    # The header is the first line that names the columns; it shows the separator too.
    skipped, separator, header = next(_headers(lines, wanted), (0, "", []))
    if not header:
        raise InvalidSource(f"{path} has no header with the columns {', '.join(required)}.")
    if twice := sorted(name for name in wanted if header.count(name) > 1):
        raise InvalidSource(f"{path} has two columns named {twice[0]}.")
    reader = csv.reader(lines, delimiter=separator, strict=True)
    try:
        for cells in reader:
            place = f"{path}, line {skipped + reader.line_num}"
            if not "".join(cells).strip():
                continue
            if "".join(cells[len(header) :]).strip() or len(cells) < len(header) - header.count(""):
                raise InvalidSource(f"{place}: has {len(cells)} cells, not {len(header)}.")
            yield place, dict(zip(header, cells, strict=False))
    except csv.Error as error:
        raise InvalidSource(f"{path}, line {skipped + reader.line_num}: {error}.") from None


def _headers(lines: io.StringIO, wanted: set[str]) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in zip(range(1, 20), lines, strict=False):
        for separator in ",;\t|":
            names = [name.strip('" \n').lower() for name in line.split(separator)]
            if wanted <= set(names):
                yield number, separator, names
