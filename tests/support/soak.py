"""Keeps a Celery desk busy while each of its processes and servers is killed and restarted."""

import threading
import time
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files

import httpx
import sqlalchemy as sa

from router.answers.answering import answer
from router.questions.models import Event, Question
from router.questions.states import OUTCOMES, EventKind, Status
from tests.support.receiver import Receiver
from tests.support.servers import wait_until

SENDERS = 2
# The muftis answer this many, so that there are answers to deliver throughout.
ONE_IN = 10
OUTAGE_SECONDS = 2


@dataclass
class Outcome:
    accepted: int
    stored: int
    not_routed_once: int
    released: int
    undelivered: int
    # From each restart until all that had been accepted by then was routed.
    recovery_seconds: dict[str, float]
    # From the last restart until the last answer was delivered, with the sending that was left.
    settled_seconds: float


def soak(desk, count):
    samples = tomllib.loads((files("router.demo") / "questions.toml").read_text("utf-8"))
    texts = [question["text"] for question in samples["questions"]]
    roster = desk.home / "roster.csv"
    roster.write_text(f"email,languages,capacity\nall@example.org,ar;en,{count}")
    client, receiver = desk.add_site(), Receiver()
    desk.run("mufti", "import", roster)
    desk.run("webhook", "allow", "127.0.0.1/32")
    desk.run("webhook", "add", "site", receiver.url)
    desk.start_all()
    accepted, stopping = [], threading.Event()
    # Sending waits for the killing to keep up, so that every kill falls in the midst of work.
    allowance = threading.Semaphore(count // 5)

    def send(number):
        allowance.acquire()
        body = {"text": texts[number % len(texts)], "external_id": str(number)}

        def attempt():
            with suppress(httpx.TransportError):
                response = client.post("/questions", json=body)
                assert response.status_code in (202, 503), response.text
                return response.json().get("id")
            return stopping.is_set()

        accepted.append(wait_until(attempt, "a 202"))

    def unrouted(db):
        return db.scalar(
            sa.select(sa.func.min(Question.id)).where(Question.status == Status.RECEIVED)
        )

    def answer_some():
        wanted = sa.select(Question).where(
            Question.status == Status.ASSIGNED, Question.id % ONE_IN == 0
        )
        while not stopping.wait(0.1):
            with suppress(sa.exc.DBAPIError), service.transaction() as db:
                for question in db.scalars(wanted.limit(10)).all():
                    answer(db, question, question.assignee, "جواب")

    def query(function):
        with service.sessions() as db:
            return function(db)

    postgres, redis = desk.servers["postgres"], desk.servers["redis"]
    victims = {
        "workers": (lambda: desk.kill("worker"), desk.work),
        "web": (lambda: desk.kill("serve"), desk.serve),
        "redis": (redis.stop, redis.start),
        "postgres": (postgres.stop, postgres.start),
    }
    recovery = {}
    with (
        desk.open_desk() as service,
        ThreadPoolExecutor(SENDERS) as senders,
        ThreadPoolExecutor(1) as muftis,
    ):
        try:
            answering, sending = muftis.submit(answer_some), senders.map(send, range(count))
            for stage, (name, (kill, restart)) in enumerate(victims.items(), 1):
                wait_until(
                    lambda stage=stage: len(accepted) >= stage * (count // 5), "sending", 900
                )
                allowance.release(count // 5 + count % 5)
                wait_until(
                    lambda stage=stage: len(accepted) >= stage * (count // 5) + 20, "sending"
                )
                kill()
                time.sleep(OUTAGE_SECONDS)
                restart()
                restarted = time.monotonic()
                newest = query(lambda db: db.scalar(sa.select(sa.func.max(Question.id))))
                wait_until(
                    lambda newest=newest: (query(unrouted) or newest + 1) > newest,
                    f"recovery of {name}",
                )
                recovery[name] = round(time.monotonic() - restarted, 1)
            list(sending)
            wait_until(lambda: query(unrouted) is None, "the last question")
        finally:
            stopping.set()
            allowance.release(count)
        answering.result()

        answered = sa.select(Question.public_id).where(Question.status.in_(OUTCOMES))
        released = set(query(lambda db: db.scalars(answered).all()))
        seen = 0

        def undelivered():
            nonlocal seen
            arrived = receiver.requests[seen:]
            seen += len(arrived)
            waiting.difference_update(
                r.json["data"]["id"] for r in arrived if r.json["data"]["answer"]
            )
            return len(waiting)

        waiting = set(released)
        with suppress(AssertionError):
            wait_until(lambda: not undelivered(), "deliveries", 300)
        placed = Event.kind.in_([EventKind.ASSIGNED, EventKind.SENT_TO_TRIAGE])
        placings = Counter(
            query(
                lambda db: db.scalars(sa.select(Question.public_id).join(Event).where(placed)).all()
            )
        )
        stored = query(lambda db: db.scalar(sa.select(sa.func.count(Question.id))))
    receiver.shutdown()
    return Outcome(
        len(set(accepted)),
        stored,
        sum(placings[id] != 1 for id in accepted),
        len(released),
        len(waiting),
        recovery,
        round(time.monotonic() - restarted, 1),
    )
