"""The link that makes a new desk's first admin. Only whoever started the desk is shown it."""

import hmac

from sqlalchemy.orm import Session

from router.accounts.models import Role
from router.accounts.people import people_with
from router.secret_key import secret_key
from router.settings import Settings


def setup_token(settings: Settings) -> str:
    return hmac.new(secret_key(settings).encode(), b"first run", "sha256").hexdigest()[:32]


def setup_link(db: Session, settings: Settings) -> str | None:
    """None once the desk has an admin, which it then always keeps."""
    if people_with(db, Role.ADMIN):
        return None
    return f"{settings.base_url}/setup/{setup_token(settings)}"


def opens_setup(db: Session, settings: Settings, token: str) -> bool:
    """Before adding the admin, ask this under `lock_desk`, so that the link works only once."""
    is_right = hmac.compare_digest(token.encode(), setup_token(settings).encode())
    return is_right and not people_with(db, Role.ADMIN)
