"""An operator's day and an asker's, in Chromium."""

from router.answers.answering import answer
from router.corpus.store import FatwaRecord, store_fatwas
from router.questions.clarification import ask_for_clarification
from router.questions.tracking import tracked
from tests.support.factories import ask, classify_as, make_mufti, make_site, make_user, run_routing

QUESTION = "سافرت في رمضان مسافة 120 km بعد الفجر، فهل يجوز لي الفطر في السفر؟"
ANSWER = "الحمد لله، وبعد:\nهذا نص تجريبي يقوم مقام الجواب، وليس فتوى."
SHEET = "السؤال,المذهب,تجيب عالمة\nما نصاب الذهب؟,حنفي,نعم\nما حكم بيع التقسيط؟,كوفي,\n"


def test_an_operators_day(db, open_tab, screen):
    site, mufti = make_site(db, "دار الفتوى"), make_mufti(db, "fasting", name="عبد الله الحسني")
    awaiting = ask(db, site, text=QUESTION, asker_id="u-17", external_id="4411")
    ask_for_clarification(db, awaiting, mufti, "متى بدأ السفر؟")
    db.commit()
    tab = open_tab(make_user(db, "operator", site=site), *screen)
    page, root = tab.page, f"/site/{site.id}"

    page.goto(f"{root}/ask")
    page.fill("#text", "Is zakat due on a pension? جزاكم الله خيرًا")
    tab.check("operator-ask")
    page.click("main .button.primary")
    page.wait_for_url("**/questions/*")

    page.click(f".tabs [href='{root}/upload']")
    tab.check("operator-upload")
    page.set_input_files("#file", {"name": "q.csv", "mimeType": "", "buffer": SHEET.encode()})
    page.click("main .button.primary")
    page.wait_for_selector("#faults")
    tab.check("operator-preview")
    page.click("main .button.primary")
    page.wait_for_url(f"**{root}/")
    assert page.locator(".item-link", has_text="نصاب الذهب").count() == 1
    tab.check("operator-home")

    page.fill("#words", "السفر")
    page.press("#words", "Enter")
    page.wait_for_url("**/questions?*")
    assert page.locator(".item-link").all_inner_texts() == [QUESTION]
    tab.check("question-list")
    with page.expect_download() as download:
        page.click("[value=csv]")
    assert QUESTION in download.value.path().read_text()
    page.click(".item-link")
    page.fill("#text", "بعد الفجر بساعة")
    tab.check("operator-question")
    page.click("[action$=clarify] button")
    page.wait_for_selector(".said.asker")

    page.click(f".tabs [href='{root}/keys']")
    page.click("main .button.primary")
    assert page.inner_text(".secret").startswith("fr_")
    tab.check("operator-keys")
    page.click(f".tabs [href='{root}/webhooks']")
    page.fill("#url", "https://hooks.example.org/fatwas")
    page.click("main .button.primary")
    assert page.inner_text(".secret").startswith("whsec_")
    page.click("[action$=test] button")
    page.wait_for_selector(".items li")
    tab.check("operator-webhook")
    page.click(f".tabs [href='{root}/askers']")
    tab.check("operator-askers")


def test_an_askers_day(db, open_tab, screen):
    site = make_site(db, "دار الفتوى", public_form=True)
    mufti = make_mufti(db, "fasting", name="عبد الله الحسني")
    title = "الفطر في رمضان لمن سافر بعد الفجر"
    store_fatwas(db, [FatwaRecord(source=site.name, title=title, question=QUESTION, answer=ANSWER)])
    db.commit()
    tab = open_tab(None, *screen)
    page = tab.page

    page.goto(f"/ask/{site.id}")
    page.fill("#text", QUESTION)
    page.click("summary")
    tab.check("asker-form")
    page.click("main .button.primary")
    page.click(".suggestions summary")
    tab.check("asker-suggestions")
    page.click("main .button.primary")
    page.wait_for_url("**/track/*")
    assert page.evaluate("document.referrer") == ""

    question = tracked(db, page.url.rpartition("/")[2])
    classify_as(db, question, "fasting")
    run_routing(db)
    ask_for_clarification(db, question, mufti, "متى بدأ السفر؟")
    db.commit()
    page.reload()
    page.fill("#text", "بعد الفجر، وزوجي يضربني ويهددني بالقتل")
    page.click("main .button.primary")
    page.wait_for_selector(".help")
    tab.check("asker-waiting")
    run_routing(db)
    answer(db, question, mufti, ANSWER)
    db.commit()
    page.reload()
    assert page.inner_text(".answer .prose") == ANSWER
    page.click("summary >> nth=-1")
    tab.check("asker-answer")
    page.click("[action$=erase] button")
    page.wait_for_url("**/erase")
    db.refresh(question)
    assert question.text == ""
