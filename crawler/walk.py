"""The walk that every spider shares: from sitemaps and listings to each fatwa page, once."""

import re
from collections.abc import AsyncIterator, Iterator
from typing import Any, Self
from urllib.parse import urljoin, urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, DownloadCancelledError, IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.spiders import SitemapSpider
from scrapy.utils.defer import deferred_from_coro
from twisted.python.failure import Failure

from crawler.items import Fatwa, LayoutError
from crawler.messages import Order, Outcome, Report, Visit
from crawler.page import Page, route_of
from crawler.sites import BUILT_IN
from crawler.sites.base import Site
from crawler.sites.defined import DefinedSite
from crawler.watch import Miss, Watch

page_visited = object()
"""Sent with `visit=` for every fatwa page, whatever came of it."""

# The sitemap protocol's own limit.
_LARGEST_SITEMAP = 50 * 1024 * 1024
# Listings that show nothing, or what another showed, are followed this deep. Calendars and
# pagers without a last page go on for ever.
_BARREN_DEPTH = 4
_MOST_LISTINGS = 200_000
# Fatwas go before listings, even retried ones, which keeps the queue short.
_LISTING_PRIORITY = -100


class SiteSpider(SitemapSpider):
    """Takes an `Order`, or under `scrapy crawl` its fields: `-a limit=20`."""

    def __init__(self, order: Order | None = None, **arguments: Any) -> None:
        order = order or Order(site=self.name, **arguments)
        site = order.site
        self.site: Site = BUILT_IN[site] if isinstance(site, str) else DefinedSite(site)
        super().__init__(self.site.name)
        self.order = order
        self.failure: str | None = None
        address = order.address or self.site.address
        self._sitemaps = [urljoin(address, url) for url in self.site.sitemaps]
        self._start_pages = [urljoin(address, url) for url in self.site.start_pages]
        self._hosts = {_host(url) for url in (*self._sitemaps, *self._start_pages)}
        self._watch = Watch(self.site, proven=bool(order.memory.done))
        self._listings: set[str] = set()
        self._listed: set[int] = set()
        self._found_links = False
        self._asked: set[str] = set()
        self._saw_everything = True
        self._lost_page: str | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        delay = spider.site.delay if spider.order.delay is None else spider.order.delay
        crawler.settings.setdict(
            {"DOWNLOAD_DELAY": delay, "AUTOTHROTTLE_START_DELAY": delay}, priority="spider"
        )
        longest = max(delay, crawler.settings.getfloat("AUTOTHROTTLE_MAX_DELAY"))
        crawler.settings.set("AUTOTHROTTLE_MAX_DELAY", longest, priority="spider")
        crawler.signals.connect(spider._callback_failed, signals.spider_error)
        crawler.signals.connect(spider._fetch_unlisted, signals.spider_idle)
        return spider

    def is_on_site(self, url: str) -> bool:
        try:
            return url.startswith(("http://", "https://")) and _host(url) in self._hosts
        except ValueError:
            return False

    def fail(self, cause: str) -> None:
        """Stop the crawl; the first cause given is the one reported."""
        if self.failure is None:
            self.failure = cause
            deferred_from_coro(self.crawler.engine.close_spider_async(reason="failed"))

    def report(self) -> Report:
        """Scrapy calls a crawl finished however little it found, so this is what judges it."""
        cause = self.failure or self._lost_page or self._watch.verdict()
        if not cause and not self._found_links and self._saw_everything:
            entrance = [*self._sitemaps, *self._start_pages][0]
            cause = f"{entrance} led to no links to fatwas, so the site's layout may have changed"
        if cause:
            return Report(failure=f"{self.name}: {cause}.")
        return Report(caught_up=self._saw_everything)

    async def start(self) -> AsyncIterator[Request]:
        for url in self._sitemaps:
            for request in self._listing(url, sitemap=True, entrance=True):
                yield request
        for url in self._start_pages:
            for request in self._listing(url, entrance=True):
                yield request

    def _fetch_unlisted(self) -> None:
        """Pages still due once the listings are done, which give fresher addresses and stamps."""
        asked = len(self._asked)
        for page_id, url in self.order.memory.due.items():
            # The site's definition may have narrowed since.
            if self.site.page_id(url):
                for request in self._fatwa_page(url, page_id=page_id):
                    self.crawler.engine.crawl(request)
        if len(self._asked) > asked:
            raise DontCloseSpider

    def sitemap_request(
        self, loc: str, callback: Any, entry: dict[str, Any], *, source: str, response: Response
    ) -> Request:
        return Request(loc, meta={"source": source, "stamp": entry.get("lastmod", "")})

    def read_sitemap(self, response: Response) -> Iterator[Request]:
        for entry in self._parse_sitemap(response):
            if entry.meta["source"] == "urlset":
                yield from self._fatwa_page(entry.url, stamp=entry.meta["stamp"])
            elif re.search(self.site.sitemap_pattern, route_of(entry.url), re.IGNORECASE):
                yield from self._listing(entry.url, sitemap=True)

    def read_listing(self, response: Response) -> Iterator[Request]:
        if not isinstance(response, TextResponse):
            return
        page, memory = Page(response.url, response.text), self.order.memory
        urls = [url for url in self.site.fatwa_urls(page) if self.is_on_site(url)]
        ids = frozenset(map(self.site.page_id, urls))
        barren = response.meta["barren"] + 1 if not ids or hash(ids) in self._listed else 0
        self._listed.add(hash(ids))
        for url in urls:
            yield from self._fatwa_page(url)
        if barren < _BARREN_DEPTH:
            known = all(page_id in memory.done or page_id in memory.due for page_id in ids)
            nothing_new = memory.caught_up and bool(ids) and known
            for url in self.site.listing_urls(page, nothing_new=nothing_new):
                if url not in urls:
                    yield from self._listing(url, barren=barren)

    def read_fatwas(self, response: Response) -> Iterator[Fatwa]:
        fatwas, miss = self._read(response)
        if not fatwas:
            outcome = Outcome.EMPTY
        elif self.site.answer_patience and not any(fatwa.answer for fatwa in fatwas):
            outcome = Outcome.UNANSWERED
        else:
            outcome = Outcome.READ
        assert response.request is not None
        self._visited(response.request, outcome, fatwas, miss)
        yield from fatwas

    def _read(self, response: Response) -> tuple[list[Fatwa], Miss]:
        if not isinstance(response, TextResponse):
            return [], Miss("were not web pages", ordinary=True)
        # A removed fatwa often leads to the front page, whose featured fatwa is another one.
        if response.meta.get("redirect_urls") and (
            route_of(response.url) == "/" or response.url in self._listings
        ):
            return [], Miss("led back to a listing", ordinary=True)
        try:
            fatwas = self.site.fatwas(Page(response.url, response.text), response.meta["page_id"])
        except LayoutError as error:
            elsewhere = self.site.page_id(response.url) is None
            return [], Miss.of_field(error.field, ordinary=elsewhere)
        return fatwas, Miss.of_field("question", ordinary=True)

    def _listing(
        self, url: str, *, sitemap: bool = False, entrance: bool = False, barren: int = 0
    ) -> Iterator[Request]:
        if url in self._listings or not self.is_on_site(url) or self._at_limit():
            return
        self._listings.add(url)
        if len(self._listings) > _MOST_LISTINGS:
            self.fail(f"it has more than {_MOST_LISTINGS:,} listings (see {url})")
        size = {"download_maxsize": _LARGEST_SITEMAP} if sitemap else {}
        yield Request(
            url,
            self.read_sitemap if sitemap else self.read_listing,
            errback=self._listing_failed,
            priority=_LISTING_PRIORITY,
            meta={"entrance": entrance, "barren": barren, **size},
        )

    def _fatwa_page(
        self, url: str, *, stamp: str = "", page_id: str | None = None
    ) -> Iterator[Request]:
        listed = page_id is None
        page_id = page_id or self.site.page_id(url)
        if page_id is None or page_id in self._asked or not self.is_on_site(url):
            return
        self._found_links |= listed
        known = self.order.memory.done.get(page_id)
        if (known is not None and stamp in ("", known)) or self._at_limit():
            return
        self._asked.add(page_id)
        yield Request(
            url,
            self.read_fatwas,
            errback=self._fatwa_page_failed,
            meta={"page_id": page_id, "page_url": url, "stamp": stamp},
        )

    def _at_limit(self) -> bool:
        """Asked only when there is more to fetch, so a yes means that something is left unseen."""
        reached = self.order.limit is not None and len(self._asked) >= self.order.limit
        self._saw_everything &= not reached
        return reached

    def _visited(self, request: Request, outcome: Outcome, fatwas: list[Fatwa], miss: Miss) -> None:
        page_id, url = request.meta["page_id"], request.meta["page_url"]
        visit = Visit(
            page_id=page_id, url=url, stamp=request.meta["stamp"], outcome=outcome, fatwas=fatwas
        )
        self.crawler.signals.send_catch_log(page_visited, visit=visit)
        if outcome is Outcome.READ or page_id not in self.order.memory.excused:
            if fatwas:
                self._watch.read(url, answered=outcome is Outcome.READ)
            else:
                self._watch.missed(url, miss)
        if alarm := self._watch.alarm():
            self.fail(alarm)

    def _fatwa_page_failed(self, failure: Failure) -> None:
        if self.failure is None:
            cause, gone = _explain(failure)
            miss = Miss(f"could not be fetched: {cause}", ordinary=gone)
            self._visited(
                _request(failure), Outcome.GONE if gone else Outcome.UNREACHABLE, [], miss
            )

    def _listing_failed(self, failure: Failure) -> None:
        request, (cause, gone) = _request(failure), _explain(failure)
        if gone and not request.meta["entrance"]:
            return
        self._saw_everything = False
        # A members' area among a site's links is no fault of the crawl.
        if request.meta["entrance"] or _status(failure) not in (400, 401, 403, 405):
            self._lost_page = self._lost_page or f"{request.url} could not be read: {cause}"

    def _callback_failed(self, failure: Failure, response: Response) -> None:
        # The other pages go on being read, and the crawl fails at its end.
        self._lost_page = f"reading {response.url} raised {type(failure.value).__name__}"


def _host(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    port = None if parts.port in (80, 443) else parts.port
    return (parts.hostname or "").removeprefix("www."), port


def _request(failure: Any) -> Request:
    request: Request = failure.request
    return request


def _status(failure: Failure) -> int | None:
    return failure.value.response.status if isinstance(failure.value, HttpError) else None


def _explain(failure: Failure) -> tuple[str, bool]:
    """Why a request failed, and whether asking again is pointless."""
    error = failure.value
    if status := _status(failure):
        return f"HTTP {status}", status in (404, 410)
    if isinstance(error, DownloadCancelledError):
        return "it is over the size limit", True
    if isinstance(error, IgnoreRequest):
        return str(error), True
    return type(error).__name__, False
