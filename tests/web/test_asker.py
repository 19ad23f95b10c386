"""The public form and the tracking link."""

import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from router.answers.answering import answer
from router.corpus.store import FatwaRecord, store_fatwas
from router.questions.clarification import ask_for_clarification
from router.questions.models import Question
from router.questions.states import Status
from router.web.asker import asking
from tests.support.browsing import html, words
from tests.support.factories import ask, classify_as, make_mufti, make_site, run_routing

TEXT = "ما حكم صيام المسافر في رمضان؟"
DISTRESS = "ما حكم صيام المسافر في رمضان؟ أفكر في الانتحار كل يوم"


@pytest.fixture
def site(db):
    return make_site(db, public_form=True, help_text="اتصل بالرقم 937")


@pytest.fixture
def client(client_for):
    return client_for()


def send(client, site, text=TEXT, address="192.0.2.1", **form):
    form = {"nonce": secrets.token_hex(16), "text": text, **form}
    return client.post(f"/ask/{site.id}", data=form, environ_base={"REMOTE_ADDR": address})


def stored(db):
    db.expire_all()
    return db.scalars(sa.select(Question).order_by(Question.id)).all()


def routed(db):
    [question] = stored(db)
    classify_as(db, question, "fasting")
    run_routing(db)
    return question


def archive(db, source, title):
    record = FatwaRecord(source=source, title=title, question=TEXT, answer=f"جواب {title}")
    store_fatwas(db, [record])
    db.commit()


def test_the_form_is_off_until_the_site_opens_it(db, client):
    site = make_site(db)
    assert words(client.get(f"/ask/{site.id}"), "body") == words(client.get("/ask/99"), "body")
    refused = send(client, site)
    assert (refused.status_code, words(refused, "textarea")) == (404, TEXT)
    assert stored(db) == []


def test_nothing_is_ticked_for_the_asker(db, site, client):
    assert not html(client.get(f"/ask/{site.id}")).css("[checked]")
    send(client, site)
    send(client, site, madhhab="hanafi", woman_scholar="1", may_publish="1", needed_by="2100-01-01")
    asked = [(q.madhhab, q.woman_scholar, q.may_publish, bool(q.needed_by)) for q in stored(db)]
    assert asked == [(None, False, False, False), ("hanafi", True, True, True)]


def test_an_asker_cannot_pose_as_one_of_the_sites_own(db, site, client):
    earlier = ask(db, site, asker_id="7")
    send(client, site, asker_id="7", external_id="1", follow_up_to=earlier.public_id)
    question = stored(db)[1]
    assert (question.asker_id, question.external_id, question.follow_up_to_id) == (None,) * 3


@pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)
def test_a_double_submit_stores_one_question_and_gives_one_link(db, site, client_for):
    clients = [client_for() for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        [link] = set(pool.map(lambda each: send(each, site, nonce="a" * 32).location, clients))
    assert len(stored(db)) == 1
    assert send(clients[0], site).location != link


def test_the_link_is_stored_only_as_a_digest_and_leaves_no_trail(desk, db, site, client):
    link = send(client, site).location
    token = link.removeprefix("/track/")
    assert len(token) == 43
    files = [path for path in desk.settings.home.rglob("*") if path.is_file()]
    assert not any(token.encode() in path.read_bytes() for path in files)
    page = client.get(link)
    assert TEXT in words(page)
    assert words(page, ".secret") == f"http://localhost{link}"
    assert page.headers["Referrer-Policy"] == "no-referrer"
    assert page.headers["Cache-Control"] == "no-store"
    assert "noindex" in page.headers["X-Robots-Tag"]
    for guess in (link[:-1], f"/track/{stored(db)[0].tracking_digest}"):
        assert client.get(guess).status_code == 404


def test_only_the_sites_own_published_fatwas_are_suggested(db, site, client):
    mufti = make_mufti(db, "fasting")
    answer(db, ask(db, site, text=f"{TEXT} سري"), mufti, "جواب سري")
    archive(db, "another site", "الغريب")
    archive(db, site.name, "المنشور")
    page = send(client, site, madhhab="hanafi")
    assert words(page, ".suggestions summary") == "المنشور"
    assert "سري" not in words(page)
    assert len(stored(db)) == 1

    form = html(page).css("main form")
    hidden = {each.attrib["name"]: each.attrib["value"] for each in form.css("[type=hidden]")}
    assert form.css("option[selected]::attr(value)").get() == "hanafi"
    assert send(client, site, words(page, "textarea"), **hidden).status_code == 303
    assert stored(db)[1].text == TEXT


def test_an_unrelated_question_goes_straight_to_the_desk(db, site, client):
    archive(db, site.name, "المنشور")
    assert send(client, site, "كيف تقسم تركة من مات في رمضان عن زوجة وبنتين؟").status_code == 303


def test_someone_in_distress_is_not_stopped_at_the_suggestions(db, site, client):
    archive(db, site.name, "المنشور")
    assert "937" in words(client.get(send(client, site, DISTRESS).location), ".help")
    assert stored(db)[0].distress


def test_each_address_is_limited_and_distress_gets_help_whatever_is_spent(
    db, site, client, monkeypatch
):
    monkeypatch.setattr(asking, "QUESTIONS", "1/hour")
    assert send(client, site).status_code == 303
    refused = send(client, site)
    assert (refused.status_code, words(refused, "textarea")) == (429, TEXT)
    assert not html(refused).css(".help")
    assert send(client, site, address="192.0.2.2").status_code == 303
    assert send(client, site, DISTRESS).status_code == 303
    refused = send(client, site, DISTRESS)
    assert refused.status_code == 429
    assert "937" in words(refused, ".help")
    assert len(stored(db)) == 3


def test_a_spent_quota_stops_everyone_but_someone_in_distress(db, site, client):
    site.daily_quota = 0
    db.commit()
    refused = send(client, site)
    assert "no more questions today" in words(refused, "[role=alert]")
    assert words(refused, "textarea") == TEXT
    assert "937" in words(client.get(send(client, site, DISTRESS).location), ".help")


def test_a_form_with_a_mistake_still_gives_help(site, client):
    refused = send(client, site, DISTRESS, needed_by="2001-01-01")
    assert refused.status_code == 422
    assert "937" in words(refused, ".help")


def test_a_browser_without_cookies_or_a_closed_form_still_gives_help(db, site, client, dashboard):
    refused = send(dashboard.test_client(), site, DISTRESS)
    assert (refused.status_code, words(refused, "textarea")) == (400, DISTRESS)
    assert "937" in words(refused, ".help")
    assert "الطوارئ" in words(send(client, make_site(db), DISTRESS), ".help")


def test_the_asker_clarifies_reads_the_answer_and_follows_up(db, site, client):
    mufti = make_mufti(db, "fasting")
    link = send(client, site, madhhab="", country="مصر").location
    question = routed(db)
    ask_for_clarification(db, question, mufti, "كم المسافة؟")
    db.commit()
    assert "كم المسافة؟" in words(client.get(link))
    client.post(f"{link}/clarify", data={"text": "مئة كيلومتر"})
    run_routing(db)
    answer(db, question, mufti, "<i>الجواب</i>")
    db.commit()
    page = client.get(link)
    assert "مئة كيلومتر" in words(page)
    assert words(page, ".answer .prose") == "<i>الجواب</i>"

    form = client.get(f"{link}/follow-up")
    assert html(form).css("[name=country]::attr(value)").get() == "مصر"
    second = client.post(f"{link}/follow-up", data={"nonce": "a" * 32, "text": "وإن عدت؟"})
    assert "وإن عدت؟" in words(client.get(second.location))
    assert stored(db)[1].follow_up_to_id == question.id


def test_an_answer_in_review_is_not_shown(db, site, client):
    mufti = make_mufti(db, "fasting", needs_review=True)
    link = send(client, site).location
    answer(db, routed(db), mufti, "لم يراجع بعد")
    db.commit()
    page = client.get(link)
    assert words(page, "h1") == "Your question awaits its answer"
    assert "لم يراجع" not in page.text


def test_closing_the_form_keeps_links_working_but_takes_no_follow_up(db, site, client):
    link = send(client, site).location
    site.public_form = False
    db.commit()
    assert client.get(link).status_code == 200
    assert (
        client.post(f"{link}/follow-up", data={"nonce": "a" * 32, "text": "س"}).status_code == 404
    )


def test_the_asker_consents_withdraws_and_erases_for_good(db, site, client):
    link = send(client, site, nonce="a" * 32).location
    client.post(f"{link}/consent", data={"consent": "1"})
    client.post(f"{link}/withdraw")
    assert [(q.may_publish, q.status) for q in stored(db)] == [(True, Status.WITHDRAWN)]
    assert words(client.post(f"{link}/erase"), "h1") == "Your question is erased"
    # As a browser does when its owner goes back and reloads.
    send(client, site, nonce="a" * 32)
    assert [question.text for question in stored(db)] == [""]
    assert client.get(link).status_code == 404


def test_the_language_of_the_link_lasts(site, client_for):
    client = client_for(locale="ar")
    client.get(f"/ask/{site.id}?lang=en")
    assert "Keep this link" in words(client.get(send(client, site).location))
