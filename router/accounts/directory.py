"""Lists everyone on the desk, and corrects their name, address and language."""

import secrets

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.text import normalise
from router import wording
from router.accounts.models import Role, User
from router.accounts.people import email_address, find_user
from router.errors import Conflict, NotFound
from router.oversight.audit import audit


def everyone(db: Session, *, words: str = "", role: Role | None = None) -> list[User]:
    """By name, the deactivated last. `words` are looked for in names and addresses."""
    people = db.scalars(sa.select(User).order_by(User.active.desc(), User.name, User.id))
    wanted = normalise(words).split()
    return [
        user
        for user in people
        if (role is None or role in user.role_names)
        and all(word in normalise(f"{user.name} {user.email}") for word in wanted)
    ]


def person_with_id(db: Session, user_id: int) -> User:
    if user := db.get(User, user_id):
        return user
    raise NotFound("There is no such person.")


def set_details(db: Session, user: User, name: str, email: str, locale: str, actor: User) -> None:
    details = {"name": wording.name(name), "email": email_address(email), "locale": locale}
    if find_user(db, email) not in (None, user):
        raise Conflict("There is already a user {email}.", email=details["email"])
    changed = {field: value for field, value in details.items() if getattr(user, field) != value}
    for field, value in changed.items():
        setattr(user, field, value)
    if "email" in changed:
        # A link that went to the old address must stop working.
        user.fs_uniquifier = secrets.token_hex(16)
    if changed:
        audit(db, actor, "user.changed", user=user.id, **changed)


def remove_second_factor(db: Session, user: User, actor: User | None) -> None:
    """For someone who has lost the phone that made their codes."""
    user.tf_primary_method = user.tf_totp_secret = None
    audit(db, actor, "user.second_factor_removed", user=user.id)
