"""One crawl: an `Order` on standard input's first line, then a JSON message a line out.

The process ends as soon as standard input closes, so it never outlives whoever started it.
"""

import os
import signal
import sys
import threading
from typing import cast

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from crawler.messages import Order, Report, Visit
from crawler.walk import SiteSpider, page_visited


def _say(message: Visit | Report) -> None:
    # A full pipe blocks here, which is what holds a crawl back when its database is slow.
    sys.stdout.buffer.write(message.model_dump_json().encode() + b"\n")
    sys.stdout.buffer.flush()


def _pass_on(visit: Visit) -> None:
    _say(visit)


def _follow_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    # Ctrl-C reaches the whole process group, and is the parent's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    order = Order.model_validate_json(sys.stdin.buffer.readline())
    threading.Thread(target=_follow_parent, daemon=True).start()
    settings = Settings()
    settings.setmodule("crawler.settings")
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(SiteSpider)
    crawler.signals.connect(_pass_on, page_visited)
    process.crawl(crawler, order=order)
    process.start(install_signal_handlers=False)
    _say(cast(SiteSpider, crawler.spider).report())


if __name__ == "__main__":
    main()
