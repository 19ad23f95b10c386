"""Retrain and promote while questions stream in, and compare their waits before, during and after.

    python benchmarks/training_promotion.py DATA/fatwas [--per-second 20]

The desk's own job process classifies the questions, and starts the run as it would at night.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from datetime import timedelta
from itertools import cycle
from pathlib import Path

import sqlalchemy as sa
from classifier_data import read_examples
from training_gate import add_to_corpus, open_desk

from router import clock
from router.accounts.models import Role
from router.accounts.people import add_user
from router.jobs.embedded import supervised_jobs
from router.questions.intake import submit
from router.questions.models import Question
from router.questions.submission import Submission
from router.sites.sites import add_site
from router.training import insights
from router.training.live import starter_model
from router.training.models import UNFINISHED

CALM = timedelta(seconds=15)
AROUND = timedelta(seconds=5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--per-second", type=float, default=20)
    arguments = parser.parse_args()
    texts = cycle(row.text for row in read_examples(arguments.folder, "ar-dev"))
    os.environ["FATWA_ENCODER"] = "none"
    with tempfile.TemporaryDirectory() as home, open_desk(Path(home)) as desk:
        add_to_corpus(desk, "archive", read_examples(arguments.folder, "ar-train")[::5])
        starter_model(desk)
        with desk.transaction() as db:
            site, admin = add_site(db, "site"), add_user(db, "admin@example.org", [Role.ADMIN])
            insights.save_options(db, insights.TrainingOptions(nightly=False), admin)

        def stream(until: Callable[[sa.orm.Session], object]) -> None:
            while True:
                with desk.transaction() as db:
                    if until(db):
                        return
                    submit(db, site, [Submission(text=next(texts))])
                time.sleep(1 / arguments.per_second)

        with supervised_jobs(desk):
            stream(lambda db: db.scalar(sa.func.max(Question.classified_at)))
            begun = clock.now() + AROUND
            stream(lambda _: clock.now() > begun + CALM)
            with desk.transaction() as db:
                insights.request_run(db, admin)
            stream(lambda db: insights.recent_runs(db)[0].status not in UNFINISHED)
            ended = clock.now()
            stream(lambda _: clock.now() > ended + CALM)
            time.sleep(AROUND.total_seconds())

        with desk.sessions() as db:
            print(*insights.recent_runs(db)[0].sentences)
            promoted = insights.versions(db)[0].promoted_at
            columns = Question.received_at, Question.classified_at, Question.model_version
            rows = db.execute(sa.select(*columns)).all()
    assert promoted
    print(f"{len(rows):,} questions, {sum(not row.classified_at for row in rows)} not classified")
    first = min(row.classified_at for row in rows if row.model_version == "v1")
    print(
        f"the new version first served {(first - promoted).total_seconds():.2f} s after promotion"
    )
    for name, (start, end) in {
        "before": (begun, begun + CALM),
        "while training": (begun + CALM, promoted),
        "at the promotion": (promoted, promoted + AROUND),
        "after": (promoted + AROUND, ended + CALM),
    }.items():
        waits = [(done - came).total_seconds() for came, done, _ in rows if start <= came < end]
        print(f"{name:18}median {statistics.median(waits):.3f} s, longest {max(waits):.3f} s")
    print(f"load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
