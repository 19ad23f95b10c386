"""Drafts, review, release, correction, groups and publication."""

import pytest

from router.answers import answering, groups, publishing, review
from router.answers.contact_details import contact_details
from router.answers.drafts import StaleDraft, draft_of, save_draft
from router.answers.release import versions
from router.api.representation import describe
from router.corpus.store import FatwaRecord, find_fatwa, store_fatwas
from router.errors import Conflict, InvalidInput, NotFound
from router.oversight.alerts import open_alerts
from router.questions.listing import news_for
from tests.support.factories import ask, make_mufti, make_site, make_user, run_routing


@pytest.fixture
def mufti(db):
    return make_mufti(db, "worship", "family", capacity=1)


@pytest.fixture
def site(db):
    return make_site(db)


def seen_by_site(db, question):
    return describe(db, [question])[0]


def test_a_stale_tab_cannot_overwrite_a_newer_draft(db, site, mufti):
    question = ask(db, site)
    first = save_draft(db, question, mufti, "أول", 0).revision
    save_draft(db, question, mufti, "أول وثان", first)
    with pytest.raises(StaleDraft) as stale:
        save_draft(db, question, mufti, "من لسان آخر", first)
    assert stale.value.draft.text == "أول وثان"


def test_an_answer_is_released_exactly_as_written_and_only_once(db, site, mufti):
    question, text = ask(db, site), "  قال تعالى: ﴿وَأَن تَصُومُواْ خَيۡرٞ لَّكُمۡ﴾\n\nوالله أعلم. "
    answering.answer(db, question, mufti, text)
    assert seen_by_site(db, question).answer == text
    with pytest.raises(Conflict):
        answering.answer(db, question, mufti, text)


@pytest.mark.parametrize("required_by", ["site", "mufti"])
def test_the_site_sees_nothing_until_review_approves(db, required_by):
    site = make_site(db, needs_review=required_by == "site")
    mufti = make_mufti(db, "fasting", needs_review=required_by == "mufti")
    reviewer, question = make_user(db, "reviewer"), ask(db, site)
    proposed = answering.answer(db, question, mufti, "جواب")
    assert (question.status, seen_by_site(db, question).answer) == ("in_review", None)
    review.approve(db, question, proposed.id, reviewer, "جواب محرر")
    assert seen_by_site(db, question).answer == "جواب محرر"
    assert [each.text for each in versions(db, question)] == ["جواب", "جواب محرر"]


def test_nobody_reviews_their_own_answer(db, site):
    senior = make_mufti(db, "fasting", roles=["reviewer"], needs_review=True)
    question = ask(db, site)
    proposed = answering.answer(db, question, senior, "جواب")
    with pytest.raises(Conflict):
        review.approve(db, question, proposed.id, senior)


def test_a_returned_answer_comes_back_to_its_author_as_their_draft(db, mufti):
    site, reviewer = make_site(db, needs_review=True), make_user(db, "reviewer")
    question = ask(db, site)
    proposed = answering.answer(db, question, mufti, "جواب")
    make_mufti(db, "fasting")
    review.send_back(db, question, proposed.id, reviewer, "اذكر الدليل")
    run_routing(db)
    assert (question.assignee, draft_of(db, question, mufti).text) == (mufti, "جواب")
    assert "اذكر الدليل" not in seen_by_site(db, question).model_dump_json()


def test_a_correction_keeps_the_old_answer_and_tells_the_site(db, site, mufti):
    question = ask(db, site)
    answering.answer(db, question, mufti, "أول")
    answering.correct(db, question, mufti, "ثان")
    assert [(a.text, a.state) for a in versions(db, question)] == [
        ("أول", "superseded"),
        ("ثان", "released"),
    ]
    told = news_for(db, site, after_id=0, since=None, limit=10)
    assert [event.kind for event in told] == ["assigned", "released", "corrected"]


def test_a_released_answer_stands_while_its_correction_is_reviewed(db, site, mufti):
    question = ask(db, site)
    answering.answer(db, question, mufti, "أول")
    site.needs_review = True
    proposed = answering.correct(db, question, mufti, "ثان")
    assert seen_by_site(db, question).answer == "أول"
    review.approve(db, question, proposed.id, make_user(db, "reviewer"))
    assert seen_by_site(db, question).answer == "ثان"


def test_a_referral_quotes_the_earlier_fatwa_whole(db, site, mufti):
    store_fatwas(
        db, [FatwaRecord(id="old:1", source="archive", question="سؤال", answer="جَوَابٌ\nقديم")]
    )
    question = ask(db, site)
    answering.refer(db, question, mufti, "old:1", "سبق الجواب")
    seen = seen_by_site(db, question)
    assert (seen.status, seen.referred_to) == ("referred", "old:1")
    assert "جَوَابٌ\nقديم" in seen.answer


SURGE = "هل بخاخ الربو يفطر الصائم في نهار رمضان؟"


def test_a_group_is_answered_at_once_but_for_those_unticked(db, site, mufti):
    own = ask(db, site, text=SURGE)
    ticked = ask(db, site, text="السلام عليكم، هل بخاخُ الربو يفطر الصائم فى نهار رمضان")
    unticked = ask(db, site, text=SURGE)
    different = ask(db, site, text="هل يجب قضاء صيام رمضان على الحامل؟")
    barred = ask(db, site, text=SURGE, woman_scholar=True)
    assert groups.near_identical(db, own, mufti) == [ticked, unticked]
    forged = [q.public_id for q in (ticked, different, barred)]
    assert groups.answer_together(db, own, mufti, "جواب", forged) == [ticked]
    assert (seen_by_site(db, ticked).answer, ticked.assignee) == ("جواب", mufti)
    assert {q.status for q in (unticked, different, barred)} == {"waiting"}


@pytest.mark.parametrize("topic", ["divorce", "inheritance", {"fasting": 0.8, "divorce": 0.2}])
def test_divorce_and_inheritance_are_never_grouped(db, site, mufti, topic):
    own, other = ask(db, site, topic, SURGE), ask(db, site, topic, SURGE)
    assert groups.near_identical(db, own, mufti) == []
    with pytest.raises(Conflict):
        groups.answer_together(db, own, mufti, "جواب", [other.public_id])


def publish(db, question, mufti, text="ما حكم كذا؟"):
    return publishing.publish(
        db, question, mufti, title="عنوان", question_text=text, answer_text="جواب"
    )


def test_publishing_needs_consent_and_no_contact_details(db, site, mufti):
    question = ask(db, site, text="سؤالي الخاص")
    answering.answer(db, question, mufti, "جواب")
    with pytest.raises(Conflict, match="consent"):
        publish(db, question, mufti)
    publishing.set_consent(db, question, True)
    with pytest.raises(InvalidInput, match="contact details"):
        publish(db, question, mufti, "رقمي ٠٥٠١٢٣٤٥٦٧")
    assert find_fatwa(db, publish(db, question, mufti)).question == "ما حكم كذا؟"
    assert question.text == "سؤالي الخاص"


@pytest.mark.parametrize(
    "undo",
    [
        lambda db, question, mufti: publishing.retract(db, question, mufti),
        lambda db, question, mufti: publishing.set_consent(db, question, False),
        lambda db, question, mufti: answering.correct(db, question, mufti, "تصحيح"),
    ],
)
def test_a_fatwa_leaves_the_corpus_when_retracted_unconsented_or_corrected(db, site, mufti, undo):
    question = ask(db, site, may_publish=True)
    answering.answer(db, question, mufti, "جواب")
    fatwa_id = publish(db, question, mufti)
    undo(db, question, mufti)
    with pytest.raises(NotFound):
        find_fatwa(db, fatwa_id)


@pytest.mark.parametrize(
    "detail",
    [
        "a.b@example.org",
        "+966 50 123 4567",
        "٠١٠-١٢٣٤-٥٦٧٨",
        "wa.me/123",
        "@someone",
        "اسمي فلان بن فلان",
    ],
)
def test_contact_details_are_found(detail):
    text = f"للتواصل: {detail} ، عندي 85 جرامًا منذ سنة 1445"
    assert [text[start:end] for start, end in contact_details(text)] == [detail]


def test_a_seniors_correction_goes_out_under_their_own_name(db, site, mufti):
    senior = make_mufti(db, "finance", name="Senior", roles=["admin"])
    question = ask(db, site, may_publish=True)
    answering.answer(db, question, mufti, "يجوز.")
    answering.correct(db, question, senior, "لا يجوز.")
    assert seen_by_site(db, question).assignee.name == "Senior"
    published = publishing.publish(
        db, question, senior, title="حكم", question_text="ما الحكم؟", answer_text="لا يجوز."
    )
    assert find_fatwa(db, published).mufti == "Senior"


def test_what_triage_declined_can_be_answered_after_all_and_published(db, site):
    senior = make_mufti(db, "finance", roles=["admin"])
    question = ask(db, site, {}, may_publish=True)
    answering.decline_in_triage(db, question, senior, "ليس سؤالًا.")
    answering.correct(db, question, senior, "يجوز.")
    published = publishing.publish(
        db, question, senior, title="حكم", question_text="ما الحكم؟", answer_text="يجوز."
    )
    assert find_fatwa(db, published).mufti == senior.name


def test_a_returned_correction_spares_a_newer_draft_and_is_told_each_time(db, site, mufti):
    question, reviewer = ask(db, site), make_user(db, "reviewer")
    answering.answer(db, question, mufti, "الأول")
    site.needs_review = True
    proposed = answering.correct(db, question, mufti, "الثاني")
    save_draft(db, question, mufti, "الثالث", 0)
    review.send_back(db, question, proposed.id, reviewer, "راجعه")
    assert draft_of(db, question, mufti).text == "الثالث\n\nالثاني"
    [first] = open_alerts(db)

    proposed = answering.correct(db, question, mufti, "الرابع")
    assert open_alerts(db) == []
    review.send_back(db, question, proposed.id, reviewer, "راجعه")
    assert [alert.id > first.id for alert in open_alerts(db)] == [True]


def test_a_man_may_approve_but_not_reword_an_answer_meant_to_be_a_woman_s(db):
    woman, man = (
        make_mufti(db, "fasting", is_woman=True),
        make_mufti(db, "law", roles=["reviewer", "admin"]),
    )
    question = ask(db, make_site(db, needs_review=True), woman_scholar=True)
    proposed = answering.answer(db, question, woman, "جواب")
    with pytest.raises(Conflict, match="woman scholar"):
        review.approve(db, question, proposed.id, man, "غيره")
    review.approve(db, question, proposed.id, man)
    with pytest.raises(Conflict, match="woman scholar"):
        answering.correct(db, question, man, "غيره")
