"""Stores what a crawl visits, and recalls it so that the next crawl can skip it."""

from dataclasses import asdict

import sqlalchemy as sa
from sqlalchemy.orm import Session

from crawler.items import Fatwa
from crawler.messages import Memory, Outcome, Visit
from router.corpus.store import FatwaRecord, store_fatwas
from router.crawls.models import Crawl, VisitedPage

# An empty page may be an error in disguise, and an answer may come later: each has a few chances.
CHANCES = 3


def recall(db: Session, site: str, *, caught_up: bool) -> Memory:
    memory = Memory(caught_up=caught_up)
    page = VisitedPage
    # Most pages are read, and their addresses would be most of the memory used.
    url = sa.case((page.outcome == Outcome.READ, ""), else_=page.url)
    query = sa.select(page.page_id, url, page.stamp, page.outcome, page.misses)
    for page_id, address, stamp, outcome, misses in db.execute(query.where(page.site == site)):
        given_up = outcome not in (None, Outcome.UNREACHABLE) and misses >= CHANCES
        if outcome == Outcome.READ or given_up:
            memory.done[page_id] = stamp
        else:
            memory.due[page_id] = address
        if misses and outcome != Outcome.READ:
            memory.excused.add(page_id)
    return memory


def store_visits(db: Session, crawl: Crawl, visits: list[Visit]) -> None:
    stored = store_fatwas(db, (_record(fatwa) for visit in visits for fatwa in visit.fatwas))
    replaced = (
        sa.delete(VisitedPage)
        .where(VisitedPage.site == crawl.site)
        .where(VisitedPage.page_id.in_([visit.page_id for visit in visits]))
        .returning(VisitedPage.page_id, VisitedPage.misses)
    )
    misses = dict(db.execute(replaced).all())
    rows = [
        {
            "site": crawl.site,
            "page_id": visit.page_id,
            "url": visit.url,
            "stamp": visit.stamp,
            "outcome": visit.outcome.value,
            "misses": 0 if visit.outcome is Outcome.READ else misses.get(visit.page_id, 0),
        }
        for visit in visits
    ]
    db.execute(sa.insert(VisitedPage), rows)
    crawl.pages += len(visits)
    crawl.empty += sum(visit.outcome in (Outcome.EMPTY, Outcome.GONE) for visit in visits)
    crawl.unreachable += sum(visit.outcome == Outcome.UNREACHABLE for visit in visits)
    crawl.added += stored.added
    crawl.updated += stored.updated


def count_misses(db: Session, site: str) -> None:
    """Call only after a sound crawl: pages missed during a redesign must stay suspect."""
    db.execute(
        sa.update(VisitedPage)
        .where(VisitedPage.site == site, VisitedPage.outcome != Outcome.READ)
        .where(VisitedPage.misses < CHANCES)
        .values(misses=VisitedPage.misses + 1)
    )


def want_again(db: Session, site: str) -> None:
    """Every page becomes due, and stays so until some crawl has fetched it."""
    db.execute(sa.update(VisitedPage).where(VisitedPage.site == site).values(outcome=None))


def forget(db: Session, site: str) -> None:
    db.execute(sa.delete(VisitedPage).where(VisitedPage.site == site))


def _record(fatwa: Fatwa) -> FatwaRecord:
    fields = asdict(fatwa)
    fields["date"] = fatwa.date and fatwa.date.isoformat()
    return FatwaRecord(**fields)
