"""A log of which fatwas changed, in order of commit, for indexes outside the database to follow."""

import secrets
from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.corpus.models import Change
from router.jobs.waking import wake

# An index that has fallen further behind than this many changes is built afresh.
KEPT = 20_000


def note_change(db: Session, numbers: Collection[int]) -> None:
    """These fatwas were added, reworded or removed. The caller holds the corpus's lock."""
    place = (db.scalar(sa.select(sa.func.max(Change.place))) or 0) + 1
    row = {"token": secrets.token_hex(8), "size": len(numbers), "numbers": list(numbers)}
    db.execute(sa.insert(Change).values(place=place, **row))
    db.execute(sa.delete(Change).where(Change.place <= place - KEPT))
    wake(db, "precedents")


def latest_change(db: Session) -> str:
    """A token for the corpus as it now stands."""
    return db.scalar(sa.select(Change.token).order_by(Change.place.desc()).limit(1)) or ""


def changes_since(db: Session, token: str) -> sa.Select[Change] | None:
    """None if the log does not reach back that far, or is that of another database."""
    place = db.scalar(sa.select(Change.place).where(Change.token == token))
    if place is None and (
        token or db.scalar(sa.select(sa.func.min(Change.place))) not in (None, 1)
    ):
        return None
    return sa.select(Change).where(Change.place > (place or 0))
