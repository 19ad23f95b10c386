"""The table of people."""

import secrets
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from router import clock
from router.database import Base


class Role(StrEnum):
    ADMIN = "admin"
    MUFTI = "mufti"
    REVIEWER = "reviewer"
    TRIAGER = "triager"
    OPERATOR = "operator"


# Those who work for the desk rather than for one site.
DESK_ROLES = frozenset(Role) - {Role.OPERATOR}


class User(Base):
    __tablename__ = "users"

    id: Mapped[int] = mapped_column(primary_key=True)
    email: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    # An argon2 hash; None until the person accepts an invitation.
    password: Mapped[str | None]
    active: Mapped[bool] = mapped_column(default=True)
    role_names: Mapped[list[str]]
    # The site that an operator works for.
    site_id: Mapped[int | None] = mapped_column(sa.ForeignKey("sites.id"))
    locale: Mapped[str] = mapped_column(default="ar")
    created_at: Mapped[datetime] = mapped_column(default=clock.now)
    # Flask-Security's names. Changing the first ends every sign-in.
    fs_uniquifier: Mapped[str] = mapped_column(unique=True, default=lambda: secrets.token_hex(16))
    tf_primary_method: Mapped[str | None]
    tf_totp_secret: Mapped[str | None]

    def holds(self, *roles: Role) -> bool:
        """Whether this is an active person with any of the roles."""
        return self.active and any(role in self.role_names for role in roles)
