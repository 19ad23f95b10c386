"""Questions a second from HTTP to assignment, against the usual stack, in one run.

python benchmarks/throughput.py ROSTER QUESTIONS [--backup FILE] [--embedded]

With `--backup`, the desk is restored from it first, and so routes with that desk's model.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import sqlalchemy as sa
from routing_quality import read_labelled

from router.questions.models import Question
from tests.support.running import Installation, fresh_installation
from tests.support.servers import wait_until

CONNECTIONS = 4


def post_all(desk: Installation, key: str, path: str, bodies: list[dict]) -> None:
    """With the lightest client there is, since it shares the machine with what it measures."""

    def post(share: list[dict]) -> None:
        connection = HTTPConnection("127.0.0.1", desk.port)
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        for body in share:
            connection.request("POST", f"/api/v1{path}", json.dumps(body).encode(), headers)
            response = connection.getresponse()
            assert response.read() and response.status == 202, response.status

    with ThreadPoolExecutor(CONNECTIONS) as threads:
        list(threads.map(post, (bodies[n::CONNECTIONS] for n in range(CONNECTIONS))))


def rate(count: int, send: Callable[[], None], engine: sa.Engine, unfinished: str) -> float:
    def is_done() -> bool:
        with engine.connect() as db:
            return db.scalar(sa.text(f"SELECT 1 FROM {unfinished} LIMIT 1")) is None

    began = time.perf_counter()
    send()
    wait_until(is_done, "routing", 1800)
    return count / (time.perf_counter() - began)


def usual_rate(questions: list[dict]) -> float:
    with fresh_installation(with_celery=True) as desk, desk.open_desk() as service:
        desk.command = [sys.executable, str(Path(__file__).with_name("usual_stack.py"))]
        desk.work()
        desk.serve()

        def timed(some: list[dict]) -> float:
            send = partial(post_all, desk, "", "/questions", some)
            return rate(len(some), send, service.engine, "usual WHERE mufti IS NULL")

        timed(questions[-60:])
        return timed(questions[:: max(len(questions) // 300, 1)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roster", type=Path)
    parser.add_argument("questions", type=Path, help="JSON Lines with `question`")
    parser.add_argument("--backup", type=Path)
    parser.add_argument("--embedded", action="store_true", help="our side on SQLite")
    parser.add_argument("--no-baseline", action="store_true")
    arguments = parser.parse_args()
    questions = [{"text": row["question"]} for row in read_labelled(arguments.questions)]
    usual = None if arguments.no_baseline else usual_rate(questions)

    with fresh_installation(not arguments.embedded) as desk, desk.open_desk() as service:
        if arguments.backup:
            desk.run("restore", arguments.backup.resolve())
        desk.run("mufti", "import", arguments.roster.resolve())
        key = desk.run("site", "add", "benchmark").stdout.strip()
        desk.start_all()

        def timed(count: int, path: str, bodies: list[dict]) -> float:
            send = partial(post_all, desk, key, path, bodies)
            return rate(count, send, service.engine, "questions WHERE status = 'received'")

        def in_batches(some: list[dict]) -> float:
            batches = [{"questions": some[n : n + 500]} for n in range(0, len(some), 500)]
            return timed(len(some), "/questions/batch", batches)

        in_batches(questions)  # Every worker loads its model.
        rates = {
            "single posts": timed(len(questions), "/questions", questions),
            "batches of 500": in_batches(questions * 3),
        }
        for question in questions[:200]:
            timed(1, "/questions", [question])
            time.sleep(0.05)
        with service.sessions() as db:
            latest = sa.select(Question).order_by(Question.id.desc()).limit(200)
            waits = [q.updated_at - q.received_at for q in db.scalars(latest)]

    if usual:
        print(f"the usual stack: {usual:.1f} a second")
    for name, ours in rates.items():
        print(f"{name}: {ours:.0f} a second" + (f", {ours / usual:.1f} times" if usual else ""))
    cuts = statistics.quantiles([wait.total_seconds() * 1000 for wait in waits], n=20)
    print(f"on an idle desk, intake to assignment: {cuts[9]:.0f} ms, p95 {cuts[18]:.0f} ms")


if __name__ == "__main__":
    main()
