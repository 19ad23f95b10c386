"""Issues, checks and revokes API keys. Only their digests are stored."""

import hashlib
import secrets

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import User
from router.errors import NotFound
from router.oversight.audit import audit
from router.sites.models import ApiKey, Site

# Built once, since every API call runs it.
_SITE_BY_DIGEST = (
    sa.select(Site)
    .join(ApiKey)
    .where(ApiKey.digest == sa.bindparam("digest"), ApiKey.revoked_at.is_(None))
)


def digest(token: str) -> str:
    # A token is 256 random bits, so a slow password hash would add nothing but delay.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def issue_key(db: Session, site: Site, actor: User | None = None) -> str:
    """A new key, which can never be shown again."""
    key = "fr_" + secrets.token_urlsafe(32)
    db.add(ApiKey(site_id=site.id, digest=digest(key), hint=key[-4:]))
    audit(db, actor, "key.issued", site=site.id, hint=key[-4:])
    return key


def site_with_key(db: Session, key: str) -> Site | None:
    return db.scalar(_SITE_BY_DIGEST, {"digest": digest(key)})


def keys_of(db: Session, site: Site) -> list[ApiKey]:
    """The keys that still work."""
    own = (ApiKey.site_id == site.id) & ApiKey.revoked_at.is_(None)
    return list(db.scalars(sa.select(ApiKey).where(own).order_by(ApiKey.id)))


def revoke_key(db: Session, site: Site, key_id: int, actor: User | None = None) -> None:
    key = next((key for key in keys_of(db, site) if key.id == key_id), None)
    if key is None:
        raise NotFound("This site has no such key.")
    key.revoked_at = clock.now()
    audit(db, actor, "key.revoked", site=site.id, hint=key.hint)
