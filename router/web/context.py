"""The desk and the database session of the request in hand."""

from flask import current_app, g
from sqlalchemy.orm import Session

from router.desk import Desk


def current_desk() -> Desk:
    desk: Desk = current_app.extensions["desk"]
    return desk


def current_db() -> Session:
    """A view that changes anything commits for itself; whatever it leaves is rolled back."""
    if "db" not in g:
        g.db = current_desk().sessions()
    db: Session = g.db
    return db


def close_db(_error: BaseException | None) -> None:
    if db := g.pop("db", None):
        db.close()
