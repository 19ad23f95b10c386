"""Adds and removes a site's webhooks, and rotates their secrets."""

import base64
import secrets
from collections.abc import Iterable
from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import Role, User
from router.database import lock
from router.errors import Conflict, Forbidden, NotFound
from router.oversight.audit import audit
from router.sites.models import Site
from router.webhooks.addresses import WebhookOptions, checked_url, network
from router.webhooks.models import Webhook
from router.webhooks.outbox import webhooks_changed
from router.webhooks.retries import clear_alerts

MAX_WEBHOOKS_A_SITE = 5
ROTATION_OVERLAP = timedelta(hours=24)


def webhooks_of(db: Session, site: Site) -> list[Webhook]:
    live = sa.select(Webhook).where(Webhook.site_id == site.id, Webhook.removed_at.is_(None))
    return list(db.scalars(live.order_by(Webhook.id)))


def get_webhook(db: Session, site: Site, webhook_id: int) -> Webhook:
    """The way to a webhook for every caller, so that none reaches another site's."""
    for webhook in webhooks_of(db, site):
        if webhook.id == webhook_id:
            return webhook
    raise NotFound("This site has no such webhook.")


def add_webhook(db: Session, site: Site, url: str, actor: User | None = None) -> Webhook:
    """A webhook for the site's news from now on. Show its `secret` to the person, once."""
    url = checked_url(url, WebhookOptions.load(db))
    lock(db, "webhooks")
    existing = webhooks_of(db, site)
    if any(webhook.url == url for webhook in existing):
        raise Conflict("This site already has a webhook with that URL.")
    if len(existing) >= MAX_WEBHOOKS_A_SITE:
        raise Conflict("A site may have at most {most} webhooks.", most=MAX_WEBHOOKS_A_SITE)
    webhook = Webhook(site=site, url=url, secret=_new_secret())
    db.add(webhook)
    webhooks_changed(db)
    audit(db, actor, "webhook.added", site=site.id, webhook=webhook.id, host=webhook.host)
    return webhook


def remove_webhook(db: Session, webhook: Webhook, actor: User | None = None) -> None:
    """Stop sending to it, even what is already queued."""
    audit(db, actor, "webhook.removed", site=webhook.site_id, webhook=webhook.id)
    webhook.removed_at = clock.now()
    webhook.url = webhook.secret = ""
    webhook.old_secret = webhook.old_secret_until = webhook.lease = None
    webhooks_changed(db)
    clear_alerts(db, webhook)


def rotate_secret(
    db: Session, webhook: Webhook, actor: User | None = None, *, revoke_old: bool = False
) -> str:
    """The new secret. Unless it is revoked, the old one signs beside it for a day."""
    webhook.old_secret = None if revoke_old else webhook.secret
    webhook.old_secret_until = None if revoke_old else clock.now() + ROTATION_OVERLAP
    webhook.secret = _new_secret()
    audit(db, actor, "webhook.secret_rotated", site=webhook.site_id, webhook=webhook.id)
    return webhook.secret


def allowed_networks(db: Session) -> list[str]:
    return [str(each) for each in WebhookOptions.load(db).allowed_networks]


def set_allowed_networks(db: Session, networks: Iterable[str], actor: User | None = None) -> None:
    """Replace the private addresses and networks that webhooks may be sent to."""
    if actor and not actor.holds(Role.ADMIN):
        raise Forbidden("Only an admin may allow private addresses.")
    distinct = dict.fromkeys(network(text) for text in networks if text.strip())
    WebhookOptions(allowed_networks=tuple(distinct)).save(db)
    audit(db, actor, "webhook.networks_allowed", networks=allowed_networks(db))


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
