"""What can be read and done on a question's page, without JavaScript."""

import pytest
import sqlalchemy as sa

from router.accounts.models import Role
from router.accounts.standing import set_standing
from router.answers.answering import answer
from router.answers.drafts import draft_of
from router.answers.publishing import set_consent
from router.answers.release import parts_of, released_answers, versions
from router.assignment.options import RoutingOptions
from router.assignment.policy import Priority
from router.corpus.store import FatwaRecord, find_fatwa, store_fatwas
from router.mail.models import Mail
from router.questions.clarification import clarify
from router.questions.erasure import erase
from router.questions.states import EventKind, Status
from router.questions.withdrawal import withdraw
from router.web.question.splitting import suggested_parts
from router.web.question.story import SENTENCES
from tests.support.browsing import html, submit, words
from tests.support.factories import (
    ask,
    classify_as,
    make_mufti,
    make_site,
    make_user,
    run_routing,
)

MARKUP = '</textarea><script>alert("x")</script> & <b>{name}</b> {{ 7 * 7 }}'


@pytest.fixture
def site(db):
    return make_site(db)


@pytest.fixture
def mufti(db):
    return make_mufti(db, "fasting", name="Amin")


@pytest.fixture
def question(db, site, mufti):
    return ask(db, site, {"fasting": 0.9, "medicine": 0.07}, may_publish=True)


@pytest.fixture
def client(client_for, mufti):
    return client_for(mufti)


@pytest.fixture
def press(db, client, question):
    """Opens the question's page, fills a form on it and presses its button."""

    def press(button, on=client, path="", **fields):
        response = submit(on, on.get(page(question) + path), button, **fields)
        db.expire_all()
        return response

    return press


def page(question):
    return f"/questions/{question.public_id}"


def released(db, question):
    return released_answers(db, [question])[question.id]


@pytest.mark.parametrize("desk", ["sqlite", "postgres"], indirect=True)
def test_answering_opens_the_next_question(db, site, question, press):
    following = ask(db, site)
    response = press("Send and go to the next", text="يجوز.\r\nوالله أعلم.")
    assert response.request.path == page(following)
    assert released(db, question).text == "يجوز.\nوالله أعلم."


def test_the_page_says_why_the_question_came(client, question):
    assert "Fasting and i'tikaf, and it fits your specialities" in words(client.get(page(question)))


def test_every_kind_of_event_has_a_sentence():
    assert set(SENTENCES) == set(EventKind)


def test_one_tap_corrects_the_topic(question, press):
    response = press("Medicine")
    assert (question.topic, question.topic_source) == ("medicine", "corrected")
    assert words(response, "[aria-pressed=true]").endswith("confirmed")


def test_a_draft_and_a_phrase_are_saved_without_a_script(db, question, mufti, press):
    press("Save the draft", text="\nيجوز.")
    press("والله أعلم.")
    assert draft_of(db, question, mufti).text == "\nيجوز.\nوالله أعلم."
    assert question.status is Status.ASSIGNED


def test_saving_from_a_stale_page_shows_both_texts_and_overwrites_neither(client, question, press):
    stale = client.get(page(question))
    press("Save the draft", text="first")
    refused = submit(client, stale, "Save the draft", text="second")
    assert refused.status_code == 409
    assert (words(refused, "#text"), words(refused, "[data-other]")) == ("second", "first")
    assert words(submit(client, refused, "Save the draft"), "#text") == "second"


def test_an_answer_to_a_question_withdrawn_meanwhile_is_shown_not_lost(db, client, question):
    opened = client.get(page(question))
    withdraw(db, question)
    db.commit()
    refused = submit(client, opened, "Send and go to the next", text="جواب طويل")
    assert "while the question is “Withdrawn”" in words(refused, "[role=alert]")
    assert "جواب طويل" in words(refused)


def test_an_answer_to_a_question_taken_away_meanwhile_is_shown_not_lost(client, question, press):
    opened = client.get(page(question))
    press("Hand it back")
    refused = submit(client, opened, "Send and go to the next", text="جواب طويل")
    assert (refused.status_code, words(refused, "textarea")) == (404, "جواب طويل")


def test_an_answer_sent_after_the_sign_in_ended_is_shown_not_lost(client, question):
    opened = client.get(page(question))
    client.delete_cookie("desk")
    refused = submit(client, opened, "Send and go to the next", text="جواب طويل")
    assert (refused.status_code, words(refused, "textarea")) == (401, "جواب طويل")


def test_a_refused_form_stays_open_with_its_words_and_leaves_the_others_alone(
    db, client, question, press
):
    colleague = make_mufti(db, "fasting")
    press("Save the draft", text="my draft")
    opened = client.get(page(question))
    colleague.active = False
    db.commit()
    refused = submit(client, opened, "Ask for advice", colleague=colleague.id, text="your view?")
    assert "cannot be consulted" in words(refused, "[role=alert]")
    assert words(refused, "details[open] textarea") == "your view?"
    assert words(refused, "#text") == "my draft"


@pytest.mark.parametrize(
    ("button", "status", "opening"),
    [
        ("Send this reply", Status.ATTEND_IN_PERSON, "هذه المسألة"),
        ("Decline the question", Status.DECLINED, "نعتذر"),
    ],
)
def test_other_outcomes_start_from_words_in_the_askers_language(
    db, question, press, button, status, opening
):
    press(button)
    assert question.status is status
    assert released(db, question).text.startswith(opening)


def test_a_clarification_comes_back_to_the_same_page(db, client, question, press):
    press("Ask the asker", text="كم يومًا؟")
    assert "Awaiting clarification" in words(client.get("/queue"))
    clarify(db, question, "ثلاثة أيام.")
    run_routing(db)
    assert "The asker clarified" in words(client.get("/queue"))
    assert words(client.get(page(question)), ".asked .remark .prose") == "كم يومًا؟ ثلاثة أيام."


def test_a_transfer_carries_its_note_and_leaves_the_sender_no_view(
    db, client, client_for, question, press
):
    colleague = make_mufti(db, "medicine")
    assert press("Pass it on", mufti=colleague.id, note="فيه طب.").request.path == "/queue"
    theirs = words(client_for(colleague).get(page(question)))
    assert "فيه طب." in theirs and "passed on by Amin" in theirs
    assert client.get(page(question)).status_code == 404


def test_a_question_is_marked_urgent_and_ordinary_again(question, press):
    press("Mark urgent")
    assert question.priority == Priority.URGENT
    press("It is not urgent")
    assert question.priority == Priority.NORMAL


def test_a_colleague_advises_but_cannot_answer(db, client, client_for, question, press):
    colleague = make_mufti(db, "medicine")
    theirs = client_for(colleague)
    press("Ask for advice", colleague=colleague.id, text="ما رأيك؟")
    assert question.text in words(theirs.get("/queue"))
    assert not html(theirs.get(page(question))).css("#text")
    press("Send the advice", on=theirs, text="أرى الجواز.")
    assert "Advice has come" in words(client.get("/queue"))
    assert "أرى الجواز." in words(client.get(page(question)), ".notes")


def test_a_part_shows_its_whole(db, client, question, press):
    parts = ["هل يفطر الكحل؟", "", "وهل تفطر الحجامة؟"]
    press("Split it", path="/split", text=parts)
    assert question.status is Status.SPLIT
    first, _second = db.scalars(parts_of(question)).all()
    classify_as(db, first, "fasting")
    run_routing(db)
    shown = client.get(page(first))
    assert "الكحل" in words(shown, ".asked") and question.text in words(shown, ".context")
    assert "الحجامة" in words(client.get(page(question)))


def test_one_part_is_refused_and_kept(press):
    refused = press("Split it", path="/split", text=["وحده؟", ""])
    assert (refused.status_code, words(refused, "#part-1")) == (422, "وحده؟")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("سلام. أيجوز؟؟ وكم؟\nشكرًا", ["سلام. أيجوز؟؟", "وكم؟\nشكرًا"]),
        ("Why?! And when?", ["Why?!", "And when?"]),
        ("بلا علامة", ["بلا علامة"]),
    ],
)
def test_suggested_parts_end_at_question_marks_and_drop_nothing(text, parts):
    assert suggested_parts(text) == parts


def test_a_referral_is_found_by_search_and_quoted_whole(db, client, question, press):
    text = "لا يفطر.\r\nوالله أعلم."
    fatwa = FatwaRecord(source="archive", question="الكحل للصائم", answer=text, url="javascript:x")
    store_fatwas(db, [fatwa])
    db.commit()
    found = client.get(f"{page(question)}/refer", query_string={"words": "والكُحل"})
    shown = client.get(html(found).css(".item-link::attr(href)").get())
    assert "javascript:" not in shown.text
    submit(client, shown, "Send this fatwa", note="انظر:")
    db.expire_all()
    assert text in released(db, question).text
    assert question.status is Status.REFERRED


def test_a_group_highlights_differences_and_keeps_its_unticking(db, site, client_for):
    client = client_for(make_mufti(db, "fasting", capacity=1))
    asked = "هل يجوز استعمال معجون الأسنان في نهار رمضان للصائم"
    own, alike, other = (ask(db, site, text=asked + end) for end in ("؟", " ؟", " وبلعه؟"))
    shown = client.get(f"{page(own)}/group")
    assert words(shown, "mark") == "وبلعه"
    shown = submit(client, shown, "والله أعلم.", ticked=alike.public_id, text="يجوز.")
    assert "You answered 2 questions" in words(submit(client, shown, "Send it to this asker"))
    db.expire_all()
    assert released(db, alike).text == "يجوز.\nوالله أعلم."
    assert other.status is Status.WAITING


def test_a_correction_keeps_the_earlier_answer_in_view(db, question, press):
    press("Send and go to the next", text="يجوز.")
    shown = press("Send the correction", text="لا يجوز.", note="سهو")
    assert released(db, question).text == "لا يجوز."
    assert "Released, and later corrected يجوز." in words(shown)


def test_an_unsent_correction_waits_in_the_queue_until_discarded(client, question, press):
    press("Send and go to the next", text="يجوز.")
    press("Save the draft", text="لا يجوز.")
    assert "Corrections that you have not sent" in words(client.get("/queue"))
    assert words(press("Discard the draft"), "#text") == "يجوز."
    assert "Corrections" not in words(client.get("/queue"))


def test_publishing_waits_for_contact_details_to_go_and_can_be_retracted(
    db, client, question, press
):
    press("Send and go to the next", text="يجوز.")
    refused = press("Publish the fatwa", path="/publish", title="ع", question_text="<i> a@b.org")
    assert (words(refused, "mark"), question.published_as) == ("a@b.org", None)
    assert not html(refused).css("main i")
    submit(client, refused, "Publish the fatwa", question_text="ما الحكم؟")
    db.expire_all()
    assert find_fatwa(db, question.published_as).question == "ما الحكم؟"
    assert words(client.get(f"{page(question)}/publish"), "#question_text") == "ما الحكم؟"
    press("Retract the publication")
    assert question.published_as is None


def test_without_consent_publishing_is_not_offered(db, site, mufti, client):
    private = ask(db, site)
    answer(db, private, mufti, "يجوز.")
    db.commit()
    assert "for publication" not in words(client.get(page(private)))
    assert client.get(f"{page(private)}/publish").status_code == 403


def test_a_follow_up_shows_the_earlier_question_and_answer(db, site, client, question, press):
    press("Send and go to the next", text="الجواب الأول.")
    shown = words(client.get(page(ask(db, site, follow_up_to=question.public_id))), ".context")
    assert question.text in shown and "الجواب الأول." in shown


def test_a_follow_up_never_shows_a_man_what_was_meant_for_a_woman(db, site, mufti, client):
    scholar = make_mufti(db, "fasting", is_woman=True)
    first = ask(db, site, woman_scholar=True)
    follow_up = ask(db, site, follow_up_to=first.public_id)
    follow_up.woman_scholar, follow_up.assignee_id = False, mufti.id
    db.commit()
    assert first.assignee_id == scholar.id
    assert first.text not in client.get(page(follow_up)).text


@pytest.fixture
def reviewer(db, site, question, mufti, client_for):
    site.needs_review = True
    db.commit()
    answer(db, question, mufti, "يجوز.")
    db.commit()
    return client_for(make_user(db, "reviewer"))


def test_a_reviewers_edit_is_released_and_the_original_kept(db, question, reviewer, press):
    assert press("Release with my edits", on=reviewer, text="يكره.").request.path == "/review"
    assert [each.text for each in versions(db, question)] == ["يجوز.", "يكره."]
    assert released(db, question).text == "يكره."


def test_a_returned_answer_comes_back_as_the_draft_with_its_note(
    db, client, question, reviewer, press
):
    press("Return it", on=reviewer, note="اذكر الدليل.")
    run_routing(db)
    assert "Returned by the reviewer" in words(client.get("/queue"))
    shown = client.get(page(question))
    assert words(shown, "#text") == "يجوز." and "اذكر الدليل." in words(shown, ".notes")


def test_an_operator_sees_no_note_and_no_unreleased_answer(
    db, site, client_for, question, reviewer
):
    operator = client_for(make_user(db, "operator", "mufti", site=site))
    shown = operator.get(page(question), follow_redirects=True)
    refused = operator.post(f"{page(question)}/hand-back")
    for response in (shown, refused):
        assert question.text in response.text and "يجوز." not in response.text


def test_an_admin_steers_a_waiting_question(db, site, mufti, client_for):
    admin = client_for(make_user(db, "admin"))
    waiting = ask(db, site, language="fr")
    submit(admin, admin.get(page(waiting)), "Set the language", language="Arabic")
    submit(admin, admin.get(page(waiting)), "Pass it on", mufti=mufti.id)
    db.expire_all()
    assert (waiting.language, waiting.assignee_id) == ("ar", mufti.id)


def test_an_erased_question_shows_none_of_its_words(db, client, question, press):
    text = question.text
    press("Send and go to the next", text="الجواب الخاص.")
    erase(db, question)
    db.commit()
    shown = words(client.get(page(question)))
    assert "erased" in shown and text not in shown and "الجواب الخاص." not in shown


def test_the_distress_contact_sees_and_closes_their_alerts(db, site, mufti, client, client_for):
    user = make_user(db, "reviewer")
    RoutingOptions(distress_contact_id=user.id).save(db)
    question = ask(db, site, text="أفكر في الانتحار وأريد أن أقتل نفسي، فماذا أفعل؟")
    contact = client_for(user)
    assert "signs of danger" in words(contact.get("/account"), ".notice")
    assert question.text in words(contact.get(page(question)))
    assert question.text not in words(client.get("/danger"))
    assert client.post("/danger/1").status_code == 404
    closed = submit(contact, contact.get("/danger"), "I have dealt with this")
    assert "No alert is open" in words(closed)


def test_a_contact_who_becomes_an_operator_no_longer_sees_other_sites_distress(
    db, site, client_for
):
    user, admin = make_user(db, "triager"), make_user(db, "admin")
    RoutingOptions(distress_contact_id=user.id).save(db)
    elsewhere = make_site(db).id
    set_standing(db, user, roles=[Role.OPERATOR], active=True, site_id=elsewhere, actor=admin)
    question = ask(db, site, text="أفكر في الانتحار وأريد أن أقتل نفسي، فماذا أفعل؟")
    former = client_for(user)
    assert former.get(page(question)).status_code == 404
    for listing in ("/questions", "/danger"):
        assert question.text not in words(former.get(listing))
    assert [mail.user for mail in db.scalars(sa.select(Mail))] == [admin]


@pytest.mark.parametrize(
    ("button", "field"),
    [("Ask the asker", "text"), ("Decline the question", "text"), ("Hand it back", "note")],
)
def test_words_are_kept_when_their_form_has_left_the_page(db, client, question, button, field):
    opened = client.get(page(question))
    withdraw(db, question)
    db.commit()
    refused = submit(client, opened, button, **{field: MARKUP})
    assert refused.status_code == 409
    assert MARKUP in words(refused)


def test_the_wording_for_publication_is_kept_when_consent_is_taken_back(
    db, client, mufti, question
):
    answer(db, question, mufti, "الجواب.")
    db.commit()
    opened = client.get(page(question) + "/publish")
    set_consent(db, question, False)
    db.commit()
    typed = {"question_text": "صياغة السؤال", "answer_text": "صياغة الجواب"}
    refused = submit(client, opened, "Publish the fatwa", title="عنوان", **typed)
    assert all(text in words(refused) for text in typed.values())


def test_markup_stays_text_on_every_page(db, site, client_for):
    site.name = MARKUP
    mufti = make_mufti(db, "fasting", name=MARKUP, roles=["admin", "triager"], capacity=1)
    client = client_for(mufti)
    question, _alike = (ask(db, site, text=MARKUP, language="ar", may_publish=True) for _ in "12")
    ask(db, site, {}, text=MARKUP)
    client.post("/account/phrases", data={"text": MARKUP})
    client.post(f"{page(question)}/draft", data={"text": MARKUP, "revision": 0})
    pages = [page(question) + path for path in ("", "/split", "/refer", "/group")]
    shown = [client.get(address) for address in (*pages, "/queue", "/triage", "/account")]
    client.post(f"{page(question)}/answer", data={"text": MARKUP})
    shown += [client.get(page(question) + path) for path in ("", "/publish")]
    for response in shown:
        assert MARKUP in words(response), response.request.path
        assert not html(response).css("body script, body b"), response.request.path
