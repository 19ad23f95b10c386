"""The job that sends webhooks: a courier, in a thread of its own, for each that has news."""

import logging
import threading
import time
import uuid
from contextlib import closing
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from router import clock
from router.database import is_postgres, lock
from router.desk import Desk
from router.jobs.waking import wake
from router.logs import describe
from router.questions.models import Event
from router.webhooks.addresses import WebhookOptions
from router.webhooks.line import Line
from router.webhooks.messages import signed_headers, write_bodies
from router.webhooks.models import Delivery, Failure, Webhook
from router.webhooks.retries import Outcome, note_outcome

log = logging.getLogger(__name__)

# Longer than one attempt, and short enough that a killed courier is replaced within a minute.
LEASE = timedelta(seconds=30)
BATCH = 50
# A body unsent after this long is written afresh, so an erasure or a removal is heeded at once.
BATCH_SECONDS = 0.5
# A busy courier hands over after this long, so that the host is looked up again.
ROUND_SECONDS = 60


class _Batch(NamedTuple):
    webhook: Webhook
    options: WebhookOptions
    # Each with its body, or None if that could not be written.
    deliveries: list[tuple[Delivery, bytes | None]]


def deliver(desk: Desk) -> bool:
    """Returns at once: a receiver that hangs ties up its own courier, and no worker."""
    start_couriers(desk)
    return False


def start_couriers(desk: Desk, only: int | None = None) -> list[threading.Thread]:
    """Claim the webhooks that have news due. If this process dies, their leases lapse."""
    lease, now = uuid.uuid4().hex, clock.now()
    ready = _ready(now) if only is None else _ready(now) & (Webhook.id == only)
    with desk.transaction() as db:
        free = sa.select(Webhook.id).where(ready).with_for_update(skip_locked=True, key_share=True)
        due = db.scalars(free).all()
        if not due:
            return []
        # The condition is repeated for SQLite, which has no row locks.
        claim = sa.update(Webhook).where(Webhook.id.in_(due), ready)
        claim = claim.values(lease=lease, leased_until=now + LEASE)
        claimed = db.execute(claim.returning(Webhook.id, Webhook.url)).all()
    couriers = [
        threading.Thread(target=_Courier(desk, webhook_id, lease).run, args=(url,), daemon=True)
        for webhook_id, url in claimed
    ]
    for courier in couriers:
        courier.start()
    return couriers


def _ready(now: datetime) -> sa.ColumnElement[bool]:
    return sa.and_(
        Webhook.removed_at.is_(None),
        Webhook.leased_until.is_(None) | (Webhook.leased_until < now),
        Webhook.resting_until.is_(None) | (Webhook.resting_until <= now),
        sa.exists().where(Delivery.webhook_id == Webhook.id, Delivery.next_attempt_at <= now),
    )


class _Courier:
    """Sends one webhook's deliveries in order. No transaction is open while it waits on a site."""

    def __init__(self, desk: Desk, webhook_id: int, lease: str) -> None:
        self._desk = desk
        self._webhook_id = webhook_id
        self._still_ours = sa.select(Webhook).where(
            Webhook.id == webhook_id, Webhook.lease == lease
        )

    def run(self, url: str) -> None:
        hand_over_at = time.monotonic() + ROUND_SECONDS
        try:
            with closing(Line(url)) as line:
                while time.monotonic() < hand_over_at and (batch := self._next_batch()):
                    self._record(self._send(line, batch))
                self._release()
        except Exception as error:
            log.error("The courier of webhook %d failed: %s", self._webhook_id, describe(error))

    def _next_batch(self) -> _Batch | None:
        with self._desk.transaction() as db:
            webhook, now = db.scalar(self._still_ours), clock.now()
            if webhook is None or (webhook.resting_until and webhook.resting_until > now):
                return None
            due = db.scalars(
                sa.select(Delivery)
                .where(Delivery.webhook_id == webhook.id, Delivery.next_attempt_at <= now)
                .order_by(Delivery.next_attempt_at, Delivery.id)
                .limit(1 if webhook.failures_in_a_row else BATCH)
                .options(joinedload(Delivery.event).joinedload(Event.question))
            ).all()
            if not due:
                return None
            return _Batch(webhook, WebhookOptions.load(db), _with_bodies(db, list(due)))

    def _send(self, line: Line, batch: _Batch) -> dict[int, Outcome]:
        outcomes, stale_at = {}, time.monotonic() + BATCH_SECONDS
        for delivery, body in batch.deliveries:
            if body is None:
                outcome = Outcome(clock.now(), 0, failure=Failure.NOT_WRITTEN)
            else:
                headers = signed_headers(batch.webhook, delivery.message_id, body)
                outcome = line.post(headers, body, batch.options)
            outcomes[delivery.id] = outcome
            if outcome.failure or time.monotonic() > stale_at:
                break
        return outcomes

    def _record(self, outcomes: dict[int, Outcome]) -> None:
        with self._desk.transaction() as db:
            if webhook := self._hold(db):
                webhook.leased_until = clock.now() + LEASE
                sent = sa.select(Delivery).where(Delivery.id.in_(outcomes))
                by_id = {delivery.id: delivery for delivery in db.scalars(sent)}
                for delivery_id, outcome in outcomes.items():
                    note_outcome(db, webhook, by_id[delivery_id], outcome)

    def _release(self) -> None:
        with self._desk.transaction() as db:
            if webhook := self._hold(db):
                webhook.lease = webhook.leased_until = None
                # News that came since the last batch woke a job that found this webhook taken.
                wake(db, "webhooks")

    def _hold(self, db: Session) -> Webhook | None:
        if not is_postgres(db):
            lock(db, "webhooks")
        return db.scalar(self._still_ours.with_for_update(key_share=True))


def _with_bodies(db: Session, deliveries: list[Delivery]) -> list[tuple[Delivery, bytes | None]]:
    """A question that cannot be described fails its own deliveries and blocks no others."""
    try:
        return list(zip(deliveries, write_bodies(db, deliveries), strict=True))
    except sa.exc.DBAPIError:
        raise
    except Exception as error:
        if len(deliveries) > 1:
            return _with_bodies(db, deliveries[:1])
        log.error("Delivery %d could not be written: %s", deliveries[0].id, describe(error))
        return [(deliveries[0], None)]
