"""Which version is live, which stand behind it, and which are no longer worth keeping."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import Role, User
from router.database import lock
from router.errors import Conflict, NotFound
from router.jobs.waking import wake
from router.oversight.alerts import clear_other_alerts
from router.oversight.audit import audit
from router.questions.access import require
from router.training.models import STARTER, Version, version_name
from router.training.runs import REGISTRY_LOCK

DAMAGE_ALERTS = "model.damaged."


def live_version_id(db: Session) -> int | None:
    """None while the starter is live."""
    return db.scalar(sa.select(Version.id).where(Version.is_live))


def lineage(db: Session) -> list[Version]:
    """The live version, then those it succeeded that still have files, newest first."""
    parents = dict(db.execute(sa.select(Version.id, Version.parent_id)).all())
    stored = {version.id: version for version in stored_versions(db)}
    line = []
    version_id = live_version_id(db)
    while version_id is not None:
        if version_id in stored:
            line.append(stored[version_id])
        version_id = parents[version_id]
    return line


def stored_versions(db: Session) -> list[Version]:
    found = sa.select(Version).where(Version.folder.is_not(None)).order_by(Version.id.desc())
    return list(db.scalars(found.execution_options(populate_existing=True)))


def roll_back(db: Session, actor: User | None, *, live: str | None = None) -> str:
    """Return to the version before the live one, and give its name.

    `live` names the version that the admin saw, so that a double click goes back only one step.
    """
    lock(db, REGISTRY_LOCK)
    line = lineage(db)
    if not line:
        raise Conflict("The starter model is live, and there is none before it.")
    if live is not None and live != line[0].name:
        raise Conflict("{version} is no longer the live model.", version=live)
    name = next((version.name for version in line[1:] if not version.damaged_at), STARTER)
    make_live(db, name, actor)
    return name


def make_live(db: Session, name: str, actor: User | None) -> None:
    """Put a stored version, or the starter, in service."""
    require(actor is None or actor.holds(Role.ADMIN))
    lock(db, REGISTRY_LOCK)
    # One that was never promoted has only what a killed upload left.
    version = next((v for v in stored_versions(db) if v.name == name and v.promoted_at), None)
    if version is None and name != STARTER:
        raise NotFound("There is no stored model {version}.", version=name)
    switch(db, version, actor, "model.restored")


def switch(db: Session, version: Version | None, actor: User | None, action: str) -> None:
    """The one place where the live version changes. The caller holds the registry's lock."""
    was = version_name(live_version_id(db))
    db.execute(sa.update(Version).where(Version.is_live).values(is_live=False))
    if version:
        version.is_live, version.promoted_at = True, clock.now()
        # If it still cannot be loaded, that is news again.
        version.damaged_at = None
        version.promoted_by_id = actor.id if actor else None
        db.flush()
    name = version.name if version else STARTER
    audit(db, actor, action, version=name, was=was)
    clear_other_alerts(db, DAMAGE_ALERTS, [DAMAGE_ALERTS + name])
    # An idle worker then loads it before the next question needs it.
    wake(db, "classify")


def surplus_versions(db: Session, keep: int) -> list[Version]:
    """Those with files beyond the `keep` that served last, bar what the next run builds on."""
    line = lineage(db)
    needed = [*line[:2], *[version for version in line if version.encoder][:1]]
    stored = stored_versions(db)
    served = [version for version in stored if version.promoted_at]
    served.sort(key=lambda version: version.promoted_at or version.trained_at, reverse=True)
    return [version for version in stored if version not in (*served[:keep], *needed)]
