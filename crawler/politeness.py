"""The manners that Scrapy lacks: staying on one site, Retry-After, Crawl-delay and backing off."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Self, cast

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.extensions.throttle import AutoThrottle
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from crawler.walk import SiteSpider

LONGEST_WAIT_SECONDS = 900
LONGEST_BACKOFF_SECONDS = 60


def retry_after(response: Response) -> float:
    """The seconds that the response asks to be left alone for; the header may be a date."""
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError):
        moment = parsedate_to_datetime(value)
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return 0


class _Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def spider(self) -> SiteSpider:
        return cast(SiteSpider, self.crawler.spider)


class StayOnSite(_Middleware):
    """Scrapy's own filter lets a redirect reach any subdomain and any port."""

    def process_request(self, request: Request) -> None:
        if not self.spider.is_on_site(request.url):
            raise IgnoreRequest("it leads off the site")


class Patience(_Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._retried = {int(code) for code in crawler.settings.getlist("RETRY_HTTP_CODES")}
        # Signals, because a middleware sees a response only after the next request has left.
        crawler.signals.connect(self._pause_if_struggling, signals.response_downloaded)
        crawler.signals.connect(self._keep_crawl_delay, signals.robots_parsed)

    def process_request(self, request: Request) -> None:
        if self.spider.failure:
            raise IgnoreRequest("the crawl has stopped")

    def process_response(self, request: Request, response: Response) -> Response:
        # RFC 9309: a robots.txt that cannot be read forbids everything. Scrapy would go on.
        if request.meta.get("is_robotstxt_request") and response.status in self._retried:
            self.spider.fail(f"{request.url} could not be read (HTTP {response.status})")
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if request.meta.get("is_robotstxt_request") and not isinstance(exception, IgnoreRequest):
            self.spider.fail(f"{request.url} could not be read ({type(exception).__name__})")

    def _pause_if_struggling(self, response: Response, request: Request) -> None:
        if response.status not in self._retried:
            return
        asked = retry_after(response)
        if asked > LONGEST_WAIT_SECONDS:
            self.spider.fail(f"the site asks to be left alone for {asked / 60:.0f} minutes")
            return
        for slot in self.crawler.engine.downloader.slots.values():
            slot.delay = max(slot.delay, 0.001)  # With none, Scrapy ignores `lastseen`.
            backoff = slot.delay * 2 ** (request.meta.get("retry_times", 0) + 1)
            pause = max(asked, min(backoff, LONGEST_BACKOFF_SECONDS))
            # Nothing leaves until a delay after `lastseen`, so this holds the whole site.
            slot.lastseen = max(slot.lastseen, time.monotonic() + pause)

    def _keep_crawl_delay(self, robotparser: RobotParser) -> None:
        delay = robotparser.crawl_delay(self.crawler.settings["USER_AGENT"]) or 0
        if delay > LONGEST_WAIT_SECONDS:
            self.spider.fail(f"robots.txt asks for {delay:.0f} seconds between requests")
        elif throttle := self.crawler.get_extension(AutoThrottle):
            throttle.mindelay = max(throttle.mindelay, delay)
            throttle.maxdelay = max(throttle.maxdelay, delay)
            for slot in self.crawler.engine.downloader.slots.values():
                slot.delay = max(slot.delay, delay)
