"""The tables of alerts and the audit log."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from router import clock
from router.accounts.models import User
from router.database import Base, partial_index
from router.questions.models import Question


class Alert(Base):
    """Something that an admin should look at. It holds no private text."""

    __tablename__ = "alerts"

    id: Mapped[int] = mapped_column(primary_key=True)
    # Names the trouble, so that it is raised once while it lasts.
    key: Mapped[str]
    # An English message with {placeholders}, translated where it is shown.
    template: Mapped[str]
    values: Mapped[dict[str, Any]]
    question_id: Mapped[int | None] = mapped_column(sa.ForeignKey("questions.id"))
    raised_at: Mapped[datetime] = mapped_column(default=clock.now)
    cleared_at: Mapped[datetime | None]

    question: Mapped[Question | None] = relationship()

    __table_args__ = (partial_index("ix_alerts_open", "key", where="cleared_at IS NULL"),)


class AuditEntry(Base):
    """A change to the desk itself. The database refuses to change or delete it."""

    __tablename__ = "audit_log"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=clock.now)
    # None for the command line and the desk's own jobs.
    actor_id: Mapped[int | None] = mapped_column(sa.ForeignKey("users.id"))
    action: Mapped[str]
    detail: Mapped[dict[str, Any]]

    actor: Mapped[User | None] = relationship()
