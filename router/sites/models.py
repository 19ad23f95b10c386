"""The tables of sites and their keys."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from router import clock
from router.database import Base


class Site(Base):
    __tablename__ = "sites"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(unique=True)
    # Shown to an asker whose words carry signs of distress.
    help_text: Mapped[str | None]
    daily_quota: Mapped[int | None]
    # API calls a minute, counted by each web process.
    rate_limit: Mapped[int | None]
    needs_review: Mapped[bool] = mapped_column(default=False)
    # Working hours from intake to the deadline.
    answer_within_hours: Mapped[int] = mapped_column(default=24)
    # Days from a question's closing to its erasure; None keeps it.
    retention_days: Mapped[int | None]
    public_form: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[datetime] = mapped_column(default=clock.now)


class ApiKey(Base):
    __tablename__ = "api_keys"

    id: Mapped[int] = mapped_column(primary_key=True)
    site_id: Mapped[int] = mapped_column(sa.ForeignKey("sites.id"), index=True)
    digest: Mapped[str] = mapped_column(unique=True)
    # The key's last characters, so that people can tell their keys apart.
    hint: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=clock.now)
    revoked_at: Mapped[datetime | None]
