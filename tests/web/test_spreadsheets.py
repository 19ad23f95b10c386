"""Uploading a spreadsheet: the preview names each bad row, and nothing is stored twice."""

import io
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
import sqlalchemy as sa
import xlsxwriter
from python_calamine import CalamineWorkbook

from router.files.reader import read_rows
from router.questions.erasure import erase
from router.questions.models import Question
from router.questions.sheet_rows import COLUMNS, MAX_SHEET_BYTES, MAX_SHEET_ROWS, read_sheet
from tests.support.browsing import html, words
from tests.support.factories import ask, make_site, make_user

SHEET = "question,id,madhhab\nما حكم صيام المسافر؟,1,مالكي\nما نصاب الذهب؟,,\n"


@pytest.fixture
def site(db):
    return make_site(db)


@pytest.fixture
def client(db, site, client_for):
    return client_for(make_user(db, "operator", site=site))


def preview(client, site, content, name="questions.csv", **form):
    content = content.encode() if isinstance(content, str) else content
    return client.post(
        f"/site/{site.id}/upload", data={"file": (io.BytesIO(content), name), **form}
    )


def confirm(client, site, page):
    parcel = html(page).css("[name=parcel]::attr(value)").get()
    path = f"/site/{site.id}/upload/confirm"
    return client.post(path, data={"parcel": parcel}, follow_redirects=True)


def texts(db):
    return db.scalars(sa.select(Question.text).order_by(Question.id)).all()


def counts(page):
    """New, known and faulty rows."""
    return [int(each) for each in html(page).css(".stat strong::text").getall()]


def test_a_preview_leaves_nothing_on_the_server(desk, db, site, client):
    page = preview(client, site, SHEET)
    assert counts(page) == [2, 0, 0]
    assert texts(db) == []
    files = [path for path in desk.settings.home.rglob("*") if path.is_file()]
    assert not any("المسافر".encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)
def test_confirming_twice_at_once_and_uploading_again_store_nothing_twice(db, site, client_for):
    operator = make_user(db, "operator", site=site)
    clients = [client_for(operator) for _ in range(2)]
    page = preview(clients[0], site, SHEET)
    with ThreadPoolExecutor() as pool:
        said = pool.map(lambda each: words(confirm(each, site, page), ".notice"), clients)
    assert sorted(said) == [
        "2 questions have reached the desk.",
        "The desk already has these questions, so none was stored twice.",
    ]
    assert counts(preview(clients[0], site, SHEET)) == [0, 2, 0]
    assert texts(db) == ["ما حكم صيام المسافر؟", "ما نصاب الذهب؟"]


def test_bad_rows_are_listed_and_a_mended_file_adds_only_them(db, site, client):
    ask(db, site, text="قديم", external_id="9")
    rows = (
        "السؤال;المذهب;تجيب عالمة;الرقم\nالأول;;;\n;حنفي;;\nالثالث;{};;\nالرابع;;{};\nالخامس;;;{}\n"
    )
    page = preview(client, site, rows.format("كوفي", "ربما", "9"))
    faults = [" ".join(row.xpath("string()").get().split()) for row in html(page).css("#faults tr")]
    assert [fault.replace("\u2068", "").replace("\u2069", "")[:44] for fault in faults[1:]] == [
        "3 Question is empty",
        "4 Madhhab The madhhab must be one of: hanafi",
        "5 Woman scholar 'ربما' is neither yes nor no",
        "6 Your id The external_id 9 already belongs ",
    ]
    confirm(client, site, page)
    confirm(client, site, preview(client, site, rows.format("حنفي", "نعم", "10")))
    assert texts(db) == ["قديم", "الأول", "الثالث", "الرابع", "الخامس"]


def test_the_same_words_from_two_askers_are_two_questions(site, client):
    rows = "question,asker id\nما الحكم؟,1\nما الحكم؟,2\nما  الحكم؟,2\n-----,\n"
    assert counts(preview(client, site, rows)) == [2, 1, 1]


def test_uploading_again_does_not_bring_back_what_was_erased(db, site, client):
    confirm(client, site, preview(client, site, SHEET))
    for question in db.scalars(sa.select(Question)).all():
        erase(db, question)
    db.commit()
    assert counts(preview(client, site, SHEET)) == [0, 2, 0]
    assert counts(preview(client, site, "question,id\nسؤال آخر,1")) == [0, 0, 1]


def test_a_preview_is_good_for_its_own_site_only(db, site, client_for):
    other, admin = make_site(db), client_for(make_user(db, "admin"))
    page = preview(admin, site, SHEET)
    assert "out of date" in words(confirm(admin, other, page))
    confirm(admin, site, page)
    assert counts(preview(admin, other, SHEET)) == [2, 0, 0]


def test_past_the_quota_no_row_is_stored(db, site, client):
    site.daily_quota = 1
    db.commit()
    assert "daily quota" in words(confirm(client, site, preview(client, site, SHEET)))
    assert counts(preview(client, site, SHEET)) == [2, 0, 0]


@pytest.mark.parametrize("locale", ["ar", "en"])
def test_the_blank_spreadsheet_has_every_column_in_both_languages(db, site, client_for, locale):
    client = client_for(make_user(db, "operator", site=site), locale)
    blank = io.BytesIO(client.get(f"/site/{site.id}/upload/blank.xlsx").data)
    [header] = (
        CalamineWorkbook.from_filelike(blank)
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    [row] = read_rows(io.BytesIO((",".join(header) + "\nx").encode()), columns=COLUMNS)
    assert list(row.cells) == [column.name for column in COLUMNS]


def test_a_workbook_gives_its_numbers_dates_and_ticks(db, site, client):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yyyy"}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(1, 0, ["نص السؤال", "رقم السؤال", "مطلوب قبل", "النشر"])
        sheet.write_row(2, 0, ["ما الحكم؟", 7, datetime.fromisoformat("2100-03-09"), True])
    confirm(client, site, preview(client, site, content.getvalue(), "أسئلة.xlsx"))
    question = db.scalars(sa.select(Question)).one()
    assert (question.external_id, question.may_publish) == ("7", True)
    assert question.needed_by.isoformat() == "2100-03-09T20:59:00+00:00"


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("2027/3/9", "2027-03-09 23:59:00"),
        ("٢٠٢٧-٠٣-٠٩ 9:30", "2027-03-09 09:30:00"),
        ("2027-03-09T10:00:00Z", "2027-03-09 10:00:00+00:00"),
        ("25.03.2027", "2027-03-25 23:59:00"),
        ("3/25/2027", "2027-03-25 23:59:00"),
        ("03/09/2027", "could be day-month or month-day"),
        ("1448-09-01", "not a Gregorian date"),
        ("2027-02-30", "not a Gregorian date"),
        ("soon", "not a Gregorian date"),
    ],
)
def test_a_date_is_read_only_if_it_has_one_meaning(written, read):
    sheet = read_sheet(io.BytesIO(f"question,needed by\nx,{written}".encode()), "a.csv")
    [result] = [row.needed_by for _, row in sheet.entries] + [each.cause for each in sheet.faults]
    assert read in str(result)


def test_an_arabic_windows_file_is_refused_until_its_encoding_is_chosen(site, client):
    content = SHEET.encode("cp1256")
    assert "Choose another" in words(preview(client, site, content), "[role=alert]")
    assert "صيام المسافر" in words(preview(client, site, content, encoding="cp1256"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: "", "is empty"),
        (lambda: "question\n", "no questions under its header"),
        (lambda: "name,phone\na,1\n", "no header row"),
        (lambda: "question\n" + ",x,\n" * (MAX_SHEET_ROWS + 1), "more than 5,000 rows"),
        (lambda: "question\n" + ("x" * 2**20 + "\n") * (MAX_SHEET_BYTES >> 20), "than 10 MiB"),
    ],
)
def test_a_file_that_cannot_be_taken_is_refused_with_the_cause(site, client, content, cause):
    page = preview(client, site, content())
    assert page.status_code == 422
    assert cause in words(page, "[role=alert]")
