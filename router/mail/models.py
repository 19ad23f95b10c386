"""The tables of the mail outbox and of when each person last had a digest."""

from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from router import clock
from router.accounts.models import User
from router.database import Base
from router.oversight.models import Alert


class MailKind(StrEnum):
    ALERT = "alert"
    DIGEST = "digest"
    # An invitation or a password reset.
    ACCOUNT = "account"


class Mail(Base):
    """An email that has yet to go. The row is deleted once it has."""

    __tablename__ = "mail"

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[MailKind]
    user_id: Mapped[int] = mapped_column(sa.ForeignKey("users.id"))
    alert_id: Mapped[int | None] = mapped_column(sa.ForeignKey("alerts.id"))
    # A digest calls new whatever came after this.
    since: Mapped[datetime | None]
    # Only account mail is stored in words; the rest is written as it is sent.
    subject: Mapped[str | None]
    body: Mapped[str | None]
    # Goes first, and even in quiet hours.
    at_once: Mapped[bool]
    expires_at: Mapped[datetime]
    # While `lease` is set, this is when the claim lapses.
    next_attempt_at: Mapped[datetime] = mapped_column(default=clock.now)
    lease: Mapped[str | None]
    attempts: Mapped[int] = mapped_column(default=0)

    user: Mapped[User] = relationship()
    alert: Mapped[Alert | None] = relationship()


class LastDigest(Base):
    __tablename__ = "last_digests"

    user_id: Mapped[int] = mapped_column(sa.ForeignKey("users.id"), primary_key=True)
    at: Mapped[datetime]
