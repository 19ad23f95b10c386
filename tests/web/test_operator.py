"""A site's operator submits and follows its questions, and looks after its keys and webhooks."""

import pytest
import sqlalchemy as sa

from router.answers.answering import answer
from router.answers.drafts import save_draft
from router.answers.publishing import publish
from router.assignment.policy import Priority
from router.assignment.steering import give_to
from router.questions.clarification import ask_for_clarification
from router.questions.models import Question
from router.questions.states import Status
from router.sites.keys import keys_of, site_with_key
from router.webhooks.models import Attempt, Delivery, DeliveryState, Failure
from router.webhooks.webhooks import add_webhook, webhooks_of
from tests.support.browsing import html, words
from tests.support.factories import ask, make_mufti, make_site, make_user, run_routing

NONCE = "0" * 32
HOOK = "https://hooks.example.org/desk"


@pytest.fixture
def site(db):
    return make_site(db)


@pytest.fixture
def client(db, site, client_for):
    return client_for(make_user(db, "operator", site=site))


def page_of(question):
    return f"/site/{question.site_id}/questions/{question.public_id}"


def stored(db):
    db.expire_all()
    return db.scalars(sa.select(Question).order_by(Question.id)).all()


def test_an_operator_starts_at_their_site_and_an_admin_chooses(db, site, client, client_for):
    other = make_site(db)
    assert client.get("/site/").location == f"/site/{site.id}/"
    admin = client_for(make_user(db, "admin"))
    assert html(admin.get("/site/")).css("main a::attr(href)").getall() == [
        f"/site/{each.id}/" for each in sorted((site, other), key=lambda each: each.name)
    ]
    assert admin.get(page_of(ask(db, other))).status_code == 200


def test_no_page_reaches_another_sites_things(db, site, client, dashboard):
    other = make_site(db)
    question, webhook = ask(db, other, asker_id="7"), add_webhook(db, other, HOOK)
    db.commit()
    rules = [rule for rule in dashboard.url_map.iter_rules() if rule.rule.startswith("/site/<")]
    assert len(rules) > 20
    for rule in rules:
        # Their site's address, and their things under our own site's address.
        for site_id in (other.id, site.id)[: len(rule.arguments)]:
            values = {"site_id": site_id, "id": question.public_id, "webhook_id": webhook.id}
            _, path = rule.build(values, append_unknown=False)
            send = client.get if "GET" in rule.methods else client.post
            assert send(path).status_code == 404, path
    assert stored(db)[0].text


def test_a_form_sent_twice_stores_one_question_with_all_that_was_entered(db, site, client):
    form = {
        "nonce": NONCE,
        "text": "ما حكم صيام المسافر؟\r\nأفيدونا",
        "external_id": "7",
        "asker_id": "a",
        "madhhab": "maliki",
        "needed_by": "2100-03-09",
        "woman_scholar": "1",
    }
    first, second = (client.post(f"/site/{site.id}/ask", data=form) for _ in range(2))
    [question] = stored(db)
    assert first.location == second.location == page_of(question)
    assert question.text == "ما حكم صيام المسافر؟\nأفيدونا"
    assert (question.external_id, question.asker_id, question.madhhab) == ("7", "a", "maliki")
    assert (question.woman_scholar, question.may_publish) == (True, False)
    assert question.needed_by.isoformat() == "2100-03-09T20:59:00+00:00"


def test_going_back_to_write_another_question_stores_it(db, site, client):
    for text in ("الأول", "الثاني"):
        client.post(f"/site/{site.id}/ask", data={"nonce": NONCE, "text": text})
    assert [question.text for question in stored(db)] == ["الأول", "الثاني"]


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ({"madhhab": "none"}, "The madhhab must be"),
        ({"language": "12"}, "The language must be"),
        ({"needed_by": "2001-01-01"}, "already passed"),
        ({"needed_by": "2900-01-01"}, "too far off"),
        ({"asker_id": "a" * 201}, "too long"),
        ({"country": "a\0"}, "NUL"),
    ],
)
def test_a_refused_question_shows_the_cause_and_keeps_the_text(db, site, client, field, cause):
    page = client.post(f"/site/{site.id}/ask", data={"nonce": NONCE, "text": "سؤالي", **field})
    assert page.status_code == 422
    assert cause in words(page, "[role=alert]")
    assert words(page, "textarea") == "سؤالي"
    assert stored(db) == []


def test_no_note_draft_or_unreleased_answer_reaches_an_operator(db, site, client):
    first = make_mufti(db, "fasting")
    question = ask(db, site)
    second = make_mufti(db, "fasting", needs_review=True)
    give_to(db, question, second.id, first, "SECRET note")
    save_draft(db, question, second, "SECRET draft", 0)
    db.commit()
    seen = [client.get(page_of(question))]
    answer(db, question, second, "SECRET proposal")
    db.commit()
    seen += [client.get(path) for path in (page_of(question), "/questions", f"/site/{site.id}/")]
    seen.append(client.post("/questions/export", data={"format": "csv"}))
    for page in seen:
        assert question.text in page.text
        assert "SECRET" not in page.text
    assert "Passed to another mufti" in words(seen[1], ".progress")


def test_an_operator_relays_a_clarification_and_reads_the_answer_as_text(db, site, client):
    mufti = make_mufti(db, "fasting")
    question = ask(db, site, text="<script>alert(1)</script> ما الحكم؟", language="ar")
    ask_for_clarification(db, question, mufti, "كم يومًا؟")
    db.commit()
    assert "Awaiting the asker's reply" in words(client.get(f"/site/{site.id}/"))
    assert "كم يومًا؟" in words(client.get(page_of(question)))
    client.post(page_of(question) + "/clarify", data={"text": "ثلاثة"})
    late = client.post(page_of(question) + "/clarify", data={"text": "بل أربعة"})
    assert (late.status_code, words(late, "textarea")) == (409, "بل أربعة")
    run_routing(db)
    answer(db, question, mufti, "<b>الجواب</b>")
    db.commit()
    page = client.get(page_of(question))
    assert words(page, ".answer .prose") == "<b>الجواب</b>"
    assert question.text in words(page)

    client.post(
        f"/site/{site.id}/ask",
        data={"nonce": NONCE, "text": "وبعد؟", "follow_up_to": question.public_id},
    )
    assert stored(db)[1].follow_up_to_id == question.id


def test_an_operator_hurries_withdraws_and_erases(db, site, client):
    question = ask(db, site)
    client.post(page_of(question) + "/urgency", data={"urgent": "1"})
    assert stored(db)[0].priority == Priority.URGENT
    client.post(page_of(question) + "/withdraw")
    assert stored(db)[0].status is Status.WITHDRAWN
    page = client.post(page_of(question) + "/erase", follow_redirects=True)
    assert "The question is erased." in words(page)
    assert stored(db)[0].text == ""


def test_taking_consent_back_retracts_the_publication(db, site, client):
    mufti, question = make_mufti(db, "fasting"), ask(db, site)
    client.post(page_of(question) + "/consent", data={"consent": "1"})
    answer(db, question, mufti, "الجواب")
    publish(db, question, mufti, title="العنوان العام", question_text="س", answer_text="ج")
    db.commit()
    assert "العنوان العام" in words(client.get(page_of(question)))
    client.post(page_of(question) + "/consent", data={"consent": "0"})
    assert stored(db)[0].published_as is None


def test_erasing_an_asker_is_counted_first_and_spares_everyone_else(db, site, client):
    for where, asker_id in ((site, "7"), (site, "7"), (site, "8"), (make_site(db), "7")):
        ask(db, where, asker_id=asker_id)
    path = f"/site/{site.id}/askers/erase"
    assert "has 2 questions" in words(client.post(path, data={"asker_id": "7"}))
    assert all(question.text for question in stored(db))
    client.post(path, data={"asker_id": "7", "confirmed": "1"})
    assert [bool(question.text) for question in stored(db)] == [False, False, True, True]
    assert "no question from an asker" in words(client.post(path, data={"asker_id": "7"}))


def test_an_operator_sets_the_help_text_and_the_form_but_not_the_quota(db, client_for):
    site = make_site(db, daily_quota=5)
    client = client_for(make_user(db, "operator", site=site))
    form = {"help_text": "اتصل بـ 937", "public_form": "1", "daily_quota": "9"}
    client.post(f"/site/{site.id}/askers", data=form)
    db.refresh(site)
    assert (site.help_text, site.public_form, site.daily_quota) == ("اتصل بـ 937", True, 5)
    question = ask(db, site, text="أفكر في الانتحار كل يوم")
    assert "937" in words(client.get(page_of(question)), ".help")


def test_a_key_is_shown_once_and_works_until_it_is_revoked(db, site, client):
    path = f"/site/{site.id}/keys"
    key = words(client.post(path), ".secret")
    assert site_with_key(db, key) == site
    assert key not in client.get(path).text
    client.post(f"{path}/revoke", data={"key": keys_of(db, site)[0].id})
    assert site_with_key(db, key) is None


def test_a_webhooks_secret_is_shown_only_when_it_is_made(db, site, client):
    path = f"/site/{site.id}/webhooks"
    refused = client.post(path, data={"url": "http://hooks.example.org"})
    assert "https://" in words(refused, "[role=alert]")
    secret = words(client.post(path, data={"url": HOOK}), ".secret")
    [webhook] = webhooks_of(db, site)
    assert webhook.secret == secret
    assert "whsec_" not in client.get(path).text + client.get(f"{path}/{webhook.id}").text
    fresh = words(client.post(f"{path}/{webhook.id}/secret"), ".secret")
    db.refresh(webhook)
    assert (webhook.secret, webhook.old_secret) == (fresh, secret)
    client.post(f"{path}/{webhook.id}/remove")
    assert webhooks_of(db, site) == []


def test_the_delivery_log_names_the_failure_and_replays(db, site, client):
    webhook = add_webhook(db, site, HOOK)
    question = ask(db, site)
    delivery = db.scalars(sa.select(Delivery)).one()
    delivery.state, delivery.next_attempt_at = DeliveryState.FAILED, None
    failed = {"milliseconds": 9, "status_code": 500, "failure": Failure.REJECTED}
    db.add(Attempt(delivery_id=delivery.id, at=delivery.queued_at, **failed))
    db.commit()
    path = f"/site/{site.id}/webhooks/{webhook.id}"
    log = client.get(f"{path}?state=failed")
    assert "The receiver answered with an error." in words(log)
    assert "HTTP 500" in words(log)
    assert page_of(question) in log.text
    client.post(f"{path}/replay", data={"delivery": delivery.id})
    client.post(f"{path}/test")
    assert len(html(client.get(f"{path}?state=pending")).css(".items li")) == 2
    assert not html(client.get(f"{path}?state=failed")).css(".items li")
