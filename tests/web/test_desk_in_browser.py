"""The days of a mufti, a reviewer and a triager, in Chromium."""

import pytest
from playwright.sync_api import expect

from router.accounts.people import set_password
from router.answers.answering import answer
from router.answers.drafts import draft_of
from router.answers.release import released_answers
from router.corpus.store import FatwaRecord, store_fatwas
from router.questions.states import Status
from router.translation import translate
from tests.support.factories import ask, make_mufti, make_site, make_user

expect.set_options(timeout=20_000)

PILGRIM = "أنا الآن في مكة، وقد نسيت شوطًا من طواف العمرة ثم سعيت وقصّرت. فماذا يلزمني؟"
INHALER = (
    "السلام عليكم ورحمة الله.\nأستعمل بخاخ Ventolin للربو 3 مرات في اليوم، فهل يفسد صومي؟ "
    "ورقمي 0501234567 إن احتجتم إلى تفصيل."
)
RULING = "بخاخ الربو لا يفطّر؛ لأنه ليس أكلًا ولا شربًا ولا في معناهما."
PASSWORD = "a long enough password"


@pytest.fixture
def site(db):
    return make_site(db, "دار الإفتاء")


@pytest.fixture
def mufti(db):
    return make_mufti(db, "fasting", "hajj-and-umrah", name="مفتي العبادات")


def presser(page, locale):
    """Presses the button, link or fold that has this English label."""

    def press(label):
        named = page.get_by_text(translate(locale, label), exact=True)
        named.and_(page.locator("button, a, summary")).filter(visible=True).last.click()

    return press


def released(db, question):
    db.expire_all()
    return released_answers(db, [question])[question.id].text


def test_a_muftis_day(db, site, mufti, open_tab, screen):
    odds = {"fasting": 0.82, "medicine": 0.13, "food-and-drink": 0.02}
    inhaler = ask(db, site, odds, INHALER, may_publish=True, country="EG")
    inhaler.deciding_words = ["صومي", "يفسد", "بخاخ"]
    pilgrim = ask(db, site, "hajj-and-umrah", PILGRIM)
    pilgrim.priority = 2
    forgot = ask(db, site, "fasting", "ما حكم من أكل ناسيًا وهو صائم في قضاء رمضان؟")
    earlier = FatwaRecord(
        source="الأرشيف", title="الأكل ناسيًا", question="من أكل ناسيًا وهو صائم؟", answer="يتم صومه."
    )
    store_fatwas(db, [earlier])
    make_mufti(db, "medicine", name="مفتي النوازل الطبية")
    tab = open_tab(mufti, *screen)
    page, press = tab.page, presser(tab.page, screen[0])

    page.goto("/")
    tab.check("queue")
    page.locator(".item-link").first.click()
    expect(page.locator(".asked")).to_contain_text(PILGRIM)
    press("Ask for clarification")
    page.locator("#request").fill("هل ما زلت في مكة؟")
    press("Ask the asker")

    expect(page.locator(".asked")).to_contain_text("Ventolin")
    page.locator(".phrase").first.click()
    page.keyboard.insert_text(RULING)
    # The words typed a moment ago outlive the tap that reloads the page.
    page.locator(".choice").first.click()
    expect(page.locator(".choice").first).to_contain_text(translate(screen[0], "confirmed"))
    tab.check("question")
    press("Send and go to the next")

    expect(page.locator(".asked")).to_contain_text("ناسيًا")
    press("Refer to an earlier fatwa")
    page.locator(".item-link").click()
    tab.check("precedent")
    press("Send this fatwa and go to the next")
    page.wait_for_url("**/queue")

    page.goto(f"/questions/{inhaler.public_id}")
    press("Prepare it for publication")
    expect(page.locator("mark")).to_have_text("0501234567")
    tab.check("publish")
    page.goto("/account")
    tab.check("account")

    assert released(db, inhaler) == f"الحمد لله، والصلاة والسلام على رسول الله، أما بعد:\n{RULING}"
    assert (pilgrim.status, forgot.status) == (Status.NEEDS_CLARIFICATION, Status.REFERRED)


def test_a_reviewers_day(db, site, open_tab, screen):
    junior = make_mufti(db, "fasting", name="باحث شرعي", needs_review=True)
    first, second = (ask(db, site, text=text) for text in (INHALER, PILGRIM))
    for question in (first, second):
        answer(db, question, junior, RULING)
    tab = open_tab(make_user(db, "reviewer"), *screen)
    page, press = tab.page, presser(tab.page, screen[0])

    page.goto("/")
    tab.check("review-list")
    page.locator(".item-link").first.click()
    tab.check("review")
    press("Approve and release")
    expect(page.locator(".asked")).to_contain_text(PILGRIM)
    press("Return with a note")
    page.locator("#return-note").fill("هذا جواب سؤال آخر.")
    press("Return it")
    page.wait_for_url("**/review")

    assert released(db, first) == RULING
    assert second.status is Status.WAITING


def test_a_triagers_day(db, site, mufti, open_tab, screen):
    make_mufti(db, "medicine")
    make_mufti(db, "zakat")
    unsure = {"fasting": 0.24, "medicine": 0.22, "zakat": 0.2}
    texts = (INHALER, PILGRIM, "Is <b>Bitcoin</b> subject to zakat?")
    questions = [ask(db, site, unsure, text) for text in texts]
    tab = open_tab(make_user(db, "triager"), *screen)
    page, press = tab.page, presser(tab.page, screen[0])

    page.goto("/")
    tab.check("triage")
    page.keyboard.press("j")
    page.keyboard.press("Digit2")
    expect(page.locator(".triage > li")).to_have_count(2)
    page.wait_for_load_state()
    press("Tick all, or none")
    press("Accept the first suggestions")
    expect(page.locator(".empty")).to_be_visible()

    db.expire_all()
    assert [question.topic for question in questions] == ["fasting", "medicine", "fasting"]


@pytest.mark.parametrize("screen", ["ar-phone", "en-desktop"], indirect=True)
def test_signing_in_and_answering_a_group(db, site, open_tab, screen):
    mufti = make_mufti(db, "fasting", capacity=1)
    set_password(db, mufti, PASSWORD)
    asked = "هل يجوز استعمال معجون الأسنان في نهار رمضان للصائم"
    _own, alike, other = (ask(db, site, text=asked + end) for end in ("؟", " يا شيخ؟", " وبلعه؟"))
    tab = open_tab(None, *screen)
    page, press = tab.page, presser(tab.page, screen[0])

    page.goto("/queue")
    tab.check("sign-in")
    page.locator("#email").fill(mufti.email)
    page.locator("#password").fill(PASSWORD)
    press("Sign in")
    page.locator(".item-link").click()
    press("Read them and answer together")
    tab.check("group")
    page.locator(f"[value='{other.public_id}']").uncheck()
    page.locator("#text").fill("يجوز.")
    press("Send it to this asker and the ticked ones")
    page.wait_for_url("**/queue")

    assert released(db, alike) == "يجوز."
    assert other.status is Status.WAITING


def test_from_the_queue_to_an_answer_is_two_clicks_and_typing(db, site, mufti, open_tab):
    question = ask(db, site)
    page = open_tab(mufti, "en").page
    page.goto("/queue")
    page.locator(".item-link").click()
    page.wait_for_load_state()
    page.keyboard.type("One line.\nAnother.")
    page.locator(".send").click()
    page.wait_for_url("**/queue")
    assert released(db, question) == "One line.\nAnother."


def test_a_question_can_be_opened_and_answered_with_the_keyboard_alone(db, site, mufti, open_tab):
    question = ask(db, site)
    page = open_tab(mufti).page
    page.goto("/queue")
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator("#text")).to_be_focused()
    for key in ("Escape", "c"):
        page.keyboard.press(key)
    expect(page.locator("#request")).to_be_focused()
    for key in ("Escape", "a", "Alt+Digit2", "Control+Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/queue")
    assert released(db, question) == "والله أعلم.\n"


def test_an_admin_who_is_a_mufti_corrects_their_answer(db, site, open_tab):
    senior = make_mufti(db, "fasting", roles=["admin"])
    question = ask(db, site)
    answer(db, question, senior, "يجوز.")
    db.commit()
    tab = open_tab(senior, "ar", "phone")
    page, press = tab.page, presser(tab.page, "ar")
    page.goto(f"/questions/{question.public_id}")
    press("Correct the answer")
    page.locator("#text").fill("لا يجوز.")
    page.locator("#correction-note").fill("سهو")
    tab.check("correction")
    press("Send the correction")
    expect(page.locator(".notes")).to_contain_text("سهو")
    assert released(db, question) == "لا يجوز."


def test_a_second_tab_overwrites_nothing(db, site, mufti, open_tab):
    question = ask(db, site)
    first, second = (open_tab(mufti, "en").page for _ in range(2))
    for page in (first, second):
        page.goto(f"/questions/{question.public_id}")
    first.locator("#text").fill("From the first.")
    expect(first.locator("[data-state]")).to_have_text("Draft saved")
    second.locator("#text").fill("From the second.")
    second.locator(".send").click()
    expect(second.locator("[data-other]")).to_have_text("From the first.")
    second.get_by_text("Keep both").click()
    expect(second.locator("[data-state]")).to_have_text("Draft saved")

    db.expire_all()
    assert question.status is Status.ASSIGNED
    assert draft_of(db, question, mufti).text == "From the first.\n\nFrom the second."


@pytest.mark.parametrize("signs_in_from", ["a new tab", "the same tab"])
def test_words_typed_after_a_sign_in_ends_are_kept(db, site, mufti, open_tab, signs_in_from):
    set_password(db, mufti, PASSWORD)
    question = ask(db, site)
    page = open_tab(mufti, "en").page
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"/questions/{question.public_id}")
    page.context.clear_cookies()
    page.locator("#text").fill(RULING)
    page.locator(".send").click()
    expect(page.locator("[data-signed-out]")).to_be_visible()

    door = page.context.new_page() if signs_in_from == "a new tab" else page
    door.goto(f"/questions/{question.public_id}")
    door.locator("#email").fill(mufti.email)
    door.locator("#password").fill(PASSWORD)
    door.keyboard.press("Enter")
    expect(door.locator("#text")).to_be_visible()

    expect(page.locator("#text")).to_have_value(RULING)
    page.locator(".send").click()
    page.wait_for_url("**/queue")
    assert released(db, question) == RULING


def test_words_typed_without_a_connection_are_saved_when_it_returns(db, site, mufti, open_tab):
    question = ask(db, site)
    page = open_tab(mufti, "en").page
    page.goto(f"/questions/{question.public_id}")
    page.context.set_offline(True)
    page.locator("#text").fill(RULING)
    expect(page.locator("[data-state]")).to_contain_text("no connection")
    page.context.set_offline(False)
    expect(page.locator("[data-state]")).to_have_text("Draft saved")
    assert draft_of(db, question, mufti).text == RULING
