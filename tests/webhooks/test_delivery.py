"""Webhooks, from the event to a real receiver and the official verifier."""

import threading
from datetime import timedelta

import pytest
import sqlalchemy as sa
import standardwebhooks
from standardwebhooks.webhooks import WebhookVerificationError

from router import clock
from router.errors import Conflict, Forbidden, NotFound
from router.jobs.catalogue import JOBS
from router.oversight.alerts import open_alerts
from router.questions.erasure import erase
from router.webhooks import couriers, log, messages, retries, webhooks
from router.webhooks.couriers import start_couriers
from router.webhooks.models import Attempt, Delivery, DeliveryState, Failure
from tests.support.factories import ask, make_mufti, make_site, make_user, run_routing
from tests.support.servers import wait_until

TEXT = 'ما حكمُ صيامِ المسافر؟ \u200f"ﷺ"\n﴿فَعِدَّةٌ مِنْ أَيَّامٍ أُخَرَ﴾ 🌙'


def verified(secret, request):
    return standardwebhooks.Webhook(secret).verify(request.body, request.headers)


def states(db, webhook):
    return [delivery.state for delivery in reversed(log.deliveries(db, webhook))]


def hang(receiver):
    """Make the receiver hold each request until the event is set."""
    released, respond = threading.Event(), receiver.respond
    receiver.respond = lambda handler: (released.wait(), respond(handler))
    return released


def test_the_official_verifier_accepts_an_arabic_body(db, site, webhook, receiver, deliver):
    make_mufti(db, "fasting", name="الشيخ أحمد")
    question = ask(db, site, text=TEXT)
    deliver()
    [request] = receiver.requests
    payload = verified(webhook.secret, request)
    assert payload["type"] == "question.assigned"
    assert (payload["data"]["id"], payload["data"]["text"]) == (question.public_id, TEXT)
    assert payload["data"]["assignee"] == {"name": "الشيخ أحمد"}
    assert states(db, webhook) == [DeliveryState.DELIVERED]


def test_news_arrives_in_order_and_once(db, site, webhook, receiver, deliver, monkeypatch):
    monkeypatch.setattr(couriers, "BATCH", 3)
    asked = [ask(db, site).public_id for _ in range(7)]
    deliver()
    deliver()
    assert [request.json["data"]["id"] for request in receiver.requests] == asked


def test_a_site_hears_nothing_of_another_s_questions(db, webhook, receiver, deliver):
    ask(db, make_site(db))
    deliver()
    assert receiver.requests == []


def test_a_change_that_is_rolled_back_is_never_told(db, site, webhook):
    erase(db, ask(db, site, routed=False))
    db.rollback()
    assert states(db, webhook) == []


def test_a_routing_batch_reads_the_webhooks_once(desk, db):
    site = make_site(db)
    for _ in range(5):
        ask(db, site, routed=False)
    statements = []
    sa.event.listen(desk.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    run_routing(db)
    assert sum("webhooks" in sql or "deliveries" in sql for sql in statements) == 1


def test_retries_back_off_for_three_days_under_one_id(
    db, site, webhook, receiver, deliver, time_machine
):
    time_machine.move_to(clock.now(), tick=False)
    receiver.status = 500
    ask(db, site)
    deliver()
    [delivery] = log.deliveries(db, webhook)
    while delivery.next_attempt_at:
        time_machine.move_to(delivery.next_attempt_at + retries.LONGEST_REST)
        deliver()
    times = [attempt.at for attempt in delivery.attempts]
    assert timedelta(days=3) <= times[-1] - times[0] < timedelta(days=3, minutes=15)
    assert times[2] - times[1] < timedelta(minutes=10) < timedelta(hours=6) < times[12] - times[11]
    assert {request.headers["webhook-id"] for request in receiver.requests} == {delivery.message_id}
    assert delivery.state is DeliveryState.FAILED
    assert len(open_alerts(db)) == 2

    receiver.status = 200
    assert log.replay_undelivered(db, webhook) == 1
    deliver()
    assert verified(webhook.secret, receiver.requests[-1])["type"] == "question.queued"
    assert (delivery.state, open_alerts(db)) == (DeliveryState.DELIVERED, [])


def test_a_receiver_that_is_down_is_probed_and_not_flooded(
    db, site, webhook, receiver, deliver, time_machine
):
    time_machine.move_to(clock.now(), tick=False)
    receiver.status = 503
    for _ in range(9):
        ask(db, site)
    deliver()
    deliver()
    assert len(receiver.requests) == retries.DOWN_AFTER
    receiver.status = 200
    time_machine.shift(timedelta(seconds=10))
    deliver()
    assert states(db, webhook) == [DeliveryState.DELIVERED] * 9


def test_one_rejected_message_does_not_block_the_rest(db, site, webhook, receiver, deliver):
    respond = receiver.respond

    def reject_the_first(handler):
        receiver.status = 400 if len(receiver.requests) == 1 else 200
        respond(handler)

    receiver.respond = reject_the_first
    ask(db, site), ask(db, site)
    deliver()
    assert states(db, webhook) == [DeliveryState.PENDING, DeliveryState.DELIVERED]


def test_a_question_that_cannot_be_described_blocks_no_other(
    db, site, webhook, deliver, monkeypatch
):
    broken, describe = ask(db, site), messages.describe
    ask(db, site)

    def describe_all_but_one(db, questions):
        assert broken.id not in [question.id for question in questions]
        return describe(db, questions)

    monkeypatch.setattr(messages, "describe", describe_all_but_one)
    deliver()
    assert states(db, webhook) == [DeliveryState.PENDING, DeliveryState.DELIVERED]
    assert log.deliveries(db, webhook)[-1].attempts[0].failure is Failure.NOT_WRITTEN


def test_the_desk_s_own_long_outage_loses_nothing(db, site, webhook, deliver, time_machine):
    ask(db, site)
    time_machine.move_to(clock.now() + timedelta(days=5))
    deliver()
    assert states(db, webhook) == [DeliveryState.DELIVERED]


def test_retry_after_pauses_the_whole_webhook(db, site, webhook, receiver, deliver, time_machine):
    receiver.status, receiver.headers = 429, {"Retry-After": "600"}
    ask(db, site), ask(db, site)
    deliver()
    time_machine.move_to(clock.now() + timedelta(minutes=9))
    deliver()
    assert len(receiver.requests) == 1
    receiver.status = 200
    time_machine.shift(timedelta(minutes=2))
    deliver()
    assert states(db, webhook) == [DeliveryState.DELIVERED] * 2


def test_a_receiver_that_is_gone_is_left_alone_until_a_replay(db, site, webhook, receiver, deliver):
    receiver.status = 410
    for _ in range(2):
        ask(db, site)
        deliver()
    assert (len(receiver.requests), states(db, webhook)) == (1, [DeliveryState.FAILED] * 2)
    receiver.status = 200
    log.replay_undelivered(db, webhook)
    ask(db, site)
    deliver()
    assert states(db, webhook) == [DeliveryState.DELIVERED] * 3


def test_a_replay_after_erasure_holds_no_private_word(db, site, webhook, receiver, deliver):
    question = ask(db, site, text=TEXT, asker_id="asker-77")
    deliver()
    erase(db, question)
    log.replay(db, webhook, log.deliveries(db, webhook)[-1].id)
    deliver()
    assert sorted(receiver.types[1:]) == ["question.erased", "question.queued"]
    for request in receiver.requests[1:]:
        assert "المسافر" not in request.body.decode() and b"asker-77" not in request.body


def test_a_hanging_receiver_holds_up_no_worker_no_site_and_no_writer(
    desk, db, site, webhook, receiver, start_receiver
):
    released, other_site, other = hang(receiver), make_site(db), start_receiver()
    webhooks.add_webhook(db, other_site, other.url)
    ask(db, site)
    JOBS["webhooks"].run(desk)
    assert receiver.reached.wait(60)
    assert desk.engine.pool.checkedout() == 0
    ask(db, other_site)
    for courier in start_couriers(desk):
        courier.join()
    assert (len(other.requests), states(db, webhook)) == (1, [DeliveryState.PENDING])
    released.set()
    wait_until(lambda: db.refresh(webhook) or webhook.lease is None)
    assert len(receiver.requests) == 1


def test_racing_workers_claim_a_webhook_once(desk, db, site, webhook, receiver):
    released, started, gate = hang(receiver), [], threading.Barrier(6)
    ask(db, site)
    racers = [
        threading.Thread(target=lambda: (gate.wait(), started.extend(start_couriers(desk))))
        for _ in range(6)
    ]
    for racer in racers:
        racer.start()
    for racer in racers:
        racer.join()
    released.set()
    [courier] = started
    courier.join()
    assert len(receiver.requests) == 1


def test_a_courier_whose_lease_lapsed_is_replaced_and_writes_nothing(
    desk, db, site, webhook, receiver, deliver, time_machine
):
    released = hang(receiver)
    ask(db, site)
    [stalled] = start_couriers(desk)
    wait_until(lambda: receiver.requests)
    del receiver.respond
    time_machine.move_to(clock.now() + couriers.LEASE * 2)
    deliver()
    receiver.status = 500
    released.set()
    stalled.join()
    [delivery] = log.deliveries(db, webhook)
    assert [attempt.status_code for attempt in delivery.attempts] == [204]


def test_both_secrets_sign_for_a_day_after_a_rotation(db, webhook, receiver, deliver, time_machine):
    old, new = webhook.secret, webhooks.rotate_secret(db, webhook)
    log.send_test(db, webhook)
    deliver()
    assert verified(old, receiver.requests[0]) == verified(new, receiver.requests[0])
    time_machine.move_to(clock.now() + timedelta(hours=25))
    log.send_test(db, webhook)
    deliver()
    assert verified(new, receiver.requests[1])["type"] == "webhook.test"
    with pytest.raises(WebhookVerificationError, match="signature"):
        verified(old, receiver.requests[1])


def test_a_revoked_secret_stops_signing_at_once(db, webhook, receiver, deliver):
    old = webhook.secret
    webhooks.rotate_secret(db, webhook, revoke_old=True)
    log.send_test(db, webhook)
    deliver()
    with pytest.raises(WebhookVerificationError, match="signature"):
        verified(old, receiver.requests[0])


def test_a_test_goes_first_and_is_not_retried(db, site, webhook, receiver, deliver):
    receiver.status = 500
    ask(db, site)
    test = log.send_test(db, webhook)
    deliver()
    assert (receiver.types[0], test.state) == ("webhook.test", DeliveryState.FAILED)


def test_a_removed_webhook_is_sent_nothing_and_forgets_its_secret(
    db, site, webhook, receiver, deliver
):
    ask(db, site)
    webhooks.remove_webhook(db, webhook)
    ask(db, site)
    deliver()
    assert (receiver.requests, webhook.secret, webhooks.webhooks_of(db, site)) == ([], "", [])


def test_no_site_reaches_another_s_webhook_or_log(db, site, webhook, receiver):
    other_site = make_site(db)
    other = webhooks.add_webhook(db, other_site, receiver.url)
    with pytest.raises(NotFound):
        webhooks.get_webhook(db, other_site, webhook.id)
    for delivery_id in (log.send_test(db, webhook).id, 10**30):
        with pytest.raises(NotFound):
            log.replay(db, other, delivery_id)
    assert log.deliveries(db, other) == []


def test_a_site_s_webhooks_are_few_and_distinct(db, site, webhook, receiver):
    with pytest.raises(Conflict, match="already"):
        webhooks.add_webhook(db, site, receiver.url)
    with pytest.raises(Conflict, match="at most 5"):
        for number in range(5):
            webhooks.add_webhook(db, site, f"{receiver.url}/{number}")


def test_only_an_admin_allows_private_addresses(db, site):
    with pytest.raises(Forbidden):
        webhooks.set_allowed_networks(db, ["10.0.0.0/8"], make_user(db, "operator", site=site))


def test_the_log_keeps_a_month_and_whatever_is_pending(
    desk, db, site, webhook, deliver, time_machine
):
    ask(db, site)
    deliver()
    ask(db, site)
    log.forget_old_deliveries(desk)
    assert len(states(db, webhook)) == 2
    time_machine.move_to(clock.now() + timedelta(days=31))
    log.forget_old_deliveries(desk)
    assert db.scalars(sa.select(Delivery.state)).all() == [DeliveryState.PENDING]
    assert db.scalars(sa.select(Attempt)).all() == []
