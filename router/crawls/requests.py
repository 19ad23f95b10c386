"""Asks for crawls, stops them and lists them."""

from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import User
from router.crawls import memory
from router.crawls.models import Crawl, CrawlState, Schedule
from router.crawls.sites import (
    CRAWLS_LOCK,
    find_site,
    latest_crawls,
    open_crawl,
    refuse_if_crawling,
)
from router.database import lock
from router.errors import Conflict
from router.jobs.waking import wake
from router.oversight.audit import audit


@dataclass(frozen=True)
class CrawlOptions:
    full: bool = False
    """Fetch the pages that are already stored too."""
    page_limit: int | None = None
    delay: float | None = None
    address: str | None = None
    """A mirror, or the site's new home."""


_USUAL = CrawlOptions()


def request_crawl(
    db: Session, site: str, actor: User | None = None, options: CrawlOptions = _USUAL
) -> Crawl:
    """Queue a crawl for the workers."""
    lock(db, CRAWLS_LOCK)
    refuse_if_crawling(db, find_site(db, site).name)
    wake(db, "crawl")
    return open_or_continue(db, site, options, actor)


def open_or_continue(
    db: Session, site: str, options: CrawlOptions, actor: User | None = None
) -> Crawl:
    """The site's unfinished crawl, now with these options, or else a new one."""
    lock(db, CRAWLS_LOCK)
    crawl = open_crawl(db, site) or Crawl(site=site, requested_at=clock.now(), full=False)
    if options.full and not crawl.full:
        crawl.full = True
        memory.want_again(db, site)
    crawl.page_limit, crawl.delay = options.page_limit, options.delay
    crawl.address = options.address
    db.add(crawl)
    db.flush()
    audit(db, actor, "crawl.requested", site=site, full=crawl.full)
    return crawl


def stop_crawl(db: Session, site: str, actor: User | None = None) -> None:
    """What was fetched is kept, and the next crawl goes on from there."""
    lock(db, CRAWLS_LOCK)
    crawl = open_crawl(db, find_site(db, site).name)
    if crawl is None:
        raise Conflict("{site} is not being crawled.", site=site)
    crawl.state, crawl.ended_at = CrawlState.STOPPED, clock.now()
    audit(db, actor, "crawl.stopped", site=site)


def list_crawls(db: Session, site: str | None = None, limit: int = 50) -> list[Crawl]:
    """Newest first."""
    query = sa.select(Crawl).order_by(Crawl.id.desc()).limit(limit)
    return list(db.scalars(query if site is None else query.where(Crawl.site == site)))


def request_scheduled(db: Session) -> None:
    # Looked at twice, so that the lock is taken only when there is something to do.
    if _due_sites(db):
        lock(db, CRAWLS_LOCK)
        for site in _due_sites(db):
            open_or_continue(db, site, _USUAL)


def _due_sites(db: Session) -> list[str]:
    latest, now = latest_crawls(db), clock.now()
    return [
        schedule.site
        for schedule in db.scalars(sa.select(Schedule))
        if (last := latest.get(schedule.site)) is None
        or (last.ended_at and now - last.requested_at >= timedelta(days=schedule.every_days))
    ]
