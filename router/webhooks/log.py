"""A webhook's delivery log: reading it, replaying from it, sending a test, and trimming it."""

from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload, selectinload

from router import clock
from router.accounts.models import User
from router.desk import Desk
from router.errors import NotFound
from router.jobs.waking import wake
from router.oversight.audit import audit
from router.questions.models import Event, Question
from router.translatable import translatable
from router.webhooks.models import Delivery, DeliveryState, Failure, Webhook
from router.webhooks.outbox import webhooks_changed
from router.webhooks.retries import clear_alerts, resume

KEPT_FOR = timedelta(days=30)
BATCH = 1000
_LARGEST_ID = 2**31 - 1

FAILURE_MESSAGES = {
    Failure.REJECTED: translatable("The receiver answered with an error."),
    Failure.REDIRECTED: translatable("The receiver redirected. Give the final URL instead."),
    Failure.TIMED_OUT: translatable("The receiver did not answer in time."),
    Failure.UNKNOWN_HOST: translatable("The host's name could not be looked up."),
    Failure.PRIVATE_ADDRESS: translatable("The host has a private address that is not allowed."),
    Failure.NOT_HTTPS: translatable("Plain HTTP is used only for addresses that an admin allows."),
    Failure.BAD_CERTIFICATE: translatable("The receiver's TLS certificate could not be verified."),
    Failure.NO_CONNECTION: translatable("No connection could be made."),
    Failure.BAD_RESPONSE: translatable("The receiver hung up, or did not answer in HTTP."),
    Failure.NOT_WRITTEN: translatable("The desk could not write this message. See its log."),
}


def deliveries(
    db: Session,
    webhook: Webhook,
    *,
    state: DeliveryState | None = None,
    before: int | None = None,
    limit: int = 50,
) -> list[Delivery]:
    """Newest first, each with its attempts, event and question id. `before` is a delivery's id."""
    page = sa.select(Delivery).where(Delivery.webhook_id == webhook.id)
    if state:
        page = page.where(Delivery.state == state)
    if before is not None:
        page = page.where(Delivery.id < min(max(before, 0), _LARGEST_ID))
    page = page.options(
        selectinload(Delivery.attempts),
        joinedload(Delivery.event).joinedload(Event.question).load_only(Question.public_id),
    )
    return list(db.scalars(page.order_by(Delivery.id.desc()).limit(limit)))


def delivery_counts(db: Session, webhook: Webhook) -> dict[DeliveryState, int]:
    counts = sa.select(Delivery.state, sa.func.count()).where(Delivery.webhook_id == webhook.id)
    found = dict(db.execute(counts.group_by(Delivery.state)).all())
    return {state: found.get(state, 0) for state in DeliveryState}


def send_test(db: Session, webhook: Webhook, actor: User | None = None) -> Delivery:
    """Queue a `webhook.test` message, ahead of any backlog. Its result appears in the log."""
    test = Delivery(
        webhook=webhook,
        state=DeliveryState.PENDING,
        queued_at=clock.now(),
        next_attempt_at=webhook.created_at,
    )
    db.add(test)
    _send_now(db, webhook)
    audit(db, actor, "webhook.tested", site=webhook.site_id, webhook=webhook.id)
    return test


def replay(db: Session, webhook: Webhook, delivery_id: int, actor: User | None = None) -> None:
    """Send one delivery again, under the same `webhook-id`, whatever became of it."""
    if not (0 < delivery_id <= _LARGEST_ID and _requeue(db, webhook, Delivery.id == delivery_id)):
        raise NotFound("This webhook has no such delivery.")
    audit(db, actor, "webhook.replayed", webhook=webhook.id, delivery=delivery_id)


def replay_undelivered(db: Session, webhook: Webhook, actor: User | None = None) -> int:
    """Send now, in order, all the news that failed or awaits a retry; how many deliveries."""
    undelivered = (Delivery.state != DeliveryState.DELIVERED) & Delivery.event_id.is_not(None)
    count = _requeue(db, webhook, undelivered)
    clear_alerts(db, webhook)
    audit(db, actor, "webhook.replayed", webhook=webhook.id, count=count)
    return count


def _requeue(db: Session, webhook: Webhook, which: sa.ColumnElement[bool]) -> int:
    # The webhook's row first, as a courier locks it, or the two could deadlock.
    _send_now(db, webhook)
    now = clock.now()
    again = (
        sa.update(Delivery)
        .where(Delivery.webhook_id == webhook.id, which)
        .values(state=DeliveryState.PENDING, queued_at=now, next_attempt_at=now, failures=0)
    )
    return len(db.scalars(again.returning(Delivery.id)).all())


def _send_now(db: Session, webhook: Webhook) -> None:
    db.flush()
    db.refresh(webhook, with_for_update={"key_share": True})
    resume(db, webhook)
    webhooks_changed(db)
    wake(db, "webhooks")


def forget_old_deliveries(desk: Desk) -> bool:
    """The job that keeps the log to a month, and old secrets to their day."""
    now = clock.now()
    with desk.transaction() as db:
        for webhook in db.scalars(sa.select(Webhook).where(Webhook.old_secret_until < now)):
            webhook.old_secret = webhook.old_secret_until = None
    with desk.transaction() as db:
        old = _old(now)
        if ids := db.scalars(sa.select(Delivery.id).where(old).limit(BATCH)).all():
            db.execute(sa.delete(Delivery).where(Delivery.id.in_(ids), old))
    return len(ids) == BATCH


def _old(now: datetime) -> sa.ColumnElement[bool]:
    removed = sa.select(Webhook.id).where(Webhook.removed_at.is_not(None))
    over = Delivery.next_attempt_at.is_(None) | Delivery.webhook_id.in_(removed)
    return (Delivery.queued_at < now - KEPT_FOR) & over
