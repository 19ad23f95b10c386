"""The evidence panel and the quotation check, with scripts and without."""

import pytest
from playwright.sync_api import expect

from evidence import quran
from router.answers.answering import answer
from router.answers.drafts import draft_of
from router.evidence.finding import scripture_of
from router.evidence.sources import sources_of
from router.questions.states import Status
from tests.support.browsing import html, submit, words
from tests.support.evidence import (
    FATWAS,
    SHIELD,
    evidence_worker,
    run_evidence_jobs,
    stock,
    write_hadith,
)
from tests.support.factories import ask, make_mufti, make_site, make_user

MISQUOTED = "قال تعالى: ﴿كتب عليكم الصيام كما على الذين من قبلكم﴾"


@pytest.fixture
def mufti(db):
    return make_mufti(db, "fasting")


@pytest.fixture
def question(db, mufti):
    stock(db)
    return ask(db, make_site(db), text="سأسافر في رمضان، فهل أفطر أم يجب علي الصيام؟")


def page_of(question):
    return f"/questions/{question.public_id}"


def status(db, question):
    db.refresh(question)
    return question.status


def test_without_scripts_a_source_is_one_button_from_the_draft(
    desk, db, client_for, mufti, question
):
    client, address = client_for(mufti), f"{page_of(question)}/evidence"
    assert address in html(client.get(page_of(question))).css("a::attr(href)").getall()
    assert "No worker" in words(client.get(address))
    run_evidence_jobs(desk)
    page = client.get(address)
    assert "لجنة الفتوى archive 4512 Hanbali" in words(page)
    submit(client, page, "Add to the draft")
    assert f"«{FATWAS[0].answer}»\n— لجنة الفتوى" in draft_of(db, question, mufti).text


def test_a_verse_is_looked_up_by_name_even_with_no_worker(client_for, mufti, question):
    def look_up(reference):
        form = {"kind": "verses", "words": reference}
        return words(client_for(mufti).post(f"{page_of(question)}/evidence", data=form))

    assert quran.verse("2:255").text in look_up("سورة البقرة ٢٥٥")
    assert "Al-Baqarah 2:183-185 Madani" in look_up("2:183-185")
    assert "no verse" in look_up("البقرة 999")


def test_a_misquotation_is_held_back_until_the_mufti_has_seen_it(db, client_for, mufti, question):
    client = client_for(mufti)
    held = submit(client, client.get(page_of(question)), "Send and go", text=MISQUOTED)
    assert html(held).css(".misquotation mark::text").get() == quran.verse("2:183").text.split()[7]
    assert MISQUOTED in html(held).css("#text::text").get()
    assert submit(client, held, "Send and go").status_code == 422
    another = MISQUOTED.replace("الصيام", "الصوم")
    assert submit(client, held, "Send it as it is written", text=another).status_code == 422
    assert status(db, question) is Status.ASSIGNED
    submit(client, held, "Send it as it is written")
    assert status(db, question) is Status.ANSWERED


@pytest.mark.parametrize("form", ["attend", "decline", "group", "refer?fatwa=travel", "correct"])
def test_every_way_of_replying_is_checked(db, client_for, mufti, question, form):
    if form == "correct":
        answer(db, question, mufti, "جواب")
        db.commit()
    before, data = status(db, question), {"text": MISQUOTED, "note": MISQUOTED, "revision": 0}
    held = client_for(mufti).post(f"{page_of(question)}/{form}", data=data)
    assert "Left out:" in words(held, "form .misquotation")
    assert status(db, question) is before


@pytest.mark.parametrize(
    ("proposed", "button", "typed"),
    [
        (MISQUOTED, "Approve and release", {}),
        ("جواب", "Release with my edits", {"text": MISQUOTED}),
    ],
)
def test_a_reviewer_sees_a_misquotation_too(db, client_for, mufti, proposed, button, typed):
    question = ask(db, make_site(db, needs_review=True))
    answer(db, question, mufti, proposed)
    db.commit()
    client = client_for(make_user(db, "reviewer"))
    held = submit(client, client.get(page_of(question)), button, **typed)
    assert status(db, question) is Status.IN_REVIEW
    submit(client, held, "Send it as it is written")
    assert status(db, question) is Status.ANSWERED


def test_an_operator_chooses_the_sites_sources(db, client_for, question):
    site = question.site
    client = client_for(make_user(db, "operator", site=site))
    page = submit(client, client.get(f"/site/{site.id}/sources"), "Save", sources=["book"])
    assert sources_of(db, site) == ["book"]
    submit(client, page, "Go back to the default")
    db.expunge_all()
    assert sources_of(db, site) == ["archive", "book", site.name]


@pytest.mark.parametrize("screen", ["ar-phone", "en-desktop"], indirect=True)
def test_a_mufti_gathers_evidence_and_answers(
    desk, db, open_tab, mufti, question, screen, tmp_path
):
    scripture_of(desk).import_library([write_hadith(tmp_path)])
    tab = open_tab(mufti, *screen)
    page, verse = tab.page, quran.verse("2:183")
    precedents, verses, hadith = (
        page.locator(f"[data-part={part}]") for part in ("precedents", "verses", "hadith")
    )
    with evidence_worker(desk):
        page.goto(page_of(question))
        page.fill("#text", "الجواب:")
        precedents.locator("[name=cited]").first.click()
        for folded in (verses, hadith) if screen[1] == "phone" else ():
            folded.locator("summary").first.click()
        page.fill("#verses-words", "كتب عليكم الصيام")
        page.press("#verses-words", "Enter")
        expect(verses.locator(".sources > li")).to_have_count(5, timeout=30_000)
        verses.locator("[name=cited]").first.click()
        hadith.locator("[name=cited]").first.click()
        tab.check("evidence")
    assert page.evaluate(
        "[...document.fonts].some(f => f.family == 'Mushaf' && f.status == 'loaded')"
    )
    written = page.input_value("#text")
    assert written.startswith(f"الجواب: «{FATWAS[0].answer}»")
    assert f"﴿{verse.text}﴾ [البقرة: 183]\n«{SHIELD}» [صحيح البخاري: 1894، صحيح]" in written

    page.fill("#text", written.replace(verse.uthmani_words[5], "الصوم"))
    page.click("[data-send]")
    expect(page.locator(".misquotation")).to_be_in_viewport()
    # The browser logs the refusal's status.
    tab.errors.clear()
    tab.check("misquotation")
    page.fill("#text", written)
    page.click("[data-send]")
    page.wait_for_url("**/queue")
    assert status(db, question) is Status.ANSWERED
