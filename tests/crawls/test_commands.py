"""The `crawl` commands."""

import json
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from router.cli import main
from tests.crawls.loopback import fatwa_page
from tests.crawls.steps import crawls, stored

URL = "https://old.binothaimeen.net/content/7"
PAGE = "<div id='view-list-body-body'>السؤال: متى؟<br>الجواب: غدا.</div>"
ADD = "add office --sitemap https://example.org/s.xml"


@pytest.fixture
def run(sqlite_desk):
    def run(line):
        environment = sqlite_desk.settings.environment()
        return CliRunner().invoke(main, ["crawl", *shlex.split(line)], env=environment)

    return run


@pytest.fixture
def saved(tmp_path):
    def save(markup, encoding="utf-8"):
        (tmp_path / "page.html").write_bytes(markup.encode(encoding))
        return tmp_path / "page.html"

    return save


def test_list_says_which_sites_met_real_pages(run):
    lines = run("list").stdout.splitlines()
    checked = [line.split()[0] for line in lines if "NOT checked against real pages" not in line]
    assert checked == ["islamweb", "islamqa", "binbaz", "binothaimeen"]


def test_parse_prints_json_lines(run, saved):
    result = run(f"parse binothaimeen {saved(PAGE, 'utf-8-sig')} --url {URL}")
    item = json.loads(result.stdout)
    assert (item["question"], item["answer"], item["date"]) == ("متى؟", "غدا.", None)


def test_parse_names_the_site_and_field_of_a_redesign(run, saved):
    result = run(f"parse binothaimeen {saved('<p>جديد</p>')} --url {URL}")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "binothaimeen: no question" in result.stderr


def test_an_empty_file_is_not_taken_for_a_redesign(run, saved):
    assert "is empty" in run(f"parse binothaimeen {saved('')} --url {URL}").stderr


def test_parse_of_a_listing_prints_nothing(run, saved):
    result = run(f"parse binothaimeen {saved('<p>قائمة</p>')} --url https://example.org/list")
    assert (result.exit_code, result.stdout) == (0, "")


def test_another_encoding_is_one_option_away(run, saved):
    line = f"parse binothaimeen {saved(PAGE, 'cp1256')} --url {URL}"
    assert "--encoding" in run(line).stderr
    assert "غدا" in run(f"{line} --encoding cp1256").stdout


def test_an_own_site_is_added_tried_crawled_and_removed(run, saved, site, sqlite_desk):
    site.publish([1, 2, 3])
    add = f"add office --sitemap {site.address}/sitemap.xml --question .q --answer .a --delay 0"
    assert run(add).exit_code == 0
    assert "already a site" in run(add).stderr
    assert "رقم 9" in run(f"parse office {saved(fatwa_page(9))} --url {site.address}/9").stdout
    assert "2 fatwas added" in run("run office --limit 2").stdout
    run("schedule office --every 7")
    assert "every 7 day(s)" in run("list").stdout.splitlines()[-1]
    assert run("run office --background").stdout == "office: queued.\n"
    assert run("stop office").exit_code == run("remove office").exit_code == 0
    assert "office" not in run("list").stdout
    assert len(stored(sqlite_desk)) == 2


def test_a_failed_crawl_exits_with_its_cause(run, site):
    result = run(f"run binbaz --address {site.address} --delay 0")
    assert result.exit_code == 1
    assert "could not be read: HTTP 404" in result.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("add office", "a sitemap or a start page"),
        ("add office --sitemap example.org", "must start with http"),
        ("add office --sitemap https://me:secret@example.org/s.xml", "user name or password"),
        ("add office --start-page https://example.org", "needs a fatwa pattern"),
        ("add Office/1 --sitemap https://example.org/s.xml", "name is wrong"),
        ("add binbaz --sitemap https://example.org/s.xml", "already a site"),
        (f"{ADD} --question 'div >>'", "not a CSS selector"),
        (f"{ADD} --fatwa-pattern '('", "not a regular expression"),
        (f"{ADD} --answer p", "needs a question selector"),
        (f"{ADD} --delay nan", "delay is wrong"),
        ("run nowhere", "There are: islamweb"),
        ("run", "Name the sites"),
        ("remove binbaz", "built in"),
        ("stop binbaz", "not being crawled"),
        ("schedule binbaz", "--every or --off"),
    ],
)
def test_mistakes_are_named_and_start_nothing(run, sqlite_desk, line, cause):
    result = run(line)
    assert result.exit_code and cause in result.stderr
    assert crawls(sqlite_desk) == []


def test_the_service_s_side_of_crawling_does_not_import_scrapy():
    code = "import sys, router.crawls.commands, router.crawls.running\n"
    code += "sys.exit('scrapy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
