"""What every site's reader has in common: where its fatwas are, and how items are put together."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from crawler.dates import read_date
from crawler.items import Fatwa
from crawler.labels import Pair
from crawler.page import Page, route_of

_LONGEST_ID = 200
_FILE = re.compile(
    r"\.(?:pdf|docx?|xlsx?|pptx?|epub|zip|rar|mp[34]|m4a|wav|ogg|rm|jpe?g|png|gif|svg|webp|apk)$",
    re.IGNORECASE,
)
# Relative links on a site that ignores trailing segments pile up without end: /a/b/a/b/a/...
_PILED_UP = re.compile(r"(/[^/?]+)(?=/)(?:[^?]*\1(?=/|$)){2}")


@dataclass(frozen=True, slots=True)
class Reading:
    """What a page says, as found; empty where it says nothing."""

    pairs: Sequence[Pair]
    title: str = ""
    categories: Iterable[Sequence[str]] = ()
    mufti: str = ""
    date: str = ""


class Site(ABC):
    """Patterns are searched for in an address's decoded path and query, ignoring case."""

    name: str
    address: str
    checked_on_real_pages = False
    delay = 0.5
    """The least number of seconds between two requests."""

    sitemaps: Sequence[str] = ()
    sitemap_pattern = ""
    start_pages: Sequence[str] = ()
    listing_links = "a[href]"
    listing_pattern = ""
    fatwa_links = "a[href]"
    fatwa_pattern = ""
    """Its first group that matches is the page's id; without one, the path and query are."""

    patience = 50
    """How many pages in a row may give nothing before that counts as a redesign."""
    answer_patience: int | None = 50
    """The same for pages with a question and no answer; None if answers are not collected."""

    @abstractmethod
    def read(self, page: Page) -> Reading:
        """Raises `LayoutError` if the page is not recognised; no pairs means no fatwa on it."""

    def page_id(self, url: str) -> str | None:
        """The same for every address of one fatwa page, and None for any other kind of page."""
        route = route_of(url)
        found = re.search(self.fatwa_pattern, route, re.IGNORECASE)
        return found and _storable(next(filter(None, found.groups()), route))

    def own_id(self, page: Page) -> str | None:
        return self.page_id(page.url)

    def fatwa_urls(self, page: Page) -> list[str]:
        return [url for url in _pages(page, self.fatwa_links) if self.page_id(url)]

    def listing_urls(self, page: Page, *, nothing_new: bool) -> list[str]:
        """`nothing_new`: the last crawl saw the whole site, and all that this page lists."""
        return [
            url
            for url in _pages(page, self.listing_links)
            if re.search(self.listing_pattern, route_of(url), re.IGNORECASE)
            and not (self.fatwa_pattern and self.page_id(url))
        ]

    def fatwas(self, page: Page, page_id: str | None = None) -> list[Fatwa]:
        """The page's items. `page_id` stands in when the page's address holds none."""
        own_id = self.own_id(page) or page_id or _storable(route_of(page.url))
        reading = self.read(page)
        paths = (tuple(filter(None, path)) for path in reading.categories)
        categories = [list(path) for path in dict.fromkeys(paths) if path]
        date = read_date(reading.date)
        return [
            Fatwa(
                source=self.name,
                site_id=own_id if number == 1 else f"{own_id}#{number}",
                url=page.url,
                title=reading.title or None,
                question=pair.question,
                answer=pair.answer or None,
                categories=categories,
                mufti=reading.mufti or None,
                date=date,
            )
            for number, pair in enumerate(reading.pairs, start=1)
            if any(character.isalpha() for character in pair.question)
        ]


def check_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("an address must start with http:// or https:// and name a host")
    if parts.username or parts.password:
        raise ValueError("an address must not hold a user name or password")
    return url


def _storable(page_id: str) -> str:
    """Ids are indexed, which rules out very long ones, and Postgres refuses a NUL."""
    if len(page_id) <= _LONGEST_ID and page_id.isprintable():
        return page_id
    return hashlib.blake2b(page_id.encode(), digest_size=16).hexdigest()


def _pages(page: Page, selector: str) -> list[str]:
    paths = ((url, urlsplit(url).path) for url in page.links(selector))
    return [url for url, path in paths if not _FILE.search(path) and not _PILED_UP.search(path)]
