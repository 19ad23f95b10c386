"""The crawler's manners, as the site that it visits sees them."""

from contextlib import closing
from itertools import pairwise

from tests.crawls.loopback import LoopbackSite, Reply, fatwa_page, redirect, sitemap
from tests.crawls.steps import crawl, define, stored


def test_it_names_itself_obeys_robots_and_stays_on_the_site(sqlite_desk, site):
    with closing(LoopbackSite()) as elsewhere:
        elsewhere.publish([3, 5])
        site.publish([1, 2, 3, 4])
        site.pages |= {
            "/robots.txt": "User-agent: fatwa-router\nDisallow: /fatwa/2",
            "/fatwa/3": redirect(f"{elsewhere.address}/fatwa/3"),
            "/fatwa/4": fatwa_page(4, "كلام " * 1_000_000),
            "/sitemap.xml": sitemap(
                dict.fromkeys(
                    [*(f"/fatwa/{n}" for n in range(1, 5)), f"{elsewhere.address}/fatwa/5"]
                )
            ),
        }
        define(sqlite_desk, site)
        assert crawl(sqlite_desk).state == "finished"
    assert list(stored(sqlite_desk)) == ["1"]
    assert not elsewhere.hits
    assert (site.hits["/fatwa/2"], site.hits["/fatwa/4"]) == (0, 1)
    assert {agent.partition("/")[0] for agent in site.agents} == {"fatwa-router"}


def test_it_keeps_crawl_delay_and_retry_after_holds_the_whole_site(sqlite_desk, site):
    site.publish([1, 2, 3])
    site.pages["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.4"
    site.pages["/fatwa/1"] = [Reply(status=429, headers={"Retry-After": "2"}), fatwa_page(1)]
    define(sqlite_desk, site)
    assert crawl(sqlite_desk).added == 3
    # Lower bounds only, which a slow machine cannot break.
    moments = [moment for moment, _ in site.log]
    refused = next(moment for moment, path in site.log if path == "/fatwa/1")
    assert max(after - before for before, after in pairwise(moments) if before >= refused) > 1.5
    assert moments[-1] - moments[0] > 2 + 4 * 0.4 - 0.2


def test_it_gives_up_when_asked_to_stay_away_for_hours(sqlite_desk, site):
    site.publish([1])
    site.pages["/fatwa/1"] = Reply(status=503, headers={"Retry-After": "7200"})
    define(sqlite_desk, site)
    assert "left alone for 120 minutes" in crawl(sqlite_desk).failure
    assert site.hits["/fatwa/1"] == 1


def test_an_unreadable_robots_file_forbids_everything(sqlite_desk, site):
    site.publish([1])
    site.pages["/robots.txt"] = Reply(status=500)
    define(sqlite_desk, site)
    assert "robots.txt could not be read (HTTP 500)" in crawl(sqlite_desk).failure
    assert set(site.hits) == {"/robots.txt"}


def test_a_site_that_forbids_robots_says_so(sqlite_desk, site):
    site.publish([1])
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    define(sqlite_desk, site)
    assert "Forbidden by robots.txt" in crawl(sqlite_desk).failure
    assert set(site.hits) == {"/robots.txt"}
