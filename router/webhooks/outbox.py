"""Puts a site's news in the outbox, in the transaction that makes it."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.jobs.waking import wake
from router.questions.models import Event
from router.webhooks.models import Delivery, DeliveryState, Webhook

_LISTENERS = sa.select(Webhook.site_id, Webhook.id, Webhook.gone).where(
    Webhook.removed_at.is_(None)
)


def announce(db: Session, event: Event) -> None:
    """Queue a delivery of the event to each webhook of `event.told_site_id`."""
    for webhook_id, gone in _listeners(db).get(event.told_site_id, ()):
        db.add(
            Delivery(
                webhook_id=webhook_id,
                event=event,
                state=DeliveryState.FAILED if gone else DeliveryState.PENDING,
                queued_at=event.at,
                next_attempt_at=None if gone else event.at,
            )
        )
        wake(db, "webhooks")


def webhooks_changed(db: Session) -> None:
    """Let the rest of this transaction's news go to the webhooks as they now are."""
    db.flush()
    db.info.pop(Webhook, None)


def _listeners(db: Session) -> dict[int | None, list[tuple[int, bool]]]:
    """Each site's webhooks, read once a transaction."""
    by_site: dict[int | None, list[tuple[int, bool]]] | None = db.info.get(Webhook)
    if by_site is None:
        by_site = db.info[Webhook] = {}
        # On the connection, so as not to flush a question that is half changed.
        for site_id, webhook_id, gone in db.connection().execute(_LISTENERS):
            by_site.setdefault(site_id, []).append((webhook_id, gone))
    return by_site
