"""Finds the person behind a sign-in."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.accounts.models import User


def user_with_uniquifier(db: Session, uniquifier: str) -> User | None:
    return db.scalar(sa.select(User).where(User.fs_uniquifier == uniquifier))
