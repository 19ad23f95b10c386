"""Times every page of the dashboard with a million questions in Postgres, and counts its queries.

    python benchmarks/pages.py DATA/fatwas postgresql://USER@HOST/postgres [--only WORD]

It makes two databases on that server, which takes a superuser, and keeps them for the next run:
one of 3,000 questions and one of a million. Each page is asked for through the whole application,
without a socket, as a role that it is meant for. A page about one question or one search gets
another question or other words at each request. It fails if a page is slower than 150 ms at the
95th percentile or makes more queries on the large desk than on the small one. Processor time
is shown for a busy machine; it means something only with Postgres on this same Linux machine.
"""

import argparse
import json
import math
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import large_desk
import sqlalchemy as sa
from flask import Flask
from sqlalchemy.orm import Session

from classifier.taxonomy import default_taxonomy
from router import clock, schema
from router.accounts.models import Role
from router.accounts.people import find_user
from router.desk import Desk
from router.questions.models import Question
from router.settings import Settings
from router.web.access import admitted_to
from router.web.app import create_dashboard
from router.web.serving import calm_garbage_collector

LIMIT_MS = 150
SMALL = 3000
BUSIEST_FIRST = [Role.MUFTI, Role.OPERATOR, Role.REVIEWER, Role.TRIAGER, Role.ADMIN]
# These redirect, or open only in the middle of signing in or setting up.
NOT_PAGES = {
    "static",
    "navigation.home",
    "site.choose",
    "security.reset_password",
    "security.two_factor_token_validation",
    "setup.welcome",
}


class Page(NamedTuple):
    name: str
    role: Role | None
    addresses: list[str]
    # Forms to send, for the one page that answers a POST by reading.
    forms: list[dict[str, str]] | None = None


class Timing(NamedTuple):
    median_ms: float
    slow_ms: float
    slow_processor_ms: float
    queries: int


def open_desk(server: str, home: Path, fatwas: list[dict], size: int) -> Desk:
    url, name = sa.make_url(server).set(drivername="postgresql+psycopg2"), f"pages_{size}"
    with sa.create_engine(url, isolation_level="AUTOCOMMIT").connect() as connection:
        if not connection.scalar(sa.text(f"SELECT 1 FROM pg_database WHERE datname = '{name}'")):
            connection.exec_driver_sql(f"CREATE DATABASE {name}")
    database_url = url.set(database=name).render_as_string(hide_password=False)
    desk = Desk(Settings(home=home, database_url=database_url))
    schema.upgrade(desk.engine)
    with desk.sessions() as db:
        is_empty = db.scalar(sa.select(Question.id).limit(1)) is None
    if is_empty:
        large_desk.fill(desk, fatwas, size)
    return desk


def pages(app: Flask, db: Session, fatwas: list[dict], size: int, count: int) -> list[Page]:
    listed = [*question_pages(db, count), *list_pages(fatwas, size, count)]
    routes = app.url_map.bind("")
    covered = {routes.match(urlsplit(page.addresses[0]).path)[0] for page in listed}
    forms = [{"text": each["question"], "nonce": "0" * 32} for each in fatwas[:count]]
    listed.append(Page("/ask/1, finding suggestions", None, ["/ask/1"], forms))
    for address in ("/admin/?days=90", "/admin/audit?actor=1", "/admin/coverage?site=1"):
        listed.append(Page(address, Role.ADMIN, [address]))
    failed = "/site/1/webhooks/1?state=failed"
    listed.append(Page(failed, Role.OPERATOR, [failed]))

    values = {"site_id": 1, "webhook_id": 1, "user_id": 1, "slug": "fasting", "name": "binbaz"}
    for rule in app.url_map.iter_rules():
        admitted = admitted_to(app.view_functions[rule.endpoint])
        if "GET" in rule.methods and admitted and rule.endpoint not in covered | NOT_PAGES:
            # A new page whose address needs another value stops the run here.
            address = routes.build(rule.endpoint, {name: values[name] for name in rule.arguments})
            role = None if admitted == "public" else min(admitted, key=BUSIEST_FIRST.index)
            role = Role.ADMIN if address == "/danger" else role
            listed.append(Page(address, role, [address + query_for(address, fatwas)]))
    return listed


def query_for(address: str, fatwas: list[dict]) -> str:
    if address.endswith("/paths/map"):
        step = fatwas[0]["categories"][0]
        return "?" + urlencode({"source": large_desk.SITES[0], "step": step}, doseq=True)
    return ""


def question_pages(db: Session, count: int) -> Iterator[Page]:
    def page(pattern: str, role: Role | None, status: str, *conditions: object) -> Page:
        wanted = sa.select(Question.id, Question.public_id).where(Question.status == status)
        some = db.execute(wanted.where(*conditions).order_by(Question.public_id).limit(count))
        addresses = [pattern.format(id=id, link=f"link-{number}") for number, id in some]
        return Page(f"{pattern.replace('{', '<').replace('}', '>')}, {status}", role, addresses)

    own, of_site = Question.assignee_id == 1, Question.site_id == 1
    for tail in ("", "/evidence", "/alike", "/group", "/refer", "/split"):
        yield page("/questions/{id}" + tail, Role.MUFTI, "assigned", own)
    yield page("/questions/{id}", Role.MUFTI, "answered", own)
    yield page("/questions/{id}/publish", Role.MUFTI, "answered", own, Question.may_publish)
    yield page("/questions/{id}", Role.REVIEWER, "in_review")
    yield page("/questions/{id}", Role.TRIAGER, "triage")
    yield page("/questions/{id}", Role.ADMIN, "waiting")
    yield page("/site/1/questions/{id}", Role.OPERATOR, "answered", of_site)
    for pattern in ("/track/{link}", "/track/{link}/follow-up"):
        yield page(pattern, None, "answered", of_site, Question.tracking_digest.is_not(None))


def list_pages(fatwas: list[dict], size: int, count: int) -> Iterator[Page]:
    chance, today = random.Random(0), clock.now().date()
    topics = [topic.slug for topic in default_taxonomy().topics]

    def words(how_many: int) -> str:
        """As they come in questions, so that both the commonest and the rarest are tried."""
        found = chance.choice(fatwas)["question"].split()
        return " ".join(chance.sample(found, min(how_many, len(found))))

    def week() -> dict[str, object]:
        first = today - timedelta(days=chance.randrange(365))
        return {"from": first, "to": first + timedelta(days=6)}

    filters = {
        "": dict,
        "a late page": lambda: {"before": chance.randrange(1, size)},
        "status": lambda: {"status": chance.choice(["open", "triage", "declined", "erased"])},
        "overdue": lambda: {"overdue": 1},
        "topic": lambda: {"topic": chance.choice([*topics, "family"])},
        "site and topic": lambda: {"site": chance.randint(1, 4), "topic": chance.choice(topics)},
        "mufti and topic": lambda: {
            "assignee": chance.randint(1, 9),
            "topic": chance.choice(topics),
        },
        "a week": week,
        "an id": lambda: {chance.choice(["external_id", "asker"]): chance.randrange(size)},
        "one word": lambda: {"words": words(1)},
        "two words": lambda: {"words": words(2)},
        "four words": lambda: {"words": words(4)},
        "a word and a topic": lambda: {"words": words(1), "topic": chance.choice(topics)},
        "a word and a week": lambda: {"words": words(1), **week()},
    }
    for role in Role:
        few = role in (Role.REVIEWER, Role.TRIAGER)
        for name in ("", "one word") if few else filters:
            addresses = [f"/questions?{urlencode(filters[name]())}" for _ in range(count)]
            yield Page(f"/questions, {name}".rstrip(", "), role, addresses)


def processor_seconds(backends: list[int]) -> float:
    """This process's time and its Postgres backends', which other work does not inflate."""
    try:
        spent = [Path(f"/proc/{pid}/schedstat").read_text().split()[0] for pid in backends]
    except OSError:
        return math.nan
    return time.process_time() + sum(map(int, spent)) / 1e9


def slowest_twentieth(values: list[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def measure(app: Flask, desk: Desk, page: Page, count: int) -> Timing:
    client = app.test_client()
    if page.role:
        with desk.sessions() as db, client.session_transaction() as session:
            user = find_user(db, f"{page.role}{'1' * (page.role is Role.MUFTI)}@example.org")
            session.update(_user_id=user.fs_uniquifier, _fresh=True, fs_paa=time.time())
    with desk.sessions() as db:
        own = "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
        backends = db.scalars(sa.text(f"{own} AND backend_type = 'client backend'")).all()
    statements: list[int] = []

    def note(*_details: object) -> None:
        statements[-1] += 1

    sa.event.listen(desk.engine, "before_cursor_execute", note)
    times, work = [], []
    requests = cycle(zip(cycle(page.addresses), page.forms or [None] * len(page.addresses)))
    # The first request compiles the templates, and is not timed.
    for number, (address, form) in enumerate(islice(requests, count + 1)):
        statements.append(0)
        spent, started = processor_seconds(backends), time.perf_counter()
        response = client.open(
            address,
            method="POST" if form else "GET",
            data=form,
            environ_base={"REMOTE_ADDR": f"192.0.2.{number % 250}"},
            buffered=True,
        )
        times.append(1000 * (time.perf_counter() - started))
        work.append(1000 * (processor_seconds(backends) - spent))
        if response.status_code != 200 and not (form and response.status_code == 303):
            print(f"{address} gave {response.status} to {page.role}", file=sys.stderr)
            sa.event.remove(desk.engine, "before_cursor_execute", note)
            return Timing(math.inf, math.inf, math.inf, 0)
    sa.event.remove(desk.engine, "before_cursor_execute", note)
    times, work = times[1:], work[1:]
    slow = map(slowest_twentieth, (times, work))
    return Timing(statistics.median(times), *slow, max(statements[1:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("server")
    parser.add_argument("--questions", type=int, default=1_000_000)
    parser.add_argument("--requests", type=int, default=60)
    parser.add_argument("--only", default="", help="time only the pages whose names hold this")
    arguments = parser.parse_args()
    fatwas, count = large_desk.read_fatwas(arguments.folder), arguments.requests

    with tempfile.TemporaryDirectory() as home:
        sides = []
        for size in (SMALL, arguments.questions):
            desk = open_desk(arguments.server, Path(home), fatwas, size)
            app = create_dashboard(desk)
            app.config["WTF_CSRF_ENABLED"] = False
            with desk.sessions() as db:
                sides.append([(app, desk, page) for page in pages(app, db, fatwas, size, count)])
        # As `serve` does before it takes its first request.
        calm_garbage_collector()
        print("| page | role | small, p95 | median | p95 | processor, p95 | queries |")
        print("|---|---|--:|--:|--:|--:|--:|")
        failures, most_queries = [], Counter()
        for pair in zip(*sides, strict=True):
            page = pair[0][2]
            if arguments.only not in page.name:
                continue
            small, large = (measure(*side, count) for side in pair)
            print(
                f"| `{page.name}` | {page.role or 'public'} | {small.slow_ms:.0f} "
                f"| {large.median_ms:.0f} | {large.slow_ms:.0f} | {large.slow_processor_ms:.0f} "
                f"| {small.queries}, {large.queries} |",
                flush=True,
            )
            # A search that finds nothing on the small desk spares it a query, so the filters of
            # one page share a bound.
            same_page = (page.name.partition(",")[0], page.role)
            most_queries[same_page] = max(most_queries[same_page], small.queries)
            if large.slow_ms >= LIMIT_MS or large.queries > most_queries[same_page]:
                failures.append(f"{page.name} ({page.role})")
    print(f"\nMilliseconds; the load average was {os.getloadavg()[1]:.1f}.")
    if failures:
        sys.exit(
            f"Broken, too slow, or with more queries on the large desk: {json.dumps(failures)}"
        )


if __name__ == "__main__":
    main()
