"""Requested and scheduled crawls, run by the embedded job process and by Celery."""

import threading
from contextlib import closing
from datetime import timedelta

import pytest
from pydantic import SecretStr

from router import clock
from router.crawls.models import Crawl, CrawlState
from router.crawls.requests import request_crawl, request_scheduled, stop_crawl
from router.crawls.running import start_due_crawls
from router.crawls.sites import list_sites, remove_site, set_schedule
from router.desk import Desk
from router.errors import Conflict, InvalidInput, NotFound
from router.jobs.embedded import supervised_jobs
from router.locks import try_lock
from tests.crawls.loopback import fatwa_page
from tests.crawls.steps import crawl, crawls, define, start, stored
from tests.support.servers import wait_until


def finished(desk):
    return [each.state for each in crawls(desk)] == ["finished"]


def is_free(desk):
    with try_lock(desk, "crawl-office") as free:
        return free


def test_the_embedded_process_runs_a_scheduled_crawl(sqlite_desk, site):
    site.publish([1, 2])
    define(sqlite_desk, site)
    with sqlite_desk.transaction() as db:
        set_schedule(db, "office", 7)
    with supervised_jobs(sqlite_desk):
        wait_until(lambda: finished(sqlite_desk))
    assert len(stored(sqlite_desk)) == 2


def test_a_celery_worker_runs_a_requested_crawl(postgres_desk, redis, site):
    settings = postgres_desk.settings.model_copy(update={"broker_url": SecretStr(redis.url)})
    site.publish([1, 2])
    with closing(Desk(settings)) as desk:
        define(desk, site)
        with desk.transaction() as db:
            request_crawl(db, "office")
        with start(desk, "worker", "--queues", "crawling", "--concurrency", "1") as worker:
            try:
                wait_until(lambda: finished(desk))
            finally:
                worker.terminate()
        assert len(stored(desk)) == 2


def test_a_site_has_one_crawl_at_a_time_and_it_can_be_stopped(desk, site):
    released = threading.Event()
    site.publish([1, 2])
    site.pages["/fatwa/2"] = lambda: released.wait(120) and fatwa_page(2)
    define(desk, site)
    with desk.transaction() as db:
        # As a worker that died would have left it.
        request_crawl(db, "office").state = CrawlState.RUNNING
    start_due_crawls(desk)
    start_due_crawls(desk)
    wait_until(lambda: stored(desk))
    with pytest.raises(Conflict, match="already being crawled"):
        crawl(desk)
    for refused in (request_crawl, remove_site):
        with pytest.raises(Conflict, match="already being crawled"), desk.transaction() as db:
            refused(db, "office")

    with desk.transaction() as db:
        stop_crawl(db, "office")
    wait_until(lambda: is_free(desk))
    released.set()
    assert site.hits["/sitemap.xml"] == 1
    assert [(each.state, each.added) for each in crawls(desk)] == [("stopped", 1)]


@pytest.mark.parametrize(
    ("days_ago", "state", "due"),
    [(6, "finished", False), (7, "finished", True), (8, "failed", True), (9, "running", False)],
)
def test_a_schedule_counts_from_the_last_crawl(db, days_ago, state, due):
    then = clock.now() - timedelta(days=days_ago)
    ended = None if state == "running" else then
    db.add(Crawl(site="binbaz", state=state, requested_at=then, ended_at=ended))
    set_schedule(db, "binbaz", 7)
    request_scheduled(db)
    request_scheduled(db)
    assert db.query(Crawl).count() == 1 + due


def test_schedules_are_for_known_sites_and_sane_intervals(db):
    with pytest.raises(NotFound, match="There are: islamweb"):
        set_schedule(db, "nowhere\0", 1)
    with pytest.raises(InvalidInput):
        set_schedule(db, "binbaz", 0)
    set_schedule(db, "binbaz", 3)
    assert [each.name for each in list_sites(db) if each.every_days == 3] == ["binbaz"]
    set_schedule(db, "binbaz", None)
    assert not any(each.every_days for each in list_sites(db))
