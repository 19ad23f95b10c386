"""Files as people save them read like clean ones, or fail with the line and the cause."""

import gzip
import io
import json
import zipfile
from datetime import date

import pytest
import xlsxwriter

from router.files.limits import MAX_ROW_CHARACTERS
from router.files.reader import Column, FileError, RowError, read_rows

COLUMNS = [Column("id", ["الرقم"]), Column("question", ["السؤال", "text"], required=True)]
CLEAN = [("1", "ما حكم السواك؟"), ("2", "Is it due, or not?")]
RECORDS = [{"id": int(number), "question": question} for number, question in CLEAN]


def rows(content, name="file.csv", **options):
    data = content.encode() if isinstance(content, str) else content
    return list(read_rows(io.BytesIO(data), name=name, columns=COLUMNS, **options))


def outcomes(content, name="file.csv", **options):
    found = []
    for row in rows(content, name, **options):
        try:
            found.append((row.text("id"), row.text("question")))
        except RowError as error:
            found.append(str(error))
    return found


def workbook(fill):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        fill(book, book.add_worksheet("First"))
    return content.getvalue()


def put_table(sheet, top=0, left=0):
    for number, cells in enumerate([("id", "question"), *(each.values() for each in RECORDS)]):
        sheet.write_row(top + number, left, list(cells))


def cell(value):
    return rows(json.dumps({"id": value, "question": "q"}), "file.jsonl")[0]


@pytest.mark.parametrize(
    "content",
    [
        'id,question\n1,ما حكم السواك؟\n2,"Is it due, or not?"',
        '\ufeffid,question\r\n1,ما حكم السواك؟\r\n2,"Is it due, or not?"\r\n',
        "id;question\r1;ما حكم السواك؟\r2;Is it due, or not?\r",
        "sep=;\n ID ; Question \n1; ما حكم السواك؟ \n;\n\n2;Is it due, or not?;;\n",
        "الرقم\tالسُّؤال:\n1\tما حكم السواك؟_x000D_\n2\tIs it due, or not?\n",
        'Question,,\nIn March,,\n\nnote,السوال,id\nx,ما حكم السواك؟,1\n,"Is it due, or not?",2',
        "id|text\n1|ما حكم السواك؟\nid|text\n2|Is it due, or not?\n",
        "text;id;question\nno;1;ما حكم السواك؟\nno;2;Is it due, or not?\n",
    ],
)
def test_delimited_text_reads_like_a_clean_file(content):
    assert outcomes(content) == CLEAN


@pytest.mark.parametrize("name", ["file.json", "upload"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        "\ufeff" + json.dumps(RECORDS, indent=2, ensure_ascii=False),
        json.dumps({"count": 2, "questions": RECORDS}),
        json.dumps({"question": RECORDS}),
        "\n\n".join(map(json.dumps, RECORDS)),
        json.dumps([{"ID": number, "السؤال": question} for number, question in CLEAN]),
    ],
)
def test_every_usual_shape_of_json_is_read(content, name):
    assert outcomes(content, name) == CLEAN


def test_gzip_is_recognised_whatever_the_name():
    content = gzip.compress("\n".join(map(json.dumps, RECORDS)).encode())
    assert outcomes(content, "file.JSONL.gz") == outcomes(content, "file.jsonl") == CLEAN


def test_a_long_json_list_is_streamed_with_true_line_numbers():
    records = [{"id": number, "question": "س" * (number % 900 + 1)} for number in range(3000)]
    stream = io.BytesIO(json.dumps(records, indent=1).encode())
    reading = read_rows(stream, name="file.json", columns=COLUMNS)
    first = next(reading)
    assert stream.tell() < len(stream.getvalue()) / 10
    assert [(row.line, dict(row.cells)) for row in (first, *reading)] == [
        (2 + 4 * number, record) for number, record in enumerate(records)
    ]
    assert not stream.closed


def test_commas_in_a_file_of_one_column_are_content():
    assert outcomes("question\nIs it due, or not?\n") == [("", "Is it due, or not?")]


def test_a_bad_row_is_named_by_its_line_and_the_rest_are_read():
    content = 'id,question\n1,"two\r\nlines"\n2,\n3,a,b\n4,"a" b\n5,a\0\n6,fine\n'
    first, empty, extra, quote, nul, last = outcomes(content)
    assert (first, last) == (("1", "two\nlines"), ("6", "fine"))
    assert empty == "file.csv, line 4, column question: is empty"
    assert extra.startswith("file.csv, line 5: has 3 cells but the header has 2")
    assert quote.startswith("file.csv, line 6: text follows a closing quote")
    assert nul == "file.csv, line 7, column question: contains a NUL character"


def test_an_unclosed_quote_never_swallows_rows_silently():
    [problem] = outcomes('id,question\n1,"open\n2,b\n3,c\n')
    assert "lines 2 to 4 were not read" in problem


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"question": ', "is not valid JSON"),
        ("7", "is not a JSON object"),
        ('{"id": 1}', "column question: is missing"),
        ('{"question": NaN}', "column question: is empty"),
        ('{"question": "\\ud83d"}', "lone surrogate"),
        ('{"question": {"ar": "a"}}', "where text is expected"),
        ('{"question": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_a_bad_json_line_costs_only_itself(line, cause):
    problem, good = outcomes(f'\n{line}\n{{"question": "q"}}', "file.jsonl")
    assert problem.startswith("file.jsonl, line 2") and cause in problem
    assert good == ("", "q")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.csv", "is empty"),
        ("1,a\n2,b\n", "a.csv", "no header row.*question or السؤال"),
        ("id,answer\n1,a\n", "a.csv", "line 1: the header lacks a column named question"),
        ("question,Question\na,b\n", "a.csv", "names question twice"),
        ('[{"question": "a"},\n{"question": "b"}', "a.json", "line 2.*closing"),
        ('[{"question": "a"},\n\n{"question": b}]', "a.json", "line 3: is not valid JSON"),
        (gzip.compress(b"question\na\n" * 50)[:-12], "a.csv.gz", "incomplete gzip"),
        (b"\xd0\xcf\x11\xe0 old", "a.xls", "old .xls workbook"),
        (b"PK\x03\x04 cut short", "a.xlsx", "not a readable xlsx"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_says_why(content, name, cause):
    with pytest.raises(FileError, match=cause):
        rows(content, name)


@pytest.mark.parametrize(("encoding", "line"), [("cp1256", 3), ("utf-16", 1)])
def test_another_encoding_is_one_option_away_and_the_error_says_so(encoding, line):
    content = "id\tquestion\n0\tplain\n1\tما حكم السواك؟\n".encode(encoding)
    with pytest.raises(FileError, match=f"line {line},.*--encoding {encoding}"):
        rows(content)
    assert outcomes(content, encoding=encoding)[1] == CLEAN[0]


@pytest.mark.parametrize("encoding", ["arabic-windows", "hex"])
def test_an_unknown_encoding_is_named(encoding):
    with pytest.raises(FileError, match=f"{encoding} is not a known encoding"):
        rows("question\na\n", encoding=encoding)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileError, match=r"absent\.csv cannot be read"):
        list(read_rows(tmp_path / "absent.csv", columns=COLUMNS))


def test_the_size_limit_counts_what_a_file_unpacks_to():
    with pytest.raises(FileError, match="more than 1 MiB"):
        rows(gzip.compress(b"question\n" + (b"a" * 999 + b"\n") * 2000), max_bytes=2**20)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 2**21)
    with pytest.raises(FileError, match="unpacks to more than 1 MiB"):
        rows(content.getvalue(), max_bytes=2**20)


def test_an_endless_line_is_refused():
    with pytest.raises(FileError, match="line 2: is longer than"):
        rows("question\n" + "a" * (MAX_ROW_CHARACTERS + 5))


def test_a_stray_cell_at_the_far_corner_is_refused_before_loading():
    def fill(_, sheet):
        put_table(sheet)
        sheet.write("Z1000000", "x")

    with pytest.raises(FileError, match="stray cell"):
        rows(workbook(fill))


def test_every_visible_sheet_with_the_header_is_read_with_its_own_row_numbers():
    def fill(book, notes):
        notes.write(0, 0, "Read me first")
        second, hidden, third = map(book.add_worksheet, ["Second", "Hidden", "Third"])
        second.write(1, 2, "The office's archive")
        put_table(second, top=3, left=2)
        put_table(hidden)
        hidden.hide()
        put_table(third)
        book.add_worksheet("Blank")

    content = workbook(fill)
    assert outcomes(content, "a.xlsx") == CLEAN * 2
    assert [(row.file, row.line) for row in rows(content, "a.xlsx")][1:3] == [
        ("a.xlsx, sheet Second", 6),
        ("a.xlsx, sheet Third", 2),
    ]


def test_a_sheet_s_dates_errors_and_merged_cells_read_as_they_look():
    def fill(book, sheet):
        sheet.write_row(1, 1, ["id", "question"])
        sheet.merge_range(2, 1, 3, 1, "both")
        sheet.write_column(2, 2, ["a", "b", "c", "d", "e"])
        sheet.write(5, 1, date(2020, 1, 14), book.add_format({"num_format": "d/m/yyyy"}))
        sheet.write_formula(6, 1, "=1/0", None, "#DIV/0!")

    *good, problem = outcomes(workbook(fill), "a.xlsx")
    assert good == [("both", "a"), ("both", "b"), ("", "c"), ("2020-01-14", "d")]
    assert problem == "a.xlsx, line 7, column id: holds the spreadsheet error #DIV/0!"


@pytest.mark.parametrize("given", [7, 0, "007", "a:1", 2**70, None])
def test_an_id_comes_back_as_it_went_in(given):
    found = cell(given).identifier("id")
    assert (found, type(found)) == (given, type(given))


@pytest.mark.parametrize("given", [["a", " b", None], "a;b;", "a، b", "['a', 'b']", "a\nb"])
def test_a_list_may_be_json_or_divided_text(given):
    assert cell(given).list("id") == ["a", "b"]


def test_yes_and_no_are_read_in_both_languages_and_never_guessed():
    said = [cell(word).yes_no("id") for word in ("Yes", "نعم", True, 1, "لا", "FALSE", 0, " ")]
    assert said == [True] * 4 + [False] * 3 + [None]
    for word in ("maybe", "-1"):
        with pytest.raises(RowError, match="neither yes nor no"):
            cell(word).yes_no("id")


def test_a_number_that_countries_read_differently_is_refused():
    assert [cell(text).integer("id") for text in (12, 12.0, "١٢", " 12.0")] == [12] * 4
    for text in ("5,000", "5.000", 1.5, True, float("inf")):
        with pytest.raises(RowError, match="not a whole number"):
            cell(text).integer("id")


def test_a_table_copied_with_its_markdown_fence_reads_like_a_clean_one():
    assert outcomes("```csv\nquestion\nما حكم السواك؟\n```\n") == [("", "ما حكم السواك؟")]


def test_an_encoding_with_a_nul_in_its_name_is_unknown():
    with pytest.raises(FileError, match="not a known encoding"):
        rows("question\nx\n", encoding="utf\0")
