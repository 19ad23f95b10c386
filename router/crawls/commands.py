"""`crawl`: lists, adds, schedules and runs crawls, and reads saved pages."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, BinaryIO

import click

from crawler.items import LayoutError
from crawler.page import Page
from crawler.sites import BUILT_IN
from crawler.sites.base import Site, check_address

# `crawl parse` needs no database for a built-in site, so the service is imported on demand.
if TYPE_CHECKING:
    from router.crawls.models import Crawl
    from router.crawls.sites import SiteSummary

LARGEST_SAVED_PAGE = 20 * 1024 * 1024


@click.group()
def crawl() -> None:
    """Collect published fatwas from web sites."""


def _address(_context: click.Context, _option: click.Parameter, url: str | None) -> str | None:
    try:
        return url and check_address(url)
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from None


@crawl.command("list")
def list_() -> None:
    """Print the sites, whether each was checked against real pages, and its last crawl."""
    from router.cli.context import open_desk
    from router.crawls.sites import list_sites

    with open_desk() as desk, desk.transaction() as db:
        sites = list_sites(db)
    width = max(len(site.name) for site in sites)
    for site in sites:
        notes = [_standing(site), site.address]
        if site.every_days:
            notes.append(f"every {site.every_days} day(s)")
        if site.last_crawl:
            notes.append(f"{site.last_crawl.requested_at:%Y-%m-%d} {_summary(site.last_crawl)}")
        click.echo(f"{site.name:{width}}  " + "; ".join(notes))


@crawl.command()
@click.argument("sites", nargs=-1, metavar="SITE...")
@click.option("--all", "every_site", is_flag=True, help="Crawl every site that `crawl list` shows.")
@click.option("--full", is_flag=True, help="Fetch the pages that are already stored too.")
@click.option("--limit", type=click.IntRange(1, 10**9), help="Stop after this many fatwa pages.")
@click.option(
    "--delay",
    type=click.FloatRange(0, 600),
    help=f"Least seconds between requests.  [default: the site's, usually {Site.delay}]",
)
@click.option("--address", callback=_address, help="A built-in site's mirror or new address.")
@click.option("--background", is_flag=True, help="Queue the crawl for the workers, and return.")
def run(
    sites: Sequence[str],
    every_site: bool,
    full: bool,
    limit: int | None,
    delay: float | None,
    address: str | None,
    background: bool,
) -> None:
    """Crawl sites side by side, fetching only what is new. Run it again to resume."""
    from router.cli.context import open_desk
    from router.crawls.foreground import crawl_with_progress
    from router.crawls.requests import CrawlOptions, request_crawl
    from router.crawls.sites import find_site, list_sites

    if bool(sites) == every_site:
        raise click.UsageError("Name the sites to crawl, or give --all.")
    if address and (len(sites) != 1 or sites[0] not in BUILT_IN):
        raise click.UsageError("--address is for one built-in site.")
    options = CrawlOptions(full=full, page_limit=limit, delay=delay, address=address)
    with open_desk() as desk:
        with desk.transaction() as db:
            chosen = [find_site(db, name) for name in dict.fromkeys(sites)] or list_sites(db)
            names = [site.name for site in chosen]
            queued = [request_crawl(db, name, options=options) for name in names if background]
        crawls = queued or crawl_with_progress(desk, names, options)
    for each in crawls:
        click.echo(f"{each.site}: {_summary(each)}", err=bool(each.failure))
    if len(crawls) < len(names) or any(each.state in ("failed", "stopped") for each in crawls):
        sys.exit(1)


@crawl.command()
@click.argument("site")
def stop(site: str) -> None:
    """Stop a site's crawl, keeping what it has stored."""
    from router.cli.context import open_desk
    from router.crawls.requests import stop_crawl

    with open_desk() as desk, desk.transaction() as db:
        stop_crawl(db, site)
    click.echo(f"Stopped crawling {site}.")


@crawl.command()
@click.argument("site")
@click.argument("file", type=click.File("rb"))
@click.option("--url", required=True, callback=_address, help="The page's address on the site.")
@click.option("--encoding", default="utf-8", show_default=True)
def parse(site: str, file: BinaryIO, url: str, encoding: str) -> None:
    """Print a saved page's fatwas as JSON lines. Nothing is fetched or stored."""
    reader = BUILT_IN.get(site) or _own_site(site)
    page = Page(url, _read_page(file, encoding))
    try:
        fatwas = reader.fatwas(page)
    except LayoutError as error:
        if reader.own_id(page):
            raise click.ClickException(
                f"{site}: {error} in {file.name}, so the site's layout may have changed."
            ) from None
        fatwas = []
    for fatwa in fatwas:
        click.echo(json.dumps(asdict(fatwa), ensure_ascii=False, default=str).encode())
    if not fatwas:
        click.echo(f"{file.name} has no question on it.", err=True)


@crawl.command()
@click.argument("name")
@click.option("--sitemap", metavar="URL", help="A sitemap, a sitemap index or robots.txt.")
@click.option("--start-page", metavar="URL", help="A page whose links lead to the fatwas.")
@click.option("--fatwa-pattern", metavar="REGEX", help="Fatwa pages' paths; a group is their id.")
@click.option("--fatwa-links", metavar="CSS", help="The links to fatwas on a listing.")
@click.option("--listing-pattern", metavar="REGEX", help="Paths to follow.  [default: all]")
@click.option("--question", metavar="CSS", help="Without this or --body: schema.org QAPage.")
@click.option("--answer", metavar="CSS")
@click.option("--body", metavar="CSS", help="One block of labelled questions and answers.")
@click.option("--title", metavar="CSS")
@click.option("--categories", metavar="CSS", help="Each match is a path: the links inside it.")
@click.option("--mufti", metavar="CSS")
@click.option("--date", metavar="CSS")
@click.option("--remove", metavar="CSS", help="Share buttons, related links and the like.")
@click.option(
    "--delay", type=float, help=f"Least seconds between requests.  [default: {Site.delay}]"
)
@click.option("--replace", is_flag=True, help="Replace the site's definition.")
def add(replace: bool, **fields: str | float | None) -> None:
    """Describe a site of your own, without code."""
    from router.cli.context import open_desk
    from router.crawls.sites import add_site, read_definition

    definition = read_definition(fields)
    with open_desk() as desk, desk.transaction() as db:
        add_site(db, definition, replace=replace)
    click.echo(f"Try it with: fatwa-router crawl run {definition.name} --limit 20")


@crawl.command()
@click.argument("site")
def remove(site: str) -> None:
    """Forget a site of your own. Its fatwas stay in the corpus."""
    from router.cli.context import open_desk
    from router.crawls.sites import remove_site

    with open_desk() as desk, desk.transaction() as db:
        remove_site(db, site)
    click.echo(f"Removed {site}.")


@crawl.command()
@click.argument("site")
@click.option("--every", type=int, metavar="DAYS", help="Days from one crawl to the next.")
@click.option("--off", is_flag=True, help="End the schedule.")
def schedule(site: str, every: int | None, off: bool) -> None:
    """Have the workers crawl a site regularly."""
    from router.cli.context import open_desk
    from router.crawls.sites import set_schedule

    if (every is None) != off:
        raise click.UsageError("Give either --every or --off.")
    with open_desk() as desk, desk.transaction() as db:
        set_schedule(db, site, every)
    click.echo(f"{site} has no schedule." if off else f"{site} is crawled every {every} day(s).")


def _own_site(name: str) -> Site:
    from router.cli.context import open_desk
    from router.crawls.sites import find_site

    with open_desk() as desk, desk.transaction() as db:
        return find_site(db, name)


def _read_page(file: BinaryIO, encoding: str) -> str:
    content = file.read(LARGEST_SAVED_PAGE + 1)
    if not content.strip():
        raise click.ClickException(f"{file.name} is empty.")
    if len(content) > LARGEST_SAVED_PAGE:
        raise click.ClickException(f"{file.name} is over {LARGEST_SAVED_PAGE >> 20} MB.")
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise click.BadParameter(f"{encoding!r} is unknown.", param_hint="--encoding") from None
    except UnicodeError:
        raise click.ClickException(
            f"{file.name} is not {encoding} text. Name its encoding, as in --encoding cp1256."
        ) from None


def _standing(site: "SiteSummary") -> str:
    if site.definition:
        return "your own definition"
    return f"{'' if site.checked_on_real_pages else 'NOT '}checked against real pages"


def _summary(crawl: "Crawl") -> str:
    if not crawl.started_at:
        return f"{crawl.state}."
    counts = f"{crawl.pages:,} pages, {crawl.added:,} fatwas added, {crawl.updated:,} updated"
    if crawl.empty:
        counts += f", {crawl.empty:,} pages without a fatwa"
    if crawl.unreachable:
        counts += f", {crawl.unreachable:,} pages unreachable (the next crawl tries them again)"
    return f"{crawl.state}: {counts}. {crawl.failure or ''}".strip()
