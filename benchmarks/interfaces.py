"""Times the API, the periodic jobs and the commands on a small desk and with a million questions.

    python benchmarks/interfaces.py DATA/fatwas postgresql://USER@HOST/postgres

It works on copies of the two databases that `pages.py` makes. Calls go through the whole
application without a socket; commands are whole processes.
"""

import argparse
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path

import large_desk
import sqlalchemy as sa
from pages import SMALL, open_desk

from router import clock
from router.desk import Desk
from router.jobs.catalogue import JOBS
from router.questions.models import Question
from router.settings import Settings
from router.sites.keys import issue_key
from router.sites.sites import get_site
from router.web.app import create_api

# These call out, or start work that has a benchmark of its own.
JOBS_LEFT_OUT = {"webhooks", "train", "crawl", "precedents", "evidence", "close_evidence"}
CALLS = 30

Act = tuple[str, Callable[[], object], int]


@contextmanager
def copy_of(server: str, fatwas: list[dict], size: int) -> Iterator[Desk]:
    url = sa.make_url(server).set(drivername="postgresql+psycopg2")
    with (
        tempfile.TemporaryDirectory() as home,
        sa.create_engine(url, isolation_level="AUTOCOMMIT").connect() as connection,
    ):
        open_desk(server, Path(home), fatwas, size).close()
        connection.exec_driver_sql(f"CREATE DATABASE copy_{size} TEMPLATE pages_{size}")
        copy = url.set(database=f"copy_{size}").render_as_string(hide_password=False)
        try:
            with closing(Desk(Settings(home=home, database_url=copy))) as desk:
                yield desk
        finally:
            connection.exec_driver_sql(f"DROP DATABASE copy_{size} WITH (FORCE)")


def api_calls(desk: Desk, fatwas: list[dict]) -> Iterator[Act]:
    chance, client = random.Random(0), create_api(desk).test_client()
    with desk.transaction() as db:
        site = get_site(db, large_desk.SITES[0])
        site.daily_quota, site.retention_days = 10_000_000, 3650
        headers = {"Authorization": f"Bearer {issue_key(db, site)}"}
        own = sa.select(Question.public_id).where(Question.site_id == site.id).limit(4 * CALLS)
        ids = {
            status: db.scalars(own.where(Question.status == status)).all()
            for status in ("answered", "waiting", "needs_clarification")
        }

    def call(method: str, path: str, status: str | None, make: Callable[[], dict]) -> None:
        address = path.replace("<id>", ids[status].pop()) if status else path
        sent = {"query_string" if method == "GET" else "json": make()}
        response = client.open(address, method=method, headers=headers, **sent)
        assert response.status_code < 300, (address, response.text)

    def text() -> dict:
        return {"text": chance.choice(fatwas)["question"]}

    def submission() -> dict:
        return text() | {"external_id": str(chance.random()), "asker_id": str(chance.random())}

    def some_time() -> str:
        return (clock.now() - timedelta(days=chance.randrange(365))).isoformat()

    for method, path, remark, status, make in (
        ("POST", "/questions", "", None, submission),
        (
            "POST",
            "/questions/batch",
            "of 100",
            None,
            lambda: {"questions": [submission() for _ in range(100)]},
        ),
        ("GET", "/questions/<id>", "", "answered", dict),
        ("GET", "/questions", "", None, dict),
        (
            "GET",
            "/questions",
            "by status",
            None,
            lambda: {"status": chance.choice(["triage", "erased"])},
        ),
        (
            "GET",
            "/questions",
            "by topic",
            None,
            lambda: {"topic": chance.choice(["usul", "family"])},
        ),
        (
            "GET",
            "/questions",
            "by words",
            None,
            lambda: {"q": chance.choice(text()["text"].split())[:50]},
        ),
        ("GET", "/questions", "by asker", None, lambda: {"asker_id": chance.randrange(SMALL)}),
        ("GET", "/questions", "before a time", None, lambda: {"received_before": some_time()}),
        ("GET", "/questions", "after a time", None, lambda: {"received_after": some_time()}),
        ("GET", "/changes", "", None, dict),
        ("GET", "/changes", "since a time", None, lambda: {"since": some_time()}),
        ("POST", "/questions/<id>/clarify", "", "needs_clarification", text),
        ("POST", "/questions/<id>/withdraw", "", "waiting", dict),
        ("PATCH", "/questions/<id>", "", "answered", lambda: {"may_publish": True}),
        ("DELETE", "/questions/<id>", "", "answered", dict),
        ("POST", "/erasures", "", None, lambda: {"asker_id": chance.randrange(SMALL)}),
        ("GET", "/topics", "", None, dict),
        ("POST", "/classify", "", None, text),
    ):
        yield (
            f"{method} {path} {remark}",
            partial(call, method, f"/api/v1{path}", status, make),
            CALLS,
        )
    for path in ("/readyz", "/metrics"):
        yield f"GET {path}", partial(call, "GET", path, None, dict), CALLS


def idle_jobs(desk: Desk) -> Iterator[Act]:
    for name, job in JOBS.items():
        if name not in JOBS_LEFT_OUT:
            while job.run(desk):
                pass
            yield f"the job {name}, with nothing to do", partial(job.run, desk), 5


def commands(desk: Desk) -> Iterator[Act]:
    def run(line: str) -> None:
        command = desk.child_command(*line.format(new=random.random()).split())
        done = subprocess.run(
            command, env=desk.child_environment(), input=b"a long password", capture_output=True
        )
        assert not done.returncode or line == "doctor", done.stderr

    for line in (
        "--help",
        "db upgrade",
        "doctor",
        "site add {new}",
        "user add {new}@example.org --role admin",
        "mufti list",
        "corpus stats",
        "model list",
        "crawl list",
        f"webhook log {large_desk.SITES[0]} 1",
    ):
        yield f"fatwa-router {line}", partial(run, line), 3


def median_ms(act: Callable[[], object], times: int) -> float:
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        act()
        taken.append(1000 * (time.perf_counter() - began))
    return statistics.median(taken)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("server")
    parser.add_argument("--questions", type=int, default=1_000_000)
    arguments = parser.parse_args()
    fatwas = large_desk.read_fatwas(arguments.folder)
    with (
        copy_of(arguments.server, fatwas, SMALL) as small,
        copy_of(arguments.server, fatwas, arguments.questions) as large,
    ):
        print("| median, ms | small | large | ratio |\n|---|--:|--:|--:|")
        for acts in (partial(api_calls, fatwas=fatwas), idle_jobs, commands):
            for (name, few, times), (_, many, _) in zip(acts(small), acts(large), strict=True):
                low, high = median_ms(few, times), median_ms(many, times)
                print(f"| {name} | {low:.0f} | {high:.0f} | {high / low:.1f} |", flush=True)
    print(f"\nThe load average was {os.getloadavg()[1]:.1f}.")


if __name__ == "__main__":
    main()
