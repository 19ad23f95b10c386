"""Changes a person's roles or deactivates them, and returns the work that this frees."""

from collections.abc import Collection

from sqlalchemy.orm import Session

from router.accounts.models import Role, User
from router.accounts.people import check_roles, people_with
from router.assignment.roster import enrol, roster_changed
from router.errors import Conflict
from router.oversight.audit import audit
from router.questions.history import lock_desk


def set_standing(
    db: Session,
    user: User,
    *,
    roles: Collection[Role],
    active: bool,
    site_id: int | None,
    actor: User | None,
) -> None:
    check_roles(roles, site_id)
    lock_desk(db)
    stays_admin = active and Role.ADMIN in roles
    if not stays_admin and people_with(db, Role.ADMIN) == [user]:
        raise Conflict("The desk must keep at least one admin.")
    user.role_names, user.active, user.site_id = sorted(set(roles)), active, site_id
    enrol(db, user)
    roster_changed(db, [user.id], actor)
    audit(db, actor, "user.changed", user=user.id, roles=user.role_names, active=active)
