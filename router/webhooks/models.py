"""The tables of webhooks, their outbox and its log. None holds a question's or a reply's words."""

import uuid
from datetime import datetime
from enum import StrEnum
from urllib.parse import urlsplit

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from router import clock
from router.database import Base, partial_index
from router.questions.models import Event
from router.sites.models import Site


class Webhook(Base):
    __tablename__ = "webhooks"

    id: Mapped[int] = mapped_column(primary_key=True)
    site_id: Mapped[int] = mapped_column(sa.ForeignKey("sites.id"))
    url: Mapped[str]
    secret: Mapped[str]
    # After a rotation the old secret signs too, for long enough to deploy the new one.
    old_secret: Mapped[str | None]
    old_secret_until: Mapped[datetime | None]
    created_at: Mapped[datetime] = mapped_column(default=clock.now)
    # The row outlives its removal, so that a routing batch that has read it can still commit.
    removed_at: Mapped[datetime | None]

    # The claim of the courier that is sending to it.
    lease: Mapped[str | None]
    leased_until: Mapped[datetime | None]

    failures_in_a_row: Mapped[int] = mapped_column(default=0)
    failing_since: Mapped[datetime | None]
    # Nothing is sent before this: the receiver is down, or has asked for a pause.
    resting_until: Mapped[datetime | None]
    # The receiver answered 410. Its news is logged as failed until someone replays or tests it.
    gone: Mapped[bool] = mapped_column(default=False)

    site: Mapped[Site] = relationship()

    @property
    def host(self) -> str:
        """What alerts and the audit log call it: the rest of a URL may be a secret."""
        return urlsplit(self.url).netloc


class DeliveryState(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"


class Failure(StrEnum):
    """Why an attempt failed."""

    REJECTED = "rejected"
    REDIRECTED = "redirected"
    TIMED_OUT = "timed_out"
    UNKNOWN_HOST = "unknown_host"
    PRIVATE_ADDRESS = "private_address"
    NOT_HTTPS = "not_https"
    BAD_CERTIFICATE = "bad_certificate"
    NO_CONNECTION = "no_connection"
    BAD_RESPONSE = "bad_response"
    NOT_WRITTEN = "not_written"


class Attempt(Base):
    __tablename__ = "delivery_attempts"

    id: Mapped[int] = mapped_column(primary_key=True)
    delivery_id: Mapped[int] = mapped_column(
        sa.ForeignKey("deliveries.id", ondelete="CASCADE"), index=True
    )
    at: Mapped[datetime]
    milliseconds: Mapped[int]
    status_code: Mapped[int | None]
    failure: Mapped[Failure | None]


class Delivery(Base):
    """One event on its way to one webhook."""

    __tablename__ = "deliveries"

    id: Mapped[int] = mapped_column(primary_key=True)
    # The `webhook-id` header, the same in every attempt.
    message_id: Mapped[str] = mapped_column(default=lambda: f"msg_{uuid.uuid4().hex}")
    webhook_id: Mapped[int] = mapped_column(sa.ForeignKey("webhooks.id"))
    # None for a test.
    event_id: Mapped[int | None] = mapped_column(sa.ForeignKey("events.id"))
    state: Mapped[DeliveryState]
    # Retries count from here, and a replay starts the count again.
    queued_at: Mapped[datetime] = mapped_column(index=True)
    failures: Mapped[int] = mapped_column(default=0)
    # Set exactly while it is pending.
    next_attempt_at: Mapped[datetime | None]

    webhook: Mapped[Webhook] = relationship()
    event: Mapped[Event | None] = relationship()
    attempts: Mapped[list[Attempt]] = relationship(order_by=Attempt.id, viewonly=True)

    __table_args__ = (
        sa.Index(None, "webhook_id", "id"),
        partial_index(
            "ix_deliveries_due",
            "webhook_id",
            "next_attempt_at",
            "id",
            where="next_attempt_at IS NOT NULL",
        ),
    )

    @property
    def type(self) -> str:
        return f"question.{self.event.kind}" if self.event else "webhook.test"
