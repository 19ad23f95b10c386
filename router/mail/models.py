"""The outbox of email."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from router import clock
from router.database import Base
from router.oversight.models import Alert


class Mail(Base):
    __tablename__ = "mail"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(sa.ForeignKey("users.id"))
    alert_id: Mapped[int | None] = mapped_column(sa.ForeignKey("alerts.id"))
    at_once: Mapped[bool]
    created_at: Mapped[datetime] = mapped_column(default=clock.now)

    alert: Mapped[Alert | None] = relationship()
