"""What follows an attempt: when the delivery is tried again, and when admins are told."""

import random
from datetime import datetime, timedelta
from http import HTTPStatus
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.oversight.alerts import clear_alert, raise_alert
from router.webhooks.models import Attempt, Delivery, DeliveryState, Failure, Webhook

GIVE_UP_AFTER = timedelta(days=3)
# The last pause repeats.
PAUSES = [timedelta(seconds=s) for s in (5, 30, 120, 600, 1800, 3600, 7200, 14_400, 21_600)]
# After this many failures in a row a receiver is down, and is probed with one delivery at a time.
DOWN_AFTER = 5
FIRST_REST = timedelta(seconds=5)
LONGEST_REST = timedelta(minutes=5)
LONGEST_RETRY_AFTER = timedelta(hours=1)
ALERT_AFTER = timedelta(hours=1)


class Outcome(NamedTuple):
    at: datetime
    milliseconds: int
    status_code: int | None = None
    failure: Failure | None = None
    retry_after: timedelta | None = None


def note_outcome(db: Session, webhook: Webhook, delivery: Delivery, outcome: Outcome) -> None:
    db.add(
        Attempt(
            delivery_id=delivery.id,
            at=outcome.at,
            milliseconds=outcome.milliseconds,
            status_code=outcome.status_code,
            failure=outcome.failure,
        )
    )
    if outcome.failure is None:
        delivery.state, delivery.next_attempt_at = DeliveryState.DELIVERED, None
        if webhook.failing_since:
            resume(db, webhook)
    elif delivery.event_id is None:
        # Whoever sent a test is watching, and wants its result rather than a retry.
        delivery.state, delivery.next_attempt_at = DeliveryState.FAILED, None
    else:
        _try_again_later(db, webhook, delivery)
        _note_trouble(db, webhook, outcome)


def resume(db: Session, webhook: Webhook) -> None:
    """Treat the receiver as well again."""
    webhook.failures_in_a_row, webhook.gone = 0, False
    webhook.failing_since = webhook.resting_until = None
    clear_alert(db, _failing_key(webhook))


def clear_alerts(db: Session, webhook: Webhook) -> None:
    clear_alert(db, _failing_key(webhook))
    clear_alert(db, _given_up_key(webhook))


def _try_again_later(db: Session, webhook: Webhook, delivery: Delivery) -> None:
    now, deadline = clock.now(), delivery.queued_at + GIVE_UP_AFTER
    if now >= deadline:
        _give_up(db, webhook, Delivery.id == delivery.id)
        return
    # Jitter spreads out the deliveries that one outage has bunched together.
    pause = PAUSES[min(delivery.failures, len(PAUSES) - 1)] * random.uniform(1, 1.2)
    delivery.failures += 1
    delivery.next_attempt_at = min(now + pause, deadline)


def _note_trouble(db: Session, webhook: Webhook, outcome: Outcome) -> None:
    now = clock.now()
    webhook.failures_in_a_row += 1
    webhook.failing_since = webhook.failing_since or now
    if outcome.status_code == HTTPStatus.GONE:
        webhook.gone = True
        _give_up(db, webhook, sa.true())
        return
    rest = min(outcome.retry_after or timedelta(), LONGEST_RETRY_AFTER)
    if (doublings := webhook.failures_in_a_row - DOWN_AFTER) >= 0:
        rest = max(rest, min(FIRST_REST * 2 ** min(doublings, 10), LONGEST_REST))
        # Only a receiver seen to be down costs a delivery its turn; the desk's own outage does not.
        _give_up(db, webhook, Delivery.queued_at <= now - GIVE_UP_AFTER)
    webhook.resting_until = now + rest if rest else None
    if now - webhook.failing_since >= ALERT_AFTER:
        raise_alert(
            db,
            _failing_key(webhook),
            "The webhook of {site} at {host} has been failing for over an hour.",
            site=webhook.site.name,
            host=webhook.host,
        )


def _give_up(db: Session, webhook: Webhook, which: sa.ColumnElement[bool]) -> None:
    given_up = (
        sa.update(Delivery)
        .where(Delivery.webhook_id == webhook.id, Delivery.next_attempt_at.is_not(None), which)
        .values(state=DeliveryState.FAILED, next_attempt_at=None)
        .returning(Delivery.id)
    )
    if db.scalars(given_up, execution_options={"synchronize_session": "fetch"}).all():
        raise_alert(
            db,
            _given_up_key(webhook),
            "The desk has given up on some deliveries to {site} at {host}. "
            "Replay them when the site is ready.",
            site=webhook.site.name,
            host=webhook.host,
        )


def _failing_key(webhook: Webhook) -> str:
    return f"webhook:{webhook.id}:failing"


def _given_up_key(webhook: Webhook) -> str:
    return f"webhook:{webhook.id}:given_up"
