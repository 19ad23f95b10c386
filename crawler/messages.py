"""What a crawl process is told on standard input, and what it says on standard output."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from crawler.items import Fatwa
from crawler.sites.defined import SiteDefinition


class Memory(BaseModel):
    """What earlier crawls of the site learnt. Pages are named by their ids."""

    done: dict[str, str] = {}
    """Pages to skip, unless a sitemap gives a change stamp other than this one."""
    due: dict[str, str] = {}
    """Addresses to fetch whether or not anything links to them."""
    excused: set[str] = set()
    """Pages that gave nothing even while the site was sound, and so are no sign of trouble."""
    caught_up: bool = False
    """The last crawl saw every listing."""


class Order(BaseModel):
    site: str | SiteDefinition
    address: str | None = None
    delay: float | None = None
    limit: int | None = None
    memory: Memory = Memory()


class Outcome(StrEnum):
    READ = "read"
    UNANSWERED = "unanswered"
    """Its questions were read, but no answer."""
    EMPTY = "empty"
    """Fetched, with no fatwa on it."""
    GONE = "gone"
    """Not found, forbidden by robots.txt, or moved off the site."""
    UNREACHABLE = "unreachable"


class Visit(BaseModel):
    kind: Literal["visit"] = "visit"
    page_id: str
    url: str
    stamp: str = ""
    outcome: Outcome
    fatwas: list[Fatwa] = []


class Report(BaseModel):
    """The last message. A process that ends without one was killed."""

    kind: Literal["report"] = "report"
    failure: str | None = None
    caught_up: bool = False


MESSAGE: TypeAdapter[Visit | Report] = TypeAdapter(
    Annotated[Visit | Report, Field(discriminator="kind")]
)
