"""The list of questions: who sees what, search, filters, paging and export."""

import io
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa
import time_machine
from python_calamine import CalamineWorkbook

from router.answers.answering import answer
from router.oversight.models import AuditEntry
from router.web.question_list import export, views
from tests.support.browsing import html, words
from tests.support.factories import ask, make_mufti, make_site, make_user

both_databases = pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)


@pytest.fixture
def site(db):
    return make_site(db)


@pytest.fixture
def admin(db, client_for):
    return client_for(make_user(db, "admin"))


def listed(client, address="/questions", **query):
    page = client.get(address, query_string=query or None)
    assert page.status_code == 200
    return html(page).css(".item-link::text").getall()


def exported(client, format, **query):
    return client.post("/questions/export", query_string=query, data={"format": format})


def test_lists_searches_and_exports_hold_only_what_the_person_may_see(db, site, client_for):
    fasting, zakat = make_mufti(db, "fasting"), make_mufti(db, "zakat")
    other = make_site(db)
    ask(db, site, "fasting", "حكم الصيام")
    ask(db, other, "zakat", "حكم الزكاة")
    ask(db, other, {"sales": 0.1}, "حكم المجهول")
    everything = ["حكم المجهول", "حكم الزكاة", "حكم الصيام"]
    for user, theirs in (
        (fasting, ["حكم الصيام"]),
        (zakat, ["حكم الزكاة"]),
        (make_user(db, "triager"), ["حكم المجهول"]),
        (make_user(db, "reviewer"), []),
        (make_user(db, "operator", site=site), ["حكم الصيام"]),
        (make_user(db, "admin"), everything),
    ):
        client = client_for(user)
        assert listed(client) == listed(client, words="حكم") == theirs
        assert set(listed(client, site=other.id, assignee=zakat.id)) <= set(theirs)
        file = exported(client, "csv").text
        assert [text for text in everything if text in file] == theirs
        for link in html(client.get("/questions")).css(".item-link::attr(href)").getall():
            assert client.get(link).status_code == 200


@both_databases
def test_search_ignores_diacritics_hamzas_and_particles(db, site, admin):
    question = ask(db, site, text="ما حكم تأخير الزَّكاة؟")
    ask(db, site, text="ما حكم تأخير الصلاة؟")
    for typed in ("والزكاه", "تاخير زكاة", question.public_id):
        assert listed(admin, words=typed) == [question.text]
    assert listed(admin, words="' & | !") == []


@both_databases
def test_each_filter_narrows_the_list(db, site, admin):
    mufti, other = make_mufti(db, "fasting"), make_site(db)
    # Half past midnight on the 5th, at the desk.
    with time_machine.travel(datetime(2026, 1, 4, 21, 30, tzinfo=UTC)):
        ask(db, site, text="late", language="ar", external_id="7", asker_id="a")
    with time_machine.travel(datetime(2026, 1, 5, 21, 30, tzinfo=UTC)):
        answer(db, ask(db, site, text="done", language="ar"), mufti, "الجواب")
        db.commit()
    ask(db, other, "divorce", "other", routed=False)
    for query, expected in (
        ({"status": "answered"}, ["done"]),
        ({"status": "open"}, ["other", "late"]),
        ({"topic": "divorce"}, ["other"]),
        ({"topic": "family"}, ["other"]),
        ({"site": other.id}, ["other"]),
        ({"assignee": mufti.id}, ["done", "late"]),
        ({"overdue": 1}, ["late"]),
        ({"from": "2026-01-05", "to": "2026-01-05"}, ["late"]),
        ({"from": "2026-01-06"}, ["other", "done"]),
        ({"to": "2026-01-04"}, []),
        ({"external_id": "7"}, ["late"]),
        ({"asker": "a", "status": "", "site": ""}, ["late"]),
    ):
        assert listed(admin, **query) == expected, query


@pytest.mark.parametrize("query", ["status=x", "topic=x", "site=x", "from=1/2/3", "to=9999-12-31"])
def test_a_filter_that_makes_no_sense_is_named_not_ignored(db, site, admin, query):
    ask(db, site)
    page = admin.get(f"/questions?{query}")
    assert page.status_code == 422
    assert words(page, "[role=alert]")
    assert not html(page).css(".item-link")


@both_databases
def test_paging_keeps_the_filters_and_misses_nothing_as_questions_arrive(
    db, site, admin, monkeypatch
):
    monkeypatch.setattr(views, "PAGE", 2)
    for number in range(5):
        ask(db, site, text=f"صيام {number}", routed=False)
        ask(db, site, text="زكاة", routed=False)
    seen, address = [], "/questions?words=صيام"
    while address:
        page = html(admin.get(address))
        seen += page.css(".item-link::text").getall()
        address = page.css("[rel=next]::attr(href)").get()
        ask(db, site, text="صيام جديد", routed=False)
    assert seen == [f"صيام {number}" for number in (4, 3, 2, 1, 0)]


def test_an_export_holds_every_match_as_text_and_is_audited(db, site, admin, monkeypatch):
    monkeypatch.setattr(export, "BATCH", 2)
    mufti = make_mufti(db, "fasting")
    texts = ["=1+1 سري", "سري\nسطران", "<b>سري</b>", "سري ٤", "سري 5"]
    first, *_ = (ask(db, site, text=text) for text in [*texts, "غيره"])
    answer(db, first, mufti, "الجواب")
    db.commit()
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(exported(admin, "xlsx", words="سري").data))
    header, *rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[header.index("Question")] for row in rows] == texts[::-1]
    assert rows[-1][header.index("Answer")] == "الجواب"

    file = exported(admin, "csv", words="سري")
    assert file.text.startswith("\ufeff")
    assert '"\'=1+1 سري"' in file.text
    entries = db.scalars(sa.select(AuditEntry).filter_by(action="questions.exported")).all()
    assert [(each.detail["format"], each.detail["filters"]) for each in entries] == [
        ("xlsx", ["words"]),
        ("csv", ["words"]),
    ]


def test_a_muftis_export_leaves_out_the_ids_that_name_an_asker(db, site, admin, client_for):
    mufti = make_mufti(db, "fasting")
    ask(db, site, asker_id="someone@example.org")
    assert "someone@" in exported(admin, "csv").text
    assert "someone@" not in exported(client_for(mufti), "csv").text


def test_what_excel_cannot_hold_is_refused_on_the_page(db, site, admin, monkeypatch):
    mufti = make_mufti(db, "fasting")
    answer(db, ask(db, site), mufti, "ج" * 40_000)
    ask(db, site)
    assert "that an Excel cell holds" in words(exported(admin, "xlsx"), "[role=alert]")
    monkeypatch.setattr(views, "MAX_WORKBOOK_ROWS", 1)
    assert "Narrow the list" in words(exported(admin, "xlsx"), "[role=alert]")
    assert exported(admin, "xlsx", status="open").status_code == 200
    assert "ج" * 40_000 in exported(admin, "csv").text


@both_databases
def test_a_long_download_is_whole_and_gives_its_connection_back(desk, db, site, admin, monkeypatch):
    monkeypatch.setattr(export, "BATCH", 3)
    for number in range(12):
        ask(db, site, text=f"[{number}] " + "س" * 19_000, routed=False)
    db.close()
    pieces, held = [], []
    with exported(admin, "csv") as file:
        for piece in file.response:
            pieces.append(piece.decode())
            held.append(desk.engine.pool.checkedout())
    assert held[:3] == [0, 0, 0]
    assert all(f"[{number}] " in "".join(pieces) for number in range(12))
    assert desk.engine.pool.checkedout() == 0
