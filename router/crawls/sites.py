"""The sites that can be crawled: the built-in ones, operators' own, and their schedules."""

from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import ValidationError
from sqlalchemy.orm import Session

from crawler.sites import BUILT_IN
from crawler.sites.base import Site
from crawler.sites.defined import DefinedSite, SiteDefinition
from router.accounts.models import User
from router.crawls import memory
from router.crawls.models import OPEN_STATES, Crawl, OwnSite, Schedule
from router.database import lock
from router.errors import Conflict, InvalidInput, NotFound
from router.jobs.waking import wake
from router.oversight.alerts import clear_alert
from router.oversight.audit import audit
from router.translatable import translatable

CRAWLS_LOCK = "crawls"
LONGEST_INTERVAL_DAYS = 365


class BadDefinition(InvalidInput):
    """Keeps the field and its problem apart, so that a page can put each in its own words."""

    def __init__(self, field: str, problem: str) -> None:
        name = field.replace("_", " ")
        super().__init__("The site's {field} is wrong: {problem}.", field=name, problem=problem)
        self.field, self.problem = field, problem


@dataclass(frozen=True)
class SiteSummary:
    name: str
    address: str
    checked_on_real_pages: bool
    definition: SiteDefinition | None
    """None for a built-in site."""
    every_days: int | None
    last_crawl: Crawl | None


def list_sites(db: Session) -> list[SiteSummary]:
    own = db.scalars(sa.select(OwnSite).order_by(OwnSite.name))
    schedules = {each.site: each.every_days for each in db.scalars(sa.select(Schedule))}
    crawls = latest_crawls(db)
    return [
        SiteSummary(
            name=site.name,
            address=site.address,
            checked_on_real_pages=site.checked_on_real_pages,
            definition=site.definition if isinstance(site, DefinedSite) else None,
            every_days=schedules.get(site.name),
            last_crawl=crawls.get(site.name),
        )
        for site in (*BUILT_IN.values(), *map(_reader, own))
    ]


def latest_crawls(db: Session) -> dict[str, Crawl]:
    newest = sa.select(sa.func.max(Crawl.id)).group_by(Crawl.site)
    return {crawl.site: crawl for crawl in db.scalars(sa.select(Crawl).where(Crawl.id.in_(newest)))}


def open_crawl(db: Session, site: str) -> Crawl | None:
    return db.scalar(sa.select(Crawl).where(Crawl.site == site, Crawl.state.in_(OPEN_STATES)))


def find_site(db: Session, name: str) -> Site:
    if name in BUILT_IN:
        return BUILT_IN[name]
    if name.isprintable() and (own := db.get(OwnSite, name)):
        return _reader(own)
    names = ", ".join(site.name for site in list_sites(db))
    raise NotFound("There is no site {name} to crawl. There are: {names}.", name=name, names=names)


def read_definition(fields: Mapping[str, str | float | None]) -> SiteDefinition:
    """A definition from a form or a command line, where a field left blank is left out."""
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    try:
        return SiteDefinition.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        field = str(first["loc"][0]) if first["loc"] else "definition"
        problem = first["msg"].removeprefix("Value error, ")
        if field == "delay":
            problem = translatable("give a number of seconds from 0 to 600")
        raise BadDefinition(field, problem) from None


def add_site(
    db: Session, definition: SiteDefinition, actor: User | None = None, *, replace: bool = False
) -> None:
    """Replacing a definition has its pages read again by the next crawl."""
    name = definition.name
    lock(db, CRAWLS_LOCK)
    known = db.get(OwnSite, name)
    if name in BUILT_IN or (known and not replace):
        raise Conflict("There is already a site {name} to crawl.", name=name)
    if known:
        refuse_if_crawling(db, name)
        memory.want_again(db, name)
    db.merge(OwnSite(name=name, definition=definition.model_dump(exclude_defaults=True)))
    audit(db, actor, "crawl_site.changed" if known else "crawl_site.added", site=name)


def remove_site(db: Session, name: str, actor: User | None = None) -> None:
    """Its fatwas stay in the corpus."""
    lock(db, CRAWLS_LOCK)
    if not isinstance(find_site(db, name), DefinedSite):
        raise Conflict("{name} is built in, and cannot be removed.", name=name)
    refuse_if_crawling(db, name)
    db.execute(sa.delete(OwnSite).where(OwnSite.name == name))
    db.execute(sa.delete(Schedule).where(Schedule.site == name))
    memory.forget(db, name)
    clear_alert(db, alert_key(name))
    audit(db, actor, "crawl_site.removed", site=name)


def set_schedule(db: Session, site: str, every_days: int | None, actor: User | None = None) -> None:
    """Crawl the site whenever its last crawl is this old; None ends the schedule."""
    lock(db, CRAWLS_LOCK)
    find_site(db, site)
    if every_days is None:
        db.execute(sa.delete(Schedule).where(Schedule.site == site))
    elif 1 <= every_days <= LONGEST_INTERVAL_DAYS:
        db.merge(Schedule(site=site, every_days=every_days))
        wake(db, "crawl")
    else:
        raise InvalidInput("Crawl every 1 to {limit} days.", limit=LONGEST_INTERVAL_DAYS)
    audit(db, actor, "crawl.scheduled", site=site, every_days=every_days)


def refuse_if_crawling(db: Session, site: str) -> None:
    if open_crawl(db, site):
        raise Conflict("{site} is already being crawled.", site=site)


def alert_key(site: str) -> str:
    return f"crawl:{site}"


def _reader(own: OwnSite) -> DefinedSite:
    return DefinedSite(SiteDefinition.model_validate(own.definition))
