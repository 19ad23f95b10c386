"""An admin watches the desk, and looks after its corpus, crawls and models."""

import io
import re
from datetime import timedelta
from pathlib import Path

import pytest
import sqlalchemy as sa

import router
from router import clock
from router.corpus.counts import corpus_counts
from router.corpus.store import find_fatwa
from router.crawls.requests import list_crawls
from router.crawls.sites import list_sites
from router.jobs.catalogue import JOBS
from router.jobs.models import Heartbeat
from router.oversight.alerts import open_alerts, raise_alert
from router.training import insights
from router.web.admin import audit_log
from router.web.admin.charts import Series, count_chart, share_chart
from router.web.admin.health import JOB_NAMES
from tests.support.admin_desk import busy_desk
from tests.support.browsing import html, submit, words
from tests.support.factories import make_mufti, make_user


@pytest.fixture
def busy(desk, db):
    return busy_desk(desk, db)


@pytest.fixture
def client(client_for, busy):
    return client_for(busy.admin)


def follow(client, response, text):
    link = html(response).xpath("//main//a[contains(normalize-space(), $text)]/@href", text=text)
    return client.get(link.get())


def admin_pages(client):
    """Every page that links lead to from the overview, one of each kind."""
    pages, waiting = {}, ["/admin/"]
    while waiting:
        address = waiting.pop()
        kind = re.sub(r"\d+|(?<=topics/).*|(?<=crawls/sites/)(?!own).*|\?.*", "", address)
        if kind not in pages:
            pages[kind] = response = client.get(address)
            assert response.status_code == 200, address
            waiting += html(response).css("a[href^='/admin/']::attr(href)").getall()
    return pages


@pytest.mark.parametrize("desk", ["postgres"], indirect=True)
def test_every_page_is_linked_to_and_its_queries_do_not_grow(desk, db, dashboard, client):
    statements = []
    sa.event.listen(desk.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))

    def queries(address):
        statements.clear()
        client.get(address)
        return len(statements)

    pages = admin_pages(client)
    routes = dashboard.url_map.bind("")
    views = {rule.endpoint for rule in dashboard.url_map.iter_rules() if "GET" in rule.methods}
    reached = {routes.match(page.request.path)[0] for page in pages.values()}
    assert reached == {view for view in views if view.startswith("admin.")}
    before = {page.request.full_path: queries(page.request.full_path) for page in pages.values()}
    for _ in range(3):
        make_mufti(db, "fasting")
    assert {address: queries(address) for address in before} == before


def test_every_page_opens_on_an_empty_desk(db, client_for):
    assert len(admin_pages(client_for(make_user(db, "admin"), "ar"))) > 20


def test_a_chart_s_table_holds_its_figures(client):
    [intake] = html(client.get("/admin/?days=30")).xpath("//figure[.//h3='Intake']")
    received = [int(cell) for cell in intake.css("tbody td:first-of-type::text").getall()]
    assert received == [2, 0, 0, 0, 0, 0, 2, 3, 4, 2]


def test_a_chart_ends_on_a_round_figure_and_leaves_gaps_open():
    chart = count_chart("", "abcd", series := Series("", [0, 137, None, 70]))
    assert chart.ticks == ["140", "70", "0"]
    assert chart.path(series) == "M12.50 100.0L37.50 2.1M87.50 50.0"
    assert chart.dots(series) == "M87.50 50.0h0"
    assert share_chart("", "a", Series("", [1.0])).ticks == ["100%", "50%", "0%"]
    near = share_chart("", "ab", Series("", [0.82, 0.855]), from_zero=False)
    assert near.ticks == ["86%", "83%", "80%"]


def test_alerts_lead_to_the_overdue_and_the_stranded(client):
    links = html(client.get("/admin/alerts")).css(".items a::attr(href)").getall()
    assert sorted(links) == ["/admin/alerts/overdue", "/admin/alerts/stranded"]
    assert follow(client, client.get("/admin/alerts/overdue"), "أفطر").status_code == 200
    stranded = words(client.get("/admin/alerts/stranded"), ".items")
    assert "Puis-je" in stranded and "No mufti answers in its language" in stranded


def test_danger_comes_first_and_can_be_dismissed(db, busy, client):
    raise_alert(db, "distress:1", "Read this.", question=busy.unsure)
    raise_alert(db, "crawl:own", "A later trouble.")
    db.commit()
    page = client.get("/admin/alerts")
    assert words(page, ".items li").startswith("Read this.")
    submit(client, page, "Dismiss")
    assert "distress:1" not in [alert.key for alert in open_alerts(db)]


def test_a_dead_worker_shows_on_the_overview_though_no_job_can_raise_an_alert(db, client):
    assert "late or failing" not in words(client.get("/admin/"))
    db.add(Heartbeat(job="route", host="worker-2", at=clock.now() - timedelta(hours=1)))
    db.commit()
    health = follow(client, client.get("/admin/"), "late or failing")
    assert "Assigning questionsLate Last ran: 1 hour ago Host: worker-2" in words(health)
    assert JOB_NAMES.keys() == JOBS.keys()


def test_an_upload_is_queued_and_not_imported_in_the_request(db, client):
    before = corpus_counts(db).fatwas
    file = (io.BytesIO("question\nما حكم كذا؟".encode()), "new.csv")
    page = client.post("/admin/corpus/uploads", data={"file": file}, follow_redirects=True)
    assert "new.csvQueued" in words(page) and "office.csv, line 6, column topics" in words(page)
    assert corpus_counts(db).fatwas == before
    assert "Choose a file" in words(client.post("/admin/corpus/uploads"))


def test_mapping_a_path_or_its_parent_relabels_its_fatwas_until_it_is_removed(db, client):
    form = follow(client, client.get("/admin/corpus/paths"), "لقاء المساء")
    assert "Either choose topics" in words(submit(client, form, "Save"))
    page = submit(client, form, "Save", topics=["divorce"], depth="1")
    assert "Fatwas relabelled: 2." in words(page) and "Every category path is" in words(page)
    assert find_fatwa(db, "2").topics == ["divorce"]
    submit(client, client.get("/admin/corpus/mappings"), "Remove")
    assert "لقاء المساء" in words(client.get("/admin/corpus/paths"))


def test_a_site_to_crawl_is_added_scheduled_run_stopped_and_removed(db, client):
    form = {"name": "office", "sitemap": "https://office.example.org/map.xml", "question": "p["}
    refused = submit(client, client.get("/admin/crawls/new"), "Add", **form)
    assert "is not a CSS selector" in words(refused)
    page = submit(client, refused, "Add", question=".q", answer=".a")
    page = submit(client, page, "Save", every_days="7")
    assert "above 0" in words(submit(client, page, "Start the crawl", page_limit="0"))
    page = submit(client, page, "Start the crawl", page_limit="20")
    assert [(each.state, each.page_limit) for each in list_crawls(db, "office")] == [("queued", 20)]
    assert [site.every_days for site in list_sites(db) if site.name == "office"] == [7]
    page = submit(client, submit(client, page, "Stop the crawl"), "Remove")
    assert "office" not in [site.name for site in list_sites(db)]
    assert "no question on the last 50 pages" in words(page)


def test_a_double_click_rolls_back_only_one_version(db, client):
    page = client.get("/admin/models")
    assert "v1 is now live" in words(submit(client, page, "Roll back"))
    assert submit(client, page, "Roll back").status_code == 409
    assert insights.live_version(db) == "v1"
    assert "v2 is now live" in words(submit(client, client.get("/admin/models"), "Make it live"))


def test_training_is_only_requested_and_only_once(db, client):
    page = client.get("/admin/models")
    submit(client, page, "Train now")
    assert submit(client, page, "Train now").status_code == 409
    assert insights.recent_runs(db)[0].status == "requested"
    assert "Nightly retraining is off" in words(submit(client, page, "Save", nightly=[]))


def test_one_tap_labels_a_question_or_mends_a_corpus_label(db, busy, client):
    page = submit(client, client.get("/admin/models/questions"), "40%")
    assert "No recent question" in words(page)
    page = submit(client, client.get("/admin/models/labels"), "Change to")
    assert "No corpus label is in doubt" in words(page)
    db.expire_all()
    assert (busy.unsure.topic, busy.unsure.topic_source) == ("divorce", "corrected")
    assert find_fatwa(db, "1").topics == ["fasting"]


def test_names_stay_text_on_every_page(db, busy, client):
    busy.mufti.name = busy.site.name = busy.admin.name = busy.unsure.text = "<marquee>x</marquee>"
    db.commit()
    assert not any("<marquee" in page.text for page in admin_pages(client).values())


def test_the_audit_log_has_words_for_every_action():
    source = "".join(path.read_text() for path in Path(router.__file__).parent.rglob("*.py"))
    actions = set(re.findall(r'\baudit\(\s*[^,]+,[^,]+,\s*"([a-z_.]+)"', source))
    assert "site.added" in actions
    assert actions <= audit_log._ACTIONS.keys()
    subjects = {
        word for _title, first_words in audit_log._SUBJECTS.values() for word in first_words
    }
    assert {action.partition(".")[0] for action in actions} <= subjects


def test_a_mistake_in_a_sites_description_is_explained_in_arabic(db, client_for):
    client = client_for(make_user(db, "admin"), "ar")
    sound = {"name": "office", "sitemap": "https://office.example.org/map.xml"}
    mistakes = [
        {"name": "Office 1"},
        {"sitemap": ""},
        {"sitemap": "office.example.org"},
        {"sitemap": "https://me:secret@office.example.org"},
        {"start_page": "https://office.example.org"},
        {"fatwa_pattern": "("},
        {"fatwa_pattern": "https://office.example.org/1"},
        {"question": "p["},
        {"answer": "p"},
        {"question": "p", "body": "p"},
        {"delay": "soon"},
    ]
    for mistake in mistakes:
        said = words(client.post("/admin/crawls/new", data=sound | mistake), ".notice.error")
        assert said and set(re.findall("[A-Za-z]+", said)) <= {"CSS", "http", "https"}, said
