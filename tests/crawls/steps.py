"""Steps that the tests of crawls share."""

import subprocess

import sqlalchemy as sa

from router.corpus.models import Fatwa
from router.crawls.requests import CrawlOptions, list_crawls
from router.crawls.running import crawl_now
from router.crawls.sites import add_site, read_definition


def define(desk, site, **changes):
    fields = {
        "name": "office",
        "sitemap": f"{site.address}/sitemap.xml",
        "fatwa_pattern": r"^/fatwa/(\d+)",
        "question": ".q",
        "answer": ".a",
        "categories": ".path",
        "delay": 0,
    }
    with desk.transaction() as db:
        add_site(db, read_definition(fields | changes), replace=True)


def crawl(desk, name="office", **options):
    return crawl_now(desk, name, CrawlOptions(**options))


def stored(desk):
    """Each stored fatwa's site id and answer."""
    with desk.transaction() as db:
        rows = db.execute(sa.select(Fatwa.site_id, Fatwa.answer)).all()
    assert len(rows) == len(dict(rows))
    return dict(rows)


def crawls(desk):
    with desk.transaction() as db:
        return list_crawls(db)


def start(desk, *arguments, **options):
    return subprocess.Popen(desk.child_command(*arguments), env=desk.child_environment(), **options)
