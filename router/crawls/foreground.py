"""Runs crawls from a terminal: side by side, with their progress, until done or Ctrl-C."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

from router.crawls.models import OPEN_STATES, Crawl
from router.crawls.requests import CrawlOptions, stop_crawl
from router.crawls.running import crawl_now
from router.crawls.sites import latest_crawls
from router.desk import Desk
from router.errors import Conflict


def crawl_with_progress(desk: Desk, sites: list[str], options: CrawlOptions) -> list[Crawl]:
    """The crawls that ran: a site that another process is crawling is named and left to it."""
    console = Console(stderr=True)
    columns = (SpinnerColumn(), "{task.description}", TimeElapsedColumn())
    progress = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    rows = {site: progress.add_task(site, total=None) for site in sites}

    def run(site: str) -> Crawl | None:
        try:
            return crawl_now(desk, site, options)
        except Conflict as error:
            console.out(str(error), highlight=False)
            return None

    with progress, ThreadPoolExecutor(len(sites)) as pool:
        crawls = {site: pool.submit(run, site) for site in sites}
        try:
            while wait(crawls.values(), timeout=1).not_done:
                with desk.transaction() as db:
                    latest = latest_crawls(db)
                for site in rows.keys() & latest.keys():
                    progress.update(rows[site], description=_line(latest[site]))
        except KeyboardInterrupt:
            for site in (site for site, crawl in crawls.items() if not crawl.done()):
                with suppress(Conflict), desk.transaction() as db:
                    stop_crawl(db, site)
    return [crawl for future in crawls.values() if (crawl := future.result())]


def _line(crawl: Crawl) -> str:
    state = "" if crawl.state in OPEN_STATES else f" ({crawl.state})"
    return f"{crawl.site}: {crawl.pages:,} pages, {crawl.added:,} new fatwas{state}"
