"""Which sources of the corpus a site's precedents come from."""

from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.accounts.models import User
from router.corpus.models import Filing
from router.errors import InvalidInput
from router.evidence.models import SourceChoice
from router.oversight.audit import audit
from router.sites.models import Site


def all_sources(db: Session) -> list[str]:
    return list(db.scalars(sa.select(Filing.source).distinct()))


def available_sources(db: Session, site: Site) -> list[str]:
    """Every source in the corpus, and the site itself, which may have yet to publish."""
    return sorted({site.name, *all_sources(db)})


def sources_of(db: Session, site: Site) -> list[str]:
    """By default the archives and what the site itself published, but no other site's fatwas."""
    if choice := db.get(SourceChoice, site.id):
        return choice.sources
    others = set(db.scalars(sa.select(Site.name).where(Site.id != site.id)))
    return [source for source in available_sources(db, site) if source not in others]


def require_sources(sources: Collection[str], known: Collection[str]) -> None:
    if unknown := set(sources) - set(known):
        raise InvalidInput("The corpus has no source {name}.", name=repr(min(unknown)[:100]))


def has_chosen(db: Session, site: Site) -> bool:
    return db.get(SourceChoice, site.id) is not None


def choose_sources(
    db: Session, site: Site, sources: Collection[str] | None, actor: User | None = None
) -> None:
    """Exactly these from now on, whatever is imported later; None goes back to the default."""
    if sources is None:
        db.execute(sa.delete(SourceChoice).where(SourceChoice.site_id == site.id))
    else:
        require_sources(sources, available_sources(db, site))
        db.merge(SourceChoice(site_id=site.id, sources=sorted(set(sources))))
    audit(db, actor, "site.changed", site=site.id, sources=sources and sorted(set(sources)))
    db.flush()
