"""Exports open correctly in Excel, run nothing, and read back unchanged."""

import csv
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from router.files.reader import Column, FileError, read_rows
from router.files.writer import Format, stream_rows, write_rows

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "a;=1+1", "<r><t>a</t></r>"]
COLUMNS = [Column("id"), Column("question")]


def exported(format, texts):
    return b"".join(stream_rows(format, ["id", "question"], enumerate(texts)))


@pytest.mark.parametrize("format", Format)
@settings(max_examples=25)
@given(st.lists(st.text("=+-@'\"\\,;\t\n <&a1سٌ\x01", max_size=8).map(str.strip), max_size=20))
def test_any_text_reads_back_unchanged(format, texts):
    texts = [*texts, "<r><t>a</t></r>", "'=1", "_x0041_"]
    rows = read_rows(io.BytesIO(exported(format, texts)), name=f"a.{format}", columns=COLUMNS)
    assert [row.text("question") for row in rows] == texts


def test_a_csv_cell_never_starts_a_formula_and_arabic_is_marked_for_excel():
    content = exported(Format.CSV, FORMULAS)
    assert content.startswith(b"\xef\xbb\xbf") and b'"a;=1+1"' in content
    cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@\t"))]


def test_a_workbook_holds_no_formula():
    with zipfile.ZipFile(io.BytesIO(exported(Format.XLSX, FORMULAS))) as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    assert b"=1+1" in sheet and b"<f" not in sheet


def test_text_too_long_for_excel_is_refused_and_the_earlier_file_kept(tmp_path):
    path = tmp_path / "a.xlsx"
    path.write_text("earlier")
    with pytest.raises(FileError, match="Row 2, column question is longer"):
        write_rows(path, ["question"], [["س" * 40_000]])
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "cause"), [("a.pdf", "must end in"), ("no/a.csv", "written")])
def test_a_file_that_cannot_be_written_says_why(tmp_path, name, cause):
    with pytest.raises(FileError, match=cause):
        write_rows(tmp_path / name, ["question"], [])
