"""The mufti's queue and account, the triage page, and dates."""

from datetime import UTC, date, datetime, timedelta

import pytest
import sqlalchemy as sa
from flask import g

from router import clock
from router.answers.answering import answer
from router.assignment.models import Mufti
from router.assignment.steering import set_urgent, triage
from router.questions.states import Status
from router.web import dates
from tests.support.browsing import html, submit, words
from tests.support.factories import ask, make_mufti, make_site, make_user

UNSURE = {"fasting": 0.24, "medicine": 0.22, "zakat": 0.2}


@pytest.fixture
def site(db):
    return make_site(db)


@pytest.fixture
def mufti(db):
    return make_mufti(db, "fasting", capacity=100)


def listed(response):
    return html(response).css(".item-link::text").getall()


def test_the_queue_is_ones_own_by_urgency_and_then_deadline(db, site, mufti, client_for):
    make_mufti(db, "zakat")
    late, soon, urgent = (ask(db, site) for _ in range(3))
    ask(db, site, "zakat")
    soon.due_at = clock.now() - timedelta(hours=1)
    set_urgent(db, urgent, True, mufti)
    db.commit()
    response = client_for(mufti).get("/queue")
    assert listed(response) == [urgent.text, soon.text, late.text]
    assert words(response, ".items .badge") == "Urgent Overdue"


def test_a_long_queue_comes_in_pages(db, site, mufti, client_for):
    questions, client = [ask(db, site) for _ in range(26)], client_for(mufti)
    last = client.get(html(client.get("/queue")).css("[rel=next]::attr(href)").get())
    assert listed(last) == listed(client.get("/queue?page=9")) == [questions[-1].text]


def test_no_list_asks_the_database_once_for_each_row(db, desk, site, mufti, client_for):
    junior = make_mufti(db, "zakat", needs_review=True)
    senior = client_for(make_user(db, "reviewer", "triager"))
    visits = ((client_for(mufti), "/queue"), (client_for(junior), "/queue"))
    visits += ((senior, "/review"), (senior, "/triage"))
    statements, counts = [], []
    sa.event.listen(desk.engine, "before_cursor_execute", lambda *_: statements.append(1))
    for rows in (1, 4):
        for _ in range(rows):
            ask(db, site)
            assert ask(db, site, UNSURE).status is Status.TRIAGE
            answer(db, ask(db, site, "zakat"), junior, "تجب.")
        db.commit()
        statements.clear()
        assert all(client.get(address).status_code == 200 for client, address in visits)
        counts.append(len(statements))
    assert counts[0] == counts[1]


def test_pausing_keeps_the_queue_and_adds_nothing_to_it(db, site, mufti, client_for):
    client, kept = client_for(mufti), ask(db, site)
    paused = submit(client, client.get("/queue"), "Pause new questions")
    assert listed(paused) == [kept.text]
    assert ask(db, site).status is Status.WAITING
    assert "Taking questions" in words(submit(client, paused, "Take questions again"))


def test_leave_covers_its_last_day_in_the_desks_time_zone(db, site, mufti, client_for):
    client, question = client_for(mufti), ask(db, site)
    shown = submit(client, client.get("/account"), "Record the leave", last_day="2077-03-09")
    db.expire_all()
    assert db.get(Mufti, mufti.id).leave_until == datetime(2077, 3, 9, 21, tzinfo=UTC)
    assert "9 Mar 2077" in words(shown)
    assert question.status is Status.WAITING
    assert "Taking questions" in words(submit(client, shown, "I am back"))


@pytest.mark.parametrize("last_day", ["2001-01-01", "9999-12-31", "soon"])
def test_impossible_leave_is_refused_and_kept(mufti, client_for, last_day):
    client = client_for(mufti)
    refused = submit(client, client.get("/account"), "Record the leave", last_day=last_day)
    assert refused.status_code == 422
    assert html(refused).css("details[open] #last_day::attr(value)").get() == last_day


def test_phrases_are_their_owners_alone(db, site, mufti, client_for):
    client, page = client_for(mufti), f"/questions/{ask(db, site).public_id}"
    shown = submit(client, client.get("/account"), "Save the phrase", text="وفقكم الله.")
    assert words(client.get(page), ".phrase") == "وفقكم الله."
    other = client_for(make_mufti(db))
    assert other.post("/account/phrases/1", data={"remove": ""}).status_code == 404
    shown = submit(client, shown, "Save the phrase", text="سددكم الله.")
    assert words(client.get(page), ".phrase") == "سددكم الله."
    assert "سددكم" not in words(submit(client, shown, "Remove the phrase"))


@pytest.fixture
def triager(db, mufti):
    make_mufti(db, "zakat")
    return make_user(db, "triager")


@pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)
def test_a_bulk_action_leaves_what_a_colleague_triaged_meanwhile(db, site, triager, client_for):
    first, second, unticked = (ask(db, site, UNSURE) for _ in range(3))
    client = client_for(triager)
    opened = client.get("/triage")
    triage(db, first, "fasting", triager)
    db.commit()
    ticked = [first.public_id, second.public_id]
    shown = submit(client, opened, "Give them this topic", ticked=ticked, topic="zakat")
    db.expire_all()
    assert (first.topic, second.topic, unticked.status) == ("fasting", "zakat", Status.TRIAGE)
    assert "1 question dealt with" in words(shown) and "already left triage" in words(shown)


def test_a_bulk_action_without_its_topic_keeps_the_ticks(db, site, triager, client_for):
    question, client = ask(db, site, UNSURE), client_for(triager)
    refused = submit(client, client.get("/triage"), "Give them this", ticked=question.public_id)
    assert words(refused, "[role=alert]") == "Choose a topic first."
    shown = submit(client, refused, "Mark urgent")
    assert words(shown, ".items .badge") == "Urgent"
    submit(client, shown, "Decline them", ticked=question.public_id)
    db.expire_all()
    assert question.status is Status.DECLINED


def test_a_triager_can_choose_any_topic_on_the_questions_page(db, site, triager, client_for):
    question, client = ask(db, site, UNSURE), client_for(triager)
    opened = client.get(f"/questions/{question.public_id}")
    assert submit(client, opened, "Set the topic", topic="wudu").request.path == "/triage"
    db.expire_all()
    assert (question.topic, question.status) == ("wudu", Status.WAITING)


@pytest.mark.parametrize(
    ("locale", "shown"),
    [("ar", "1 رمضان 1446هـ · 1 مارس 2025م · 1:30 ص"), ("en", "1446 AH · 1 Mar 2025 · 01:30")],
)
def test_dates_are_hijri_and_gregorian_in_the_desks_time_zone(dashboard, locale, shown):
    with dashboard.test_request_context():
        g.locale = locale
        moment = datetime(2025, 2, 28, 22, 30, tzinfo=UTC)
        assert dates.dates_and_time(moment).striptags().endswith(shown)


def test_a_date_beyond_the_hijri_tables_is_still_shown(dashboard):
    with dashboard.test_request_context():
        g.locale = "en"
        assert dates.both_dates(date(2500, 1, 1)).striptags() == "1 Jan 2500"
