"""Finds the person behind a sign-in, and remembers which one-time codes they have spent."""

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, Session, mapped_column

from router.accounts.models import User
from router.database import Base


class SpentCode(Base):
    """The time step of a person's latest code, so that one seen over a shoulder is useless."""

    __tablename__ = "spent_codes"

    user_id: Mapped[int] = mapped_column(sa.ForeignKey("users.id"), primary_key=True)
    step: Mapped[int]


def user_with_uniquifier(db: Session, uniquifier: str) -> User | None:
    return db.scalar(sa.select(User).where(User.fs_uniquifier == uniquifier))


def last_spent_step(db: Session, user_id: int) -> int | None:
    return db.scalar(sa.select(SpentCode.step).where(SpentCode.user_id == user_id))


def spend_code(db: Session, user_id: int, step: int) -> None:
    db.merge(SpentCode(user_id=user_id, step=step))
