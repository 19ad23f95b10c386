"""Whole crawls of loopback sites: what is stored, skipped, retried and resumed."""

import gzip
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from router.corpus.store import find_fatwa
from router.crawls.memory import CHANCES
from router.oversight.alerts import open_alerts
from tests.crawls.loopback import Reply, fatwa_page, redirect, sitemap
from tests.crawls.steps import crawl, crawls, define, start, stored
from tests.support.servers import wait_until


def children_of(process_id):
    lists = Path(f"/proc/{process_id}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]


def test_5000_pages_with_faults_and_two_kills_are_each_stored_once(postgres_desk, site):
    desk, numbers = postgres_desk, range(1, 5001)
    site.publish(numbers)
    for number in numbers:
        path, page = f"/fatwa/{number}", fatwa_page(number)
        if number % 1000 == 300:
            site.pages[path] = [Reply(status=429, headers={"Retry-After": "1"}), page]
        elif number % 97 == 0:
            site.pages[path] = [Reply(status=429), page]
        elif number % 89 == 0:
            site.pages[path] = [Reply(status=500), Reply(status=500), page]
        elif number % 20 == 0:
            site.pages |= {path: redirect(f"{path}/عنوان"), f"{path}/عنوان": page}
    aliases = {f"/fatwa/{9000 + number}": redirect(f"/fatwa/{number}") for number in range(1, 11)}
    site.pages |= aliases | {
        "/sitemap.xml": sitemap({"/first.xml": "", "/rest.xml.gz": ""}, "sitemap"),
        "/first.xml": sitemap({f"/fatwa/{number}": "1" for number in numbers[:3000]}),
        "/rest.xml.gz": Reply(
            gzip.compress(
                sitemap(
                    dict.fromkeys([*aliases, *(f"/fatwa/{n}" for n in numbers[2900:])], "1")
                ).body.encode()
            ),
            headers={"Content-Type": "application/gzip"},
        ),
    }
    define(desk, site)

    with start(desk, "crawl", "run", "office") as command:
        try:
            wait_until(lambda: len(site.hits) > 1200)
            (crawler,) = children_of(command.pid)
            os.kill(crawler, signal.SIGKILL)
            wait_until(lambda: len(site.hits) > 2700)
        finally:
            command.kill()
    before = stored(desk)
    assert 1200 < len(before) < 5000
    site.take_hits()

    assert start(desk, "crawl", "run", "office").wait() == 0
    assert stored(desk).keys() == set(map(str, numbers))
    again = set(site.take_hits()) & {f"/fatwa/{number}" for number in before}
    assert again <= {reply.headers["Location"] for reply in aliases.values()}
    (only,) = crawls(desk)
    assert (only.state, only.added, only.unreachable) == ("finished", 5000, 0)


def test_a_second_crawl_fetches_only_what_is_new_or_changed(desk, site):
    site.publish([1, 2, 3])
    define(desk, site)
    assert crawl(desk).added == 3
    with desk.transaction() as db:
        first = find_fatwa(db, "office/1")
        assert (first.title, first.url) == ("مسألة 1", f"{site.address}/fatwa/1")
        assert first.categories == [["الزكاة"]]
        assert first.topics and all("zaka" in topic for topic in first.topics)

    site.publish([4])
    site.pages |= {f"/fatwa/{number}": fatwa_page(number, "لا يجوز.") for number in (2, 3)}
    site.pages["/sitemap.xml"] = sitemap(
        {f"/fatwa/{n}": "2" if n == 2 else "1" for n in range(1, 5)}
    )
    site.take_hits()
    second = crawl(desk)
    assert site.take_hits() == ["/fatwa/2", "/fatwa/4"]
    assert (second.added, second.updated) == (1, 1)

    full = crawl(desk, full=True)
    assert (full.pages, full.added, full.updated) == (4, 0, 1)
    assert crawl(desk).pages == 0
    assert stored(desk) == {"1": "يجوز ذلك.", "2": "لا يجوز.", "3": "لا يجوز.", "4": "يجوز ذلك."}


def test_a_page_that_was_down_is_fetched_next_time_even_if_unlisted(sqlite_desk, site):
    site.publish([1, 2])
    site.pages["/fatwa/2"] = Reply(status=503)
    define(sqlite_desk, site)
    first = crawl(sqlite_desk)
    assert (first.state, first.added, first.unreachable) == ("finished", 1, 1)
    site.publish([1])
    site.pages["/fatwa/2"] = fatwa_page(2)
    assert crawl(sqlite_desk).added == 1


def test_an_odd_page_fails_no_later_crawl_and_is_given_up_in_the_end(sqlite_desk, site):
    site.publish([1, 2, 3, 4])
    site.pages |= {"/fatwa/4": redirect("/"), "/": fatwa_page(1)}
    site.pages["/fatwa/2"] = "<p>الصفحة غير موجودة</p>"
    site.pages["/fatwa/3"] = "<div class='q'>سؤال لم يجب عنه بعد</div>"
    define(sqlite_desk, site)
    assert {crawl(sqlite_desk).state for _ in range(CHANCES + 1)} == {"finished"}
    assert site.hits["/fatwa/2"] == CHANCES
    assert stored(sqlite_desk) == {"1": "يجوز ذلك.", "3": None}


def test_a_redesign_fails_the_crawl_early_and_a_new_selector_recovers_all(sqlite_desk, site):
    desk = sqlite_desk
    site.publish(range(200))
    site.pages |= {f"/fatwa/{n}": fatwa_page(n).replace("'q'", "'new'") for n in range(10, 200)}
    define(desk, site)
    failed = crawl(desk)
    assert failed.state == "failed"
    assert failed.failure.startswith("office: 50 pages had no question")
    assert len(site.take_hits()) < 100
    with desk.transaction() as db:
        assert [alert.values["failure"] for alert in open_alerts(db)] == [failed.failure]

    define(desk, site, question=".q, .new")
    assert crawl(desk).state == "finished"
    assert len(stored(desk)) == 200
    with desk.transaction() as db:
        assert open_alerts(db) == []


def test_answers_lost_to_a_redesign_are_fetched_once_it_is_over(sqlite_desk, site):
    site.publish(range(8))
    site.pages |= {f"/fatwa/{n}": fatwa_page(n).replace("'a'", "'new'") for n in range(8)}
    define(sqlite_desk, site)
    assert crawl(sqlite_desk).failure.startswith("office: 8 pages had no answer")
    site.publish(range(8))
    assert crawl(sqlite_desk).updated == 8


def test_a_listing_without_links_is_a_redesign(sqlite_desk, site):
    site.pages["/"] = "<div id='app'></div>"
    define(sqlite_desk, site, sitemap=None, start_page=site.address)
    assert "no links to fatwas" in crawl(sqlite_desk).failure


def test_a_listing_that_stays_down_fails_the_crawl_but_keeps_the_rest(sqlite_desk, site):
    site.publish([1])
    site.pages["/"] = "<a href='/fatwa/1'></a><a href='/more'></a><a href='/dead-link'></a>"
    site.pages["/more"] = Reply(status=500)
    define(sqlite_desk, site, sitemap=None, start_page=site.address)
    assert crawl(sqlite_desk).failure == f"office: {site.address}/more could not be read: HTTP 500."
    assert list(stored(sqlite_desk)) == ["1"]


def test_a_pager_without_end_is_left(sqlite_desk, site):
    site.publish(range(1, 11))
    site.pages |= {
        f"/list/{n}": f"<a href='/fatwa/{min(n, 10)}'></a><a href='/list/{n + 1}'></a>"
        for n in range(1, 1000)
    }
    define(sqlite_desk, site, sitemap=None, start_page=f"{site.address}/list/1")
    assert crawl(sqlite_desk).added == 10
    assert len(site.take_hits("/list/")) < 20


def islamweb_mirror(site, newest):
    """Three fatwas a listing, newest first."""
    numbers = range(newest, 0, -1)
    for index in range(0, newest, 3):
        number = index // 3 + 1
        cards = "".join(
            f"<li><div class='top-item'><h2><a href='/ar/fatwa/{n}/'></a></h2></div></li>"
            for n in numbers[index : index + 3]
        )
        pager = f"<ul class='pagination'><a href='/ar/fatawa/?pageno={number + 1}'></a></ul>"
        site.pages["/ar/fatawa/" + (f"?pageno={number}" if index else "")] = cards + pager
    for n in numbers:
        site.pages[f"/ar/fatwa/{n}/"] = (
            f"<div class='quest-fatwa'><div itemprop='text'>ما حكم المسألة {n}؟</div></div>"
            "<div itemprop='acceptedAnswer'><div itemprop='text'>تجوز.</div></div>"
        )


def test_newest_first_listings_are_cut_short_only_once_all_have_been_seen(sqlite_desk, site):
    def run(**options):
        return crawl(sqlite_desk, "islamweb", address=site.address, delay=0, **options)

    islamweb_mirror(site, 18)
    assert run(page_limit=4).added == 4
    assert run().added == 14
    islamweb_mirror(site, 20)
    site.take_hits()
    assert run().added == 2
    assert site.take_hits("/ar/fatawa/") == ["/ar/fatawa/", "/ar/fatawa/?pageno=2"]


def test_the_spiders_also_run_under_scrapy_s_own_command(site):
    islamweb_mirror(site, 4)
    line = f"-m scrapy crawl islamweb -a address={site.address} -a delay=0 -o -:jsonlines"
    environment = os.environ | {"SCRAPY_SETTINGS_MODULE": "crawler.settings"}
    output = subprocess.check_output([sys.executable, *line.split()], env=environment)
    assert sorted(json.loads(item)["site_id"] for item in output.splitlines()) == list("1234")


def test_sitemaps_can_be_found_through_robots_txt(sqlite_desk, site):
    site.publish([1])
    site.pages["/robots.txt"] = f"Sitemap: {site.address}/sitemap.xml"
    define(sqlite_desk, site, sitemap=f"{site.address}/robots.txt")
    assert crawl(sqlite_desk).added == 1


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_crawler_never_outlives_its_command(sqlite_desk, site, ending):
    released = threading.Event()
    site.publish([1])
    site.pages["/fatwa/1"] = lambda: released.wait(120) and fatwa_page(1)
    define(sqlite_desk, site)
    with start(sqlite_desk, "crawl", "run", "office") as command:
        wait_until(lambda: site.hits["/fatwa/1"])
        (crawler,) = children_of(command.pid)
        command.send_signal(ending)

    def ended():
        try:
            return "zombie" in Path(f"/proc/{crawler}/status").read_text()
        except OSError:
            return True

    wait_until(ended, "the crawler to end", seconds=30)
    released.set()
    assert crawls(sqlite_desk)[0].state == ("stopped" if ending == signal.SIGINT else "running")
