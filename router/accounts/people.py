"""Adds and finds people, and sets their passwords."""

import secrets
import unicodedata
from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import wording
from router.accounts.models import Role, User
from router.errors import Conflict, InvalidInput, NotFound
from router.oversight.audit import audit

MIN_PASSWORD_LENGTH = 8
MAX_PASSWORD_LENGTH = 256


def email_address(text: str) -> str:
    """The address in the one form in which it is stored and looked up."""
    from email_validator import EmailNotValidError, validate_email

    try:
        checked = validate_email(text.strip(), check_deliverability=False, test_environment=True)
    except EmailNotValidError:
        raise InvalidInput("{text} is not an email address.", text=repr(text[:80])) from None
    return checked.normalized.lower()


def find_user(db: Session, email: str) -> User | None:
    return db.scalar(sa.select(User).where(User.email == email_address(email)))


def get_user(db: Session, email: str) -> User:
    if user := find_user(db, email):
        return user
    raise NotFound("There is no user {email}.", email=email)


def people_with(db: Session, *roles: Role) -> list[User]:
    """The active people who hold any of the roles."""
    return [user for user in db.scalars(sa.select(User).order_by(User.name)) if user.holds(*roles)]


def add_user(
    db: Session,
    email: str,
    roles: Collection[Role],
    *,
    name: str | None = None,
    site_id: int | None = None,
    actor: User | None = None,
) -> User:
    """A new person, with no password yet."""
    address = email_address(email)
    if find_user(db, address):
        raise Conflict("There is already a user {email}.", email=address)
    check_roles(roles, site_id)
    user = User(
        email=address,
        name=wording.name(name or address.partition("@")[0]),
        role_names=sorted(set(roles)),
        site_id=site_id,
    )
    db.add(user)
    db.flush()
    audit(db, actor, "user.added", user=user.id, roles=user.role_names)
    return user


def check_roles(roles: Collection[Role], site_id: int | None) -> None:
    if not roles:
        raise InvalidInput("A user needs at least one role.")
    if Role.OPERATOR in roles and site_id is None:
        raise InvalidInput("An operator needs a site.")


def set_password(db: Session, user: User, password: str, actor: User | None = None) -> None:
    """Replace the password and end the person's sign-ins."""
    from argon2 import PasswordHasher

    if len(wording.storable(password, MAX_PASSWORD_LENGTH)) < MIN_PASSWORD_LENGTH:
        raise InvalidInput(
            "A password needs at least {least} characters.", least=MIN_PASSWORD_LENGTH
        )
    # The form that Flask-Security brings a typed password to before checking it.
    user.password = PasswordHasher().hash(unicodedata.normalize("NFKD", password))
    user.fs_uniquifier = secrets.token_hex(16)
    audit(db, actor, "user.password_set", user=user.id)
