"""The table of muftis: what each can take, and when."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from router.accounts.models import User
from router.database import Base


class Mufti(Base):
    __tablename__ = "muftis"

    # A mufti's id is their user's.
    id: Mapped[int] = mapped_column(sa.ForeignKey("users.id"), primary_key=True)
    # Branch and topic slugs. A mufti with neither kind is a generalist.
    specialities: Mapped[list[str]] = mapped_column(default=list)
    secondary_specialities: Mapped[list[str]] = mapped_column(default=list)
    languages: Mapped[list[str]]
    # Empty serves every site.
    site_ids: Mapped[list[int]] = mapped_column(default=list)
    madhhab: Mapped[str | None]
    is_woman: Mapped[bool] = mapped_column(default=False)
    # The most questions in their queue at once.
    capacity: Mapped[int]
    needs_review: Mapped[bool] = mapped_column(default=False)
    # Unavailable keeps the queue and adds nothing to it; leave gives the queue back.
    available: Mapped[bool] = mapped_column(default=True)
    leave_from: Mapped[datetime | None]
    leave_until: Mapped[datetime | None]
    resumed_at: Mapped[datetime | None]
    last_assigned_at: Mapped[datetime | None]

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)
