"""Runs crawls: starts the crawler's process, stores what it finds, and records how it ended."""

import logging
import threading
from contextlib import ExitStack, closing

import sqlalchemy as sa
from sqlalchemy.orm import Session

from crawler import process
from crawler.messages import Order, Report
from crawler.sites.defined import DefinedSite
from router import clock
from router.corpus.duplicates import group_near_duplicates
from router.crawls import memory
from router.crawls.models import OPEN_STATES, Crawl, CrawlState
from router.crawls.requests import CrawlOptions, open_or_continue, request_scheduled
from router.crawls.sites import CRAWLS_LOCK, alert_key, find_site
from router.database import lock
from router.desk import Desk
from router.errors import Conflict
from router.jobs.waking import wake
from router.locks import try_lock
from router.logs import describe
from router.oversight.alerts import clear_alert, raise_alert

log = logging.getLogger(__name__)

CRAWLS_AT_ONCE = 3
# How often the crawler's process is started before its dying counts as a failure.
STARTS = 3


def start_due_crawls(desk: Desk) -> bool:
    """The job: start requested, scheduled and interrupted crawls.

    A crawl takes hours, so each is watched by a thread and the job returns at once. If the worker
    ends, the site's lock goes with it and the next run of the job resumes the crawl.
    """
    with desk.transaction() as db:
        request_scheduled(db)
        query = sa.select(Crawl.id, Crawl.site).where(Crawl.state.in_(OPEN_STATES))
        first_in_line = db.execute(query.order_by(Crawl.id).limit(CRAWLS_AT_ONCE)).all()
    for crawl_id, site in first_in_line:
        with ExitStack() as held:
            if held.enter_context(try_lock(desk, _lock_name(site))):
                arguments = (desk, crawl_id, held.pop_all())
                threading.Thread(target=_run_holding, args=arguments, daemon=True).start()
    return False


def crawl_now(desk: Desk, site: str, options: CrawlOptions) -> Crawl:
    """Crawl in this process, taking over a crawl of the site that was queued or interrupted."""
    with desk.transaction() as db:
        find_site(db, site)
    with try_lock(desk, _lock_name(site)) as held:
        if not held:
            raise Conflict("{site} is already being crawled.", site=site)
        with desk.transaction() as db:
            crawl_id = open_or_continue(db, site, options).id
        return _run(desk, crawl_id)


def _lock_name(site: str) -> str:
    return f"crawl-{site}"


def _run_holding(desk: Desk, crawl_id: int, held: ExitStack) -> None:
    try:
        with held:
            _run(desk, crawl_id)
    except Exception as error:
        log.error("Crawl %d was interrupted, and will be resumed: %s", crawl_id, describe(error))


def _run(desk: Desk, crawl_id: int) -> Crawl:
    try:
        reports = (_attempt(desk, crawl_id) for _ in range(STARTS))
        report = next(filter(None, reports), None)
        cause = f"the crawler's process died {STARTS} times"
    except sa.exc.OperationalError:
        # The database is away or busy. The crawl stays open, to be resumed.
        raise
    except Exception as error:
        log.error("Crawl %d failed: %s", crawl_id, describe(error))
        report, cause = None, f"its pages could not be stored ({type(error).__name__})"
    with desk.sessions() as db:
        group_near_duplicates(db)
        lock(db, CRAWLS_LOCK)
        crawl = db.get_one(Crawl, crawl_id)
        if crawl.state in OPEN_STATES:
            _end(db, crawl, report or Report(failure=f"{crawl.site}: {cause}."))
        db.commit()
    return crawl


def _attempt(desk: Desk, crawl_id: int) -> Report | None:
    """None if the process died. A crawl that was stopped gives an empty report."""
    with desk.transaction() as db:
        lock(db, CRAWLS_LOCK)
        crawl = db.get_one(Crawl, crawl_id)
        if crawl.state not in OPEN_STATES:
            return Report()
        resumed = crawl.state is CrawlState.RUNNING
        crawl.state, crawl.started_at = CrawlState.RUNNING, crawl.started_at or clock.now()
    with desk.transaction() as db:
        order = _order(db, crawl, resumed=resumed)
    with closing(process.crawl(order)) as messages:
        for message in messages:
            if isinstance(message, Report):
                return message
            with desk.transaction() as db:
                crawl = db.get_one(Crawl, crawl_id)
                if message:
                    memory.store_visits(db, crawl, message)
            if crawl.state is not CrawlState.RUNNING:
                return Report()
    return None


def _order(db: Session, crawl: Crawl, *, resumed: bool) -> Order:
    site = find_site(db, crawl.site)
    earlier = sa.select(Crawl.caught_up).where(Crawl.site == crawl.site, Crawl.id < crawl.id)
    previous = earlier.where(Crawl.started_at.is_not(None)).order_by(Crawl.id.desc()).limit(1)
    # After an interruption, a listing with nothing new may be one that this crawl has just stored.
    caught_up = bool(db.scalar(previous)) and not (resumed or crawl.full)
    known = memory.recall(db, crawl.site, caught_up=caught_up)
    return Order(
        site=site.definition if isinstance(site, DefinedSite) else site.name,
        address=crawl.address,
        delay=crawl.delay,
        limit=crawl.page_limit and max(0, crawl.page_limit - crawl.pages),
        memory=known,
    )


def _end(db: Session, crawl: Crawl, report: Report) -> None:
    crawl.ended_at, crawl.failure, crawl.caught_up = clock.now(), report.failure, report.caught_up
    if report.failure:
        crawl.state = CrawlState.FAILED
        raise_alert(db, alert_key(crawl.site), "A crawl failed. {failure}", failure=report.failure)
    else:
        crawl.state = CrawlState.FINISHED
        memory.count_misses(db, crawl.site)
        clear_alert(db, alert_key(crawl.site))
    if db.scalar(sa.select(Crawl.id).where(Crawl.state == CrawlState.QUEUED).limit(1)):
        wake(db, "crawl")
