"""Times one assignment with 500 muftis, against backlogs of 1,000 and of 100,000.

python benchmarks/assignment_decision.py [--postgres]

Each round a mufti answers, and one routing pass gives them the next question: it locks the desk,
reads the roster and the lanes, decides and writes. The commit, which is the disk's time, is apart.
"""

import argparse
import random
import statistics
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa

from classifier.taxonomy import default_taxonomy
from router import clock, schema
from router.answers.answering import answer
from router.assignment import routing
from router.assignment.policy import Needs
from router.desk import Desk
from router.questions.listing import queue_of
from router.questions.models import Question
from router.settings import Settings
from tests.support.factories import make_mufti, make_site, run_routing
from tests.support.servers import Postgres

MUFTIS, CAPACITY, ROUNDS = 500, 10, 300


def add_waiting(db, site, count: int, chance: random.Random) -> None:
    now, rows = clock.now(), []
    for _ in range(count):
        needs = Needs(
            site.id,
            chance.choices(["ar", "en"], [9, 1])[0],
            chance.choice(default_taxonomy().slugs),
            woman_scholar=chance.random() < 0.05,
        )
        at = now - timedelta(hours=chance.uniform(0, 72))
        rows.append(
            {"site_id": site.id, "status": "waiting", "text": "سؤال " * 30, "lane": needs.key}
            | {"language": needs.language, "woman_scholar": needs.woman_scholar}
            | {"topic": needs.topic, "probabilities": {needs.topic: 0.9}}
            | dict.fromkeys(("received_at", "queued_at", "updated_at", "due_at"), at)
        )
    db.execute(sa.insert(Question), rows)
    db.execute(sa.text("ANALYZE"))
    db.commit()


def time_rounds(desk: Desk, db, muftis, chance: random.Random) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"policy": [], "whole pass": [], "commit": []}
    policy = routing.dispatch

    def timed_policy(*arguments):
        began = time.perf_counter()
        choices = policy(*arguments)
        first = next(choices)
        times["policy"].append(time.perf_counter() - began)
        yield first
        yield from choices

    routing.dispatch = timed_policy
    for _ in range(ROUNDS):
        mufti = chance.choice(muftis)
        answer(db, db.scalars(queue_of(mufti)).first(), mufti, "جواب")
        db.commit()
        with desk.sessions() as own:
            began = time.perf_counter()
            routing.route_batch(own)
            own.flush()
            decided = time.perf_counter()
            own.commit()
            times["whole pass"].append(decided - began)
            times["commit"].append(time.perf_counter() - decided)
    routing.dispatch = policy
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    chance = random.Random(1)
    with ExitStack() as stack:
        url = None
        if parser.parse_args().postgres:
            url = stack.enter_context(closing(Postgres(durable=True))).create_database()
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        desk = stack.enter_context(closing(Desk(Settings(home=home, database_url=url))))
        schema.upgrade(desk.engine)
        db = stack.enter_context(desk.sessions())
        site = make_site(db)
        muftis = [
            make_mufti(
                db,
                *chance.sample(default_taxonomy().slugs, 4),
                capacity=CAPACITY,
                languages=["ar", "en"][: chance.choice([1, 2])],
                is_woman=chance.random() < 0.2,
            )
            for _ in range(MUFTIS)
        ]
        add_waiting(db, site, MUFTIS * CAPACITY + 1000 + ROUNDS, chance)
        run_routing(db)
        medians = []
        for backlog, added in ((1000, 1), (100_000, 99_000 + ROUNDS)):
            add_waiting(db, site, added, chance)
            times = time_rounds(desk, db, muftis, chance)
            medians.append(statistics.median(times["whole pass"]))
            for part, seconds in times.items():
                cuts = [cut * 1000 for cut in statistics.quantiles(seconds, n=20)]
                print(f"{backlog:>7,} waiting, {part:10}: {cuts[9]:5.1f} ms, p95 {cuts[18]:5.1f}")
        print(f"100 times the backlog takes {medians[1] / medians[0]:.2f} times as long")


if __name__ == "__main__":
    main()
