"""Puts a site's news in the outbox, in the transaction that makes it."""

from sqlalchemy.orm import Session

from router.questions.models import Event


def announce(db: Session, event: Event) -> None:
    """Queue a delivery of the event to each webhook of `event.told_site_id`."""
