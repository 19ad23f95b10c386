"""Saves the options that an admin has changed, and records which."""

from sqlalchemy.orm import Session

from router.accounts.models import User
from router.jobs.waking import wake
from router.options import Options
from router.oversight.audit import audit


def change_options(db: Session, options: Options, actor: User) -> None:
    before = type(options).load(db)
    if changed := {field for field, value in options if getattr(before, field) != value}:
        options.save(db)
        audit(db, actor, "options.changed", **options.model_dump(mode="json", include=changed))
        wake(db, "route")
