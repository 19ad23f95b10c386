"""Tables of crawls, of the sites to crawl, and of the pages already visited."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from router.database import Base, partial_index


class CrawlState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    FAILED = "failed"
    STOPPED = "stopped"


OPEN_STATES = (CrawlState.QUEUED, CrawlState.RUNNING)


class Crawl(Base):
    __tablename__ = "crawls"
    __table_args__ = (
        partial_index(
            "ix_crawls_open", "site", where="state IN ('queued', 'running')", unique=True
        ),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    site: Mapped[str] = mapped_column(index=True)
    state: Mapped[CrawlState] = mapped_column(default=CrawlState.QUEUED)
    full: Mapped[bool] = mapped_column(default=False)
    page_limit: Mapped[int | None]
    delay: Mapped[float | None]
    address: Mapped[str | None]
    requested_at: Mapped[datetime]
    started_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]
    # Fatwa pages visited, and those of them that gave no fatwa or could not be fetched.
    pages: Mapped[int] = mapped_column(default=0)
    empty: Mapped[int] = mapped_column(default=0)
    unreachable: Mapped[int] = mapped_column(default=0)
    # Fatwas.
    added: Mapped[int] = mapped_column(default=0)
    updated: Mapped[int] = mapped_column(default=0)
    # It saw every listing, so the next crawl may stop at the first that shows nothing new.
    caught_up: Mapped[bool] = mapped_column(default=False)
    failure: Mapped[str | None]


class OwnSite(Base):
    """A site that an operator described; `definition` is a `SiteDefinition`."""

    __tablename__ = "crawl_sites"

    name: Mapped[str] = mapped_column(primary_key=True)
    definition: Mapped[dict[str, Any]]


class Schedule(Base):
    __tablename__ = "crawl_schedules"

    site: Mapped[str] = mapped_column(primary_key=True)
    every_days: Mapped[int]


class VisitedPage(Base):
    """Written with the page's fatwas in one transaction, so a kill loses neither alone."""

    __tablename__ = "crawl_pages"

    site: Mapped[str] = mapped_column(primary_key=True)
    page_id: Mapped[str] = mapped_column(primary_key=True)
    url: Mapped[str]
    # The sitemap's `lastmod`, compared only for equality.
    stamp: Mapped[str]
    # The crawler's `Outcome`, or null once a full crawl wants the page again.
    outcome: Mapped[str | None]
    # Sound crawls in a row in which it gave no answered fatwa.
    misses: Mapped[int]
