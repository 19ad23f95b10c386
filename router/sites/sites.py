"""Adds and configures sites."""

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy.orm import Session

from router import wording
from router.accounts.models import User
from router.errors import Conflict, NotFound
from router.oversight.audit import audit
from router.sites.models import Site

MAX_HELP_LENGTH = 2000


class SiteTerms(BaseModel):
    """What can be set for one site; the columns of `Site` say what each means."""

    model_config = ConfigDict(from_attributes=True, frozen=True)

    help_text: str | None = None
    daily_quota: int | None = Field(None, ge=0, le=10_000_000)
    rate_limit: int | None = Field(None, ge=1, le=10_000_000)
    needs_review: bool = False
    answer_within_hours: int = Field(24, ge=1, le=2000)
    retention_days: int | None = Field(None, ge=1, le=36_500)
    public_form: bool = False


def all_sites(db: Session) -> list[Site]:
    return list(db.scalars(sa.select(Site).order_by(Site.name)))


def get_site(db: Session, name: str) -> Site:
    if site := db.scalar(sa.select(Site).where(Site.name == wording.name(name))):
        return site
    raise NotFound("There is no site {name}.", name=name)


def add_site(db: Session, name: str, actor: User | None = None) -> Site:
    site = Site(name=wording.name(name))
    if db.scalar(sa.select(Site.id).where(Site.name == site.name)):
        raise Conflict("There is already a site {name}.", name=site.name)
    db.add(site)
    db.flush()
    audit(db, actor, "site.added", site=site.id, name=site.name)
    return site


def configure_site(db: Session, site: Site, terms: SiteTerms, actor: User | None) -> None:
    wording.storable(terms.help_text or "", MAX_HELP_LENGTH)
    changed = {field: value for field, value in terms if getattr(site, field) != value}
    for field, value in changed.items():
        setattr(site, field, value)
    if changed:
        audit(db, actor, "site.changed", site=site.id, **changed)
