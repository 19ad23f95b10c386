"""Replay nights of desk traffic from the starter model, and follow accuracy on unseen questions.

    python benchmarks/training_replay.py DATA/fatwas [--nights 30]

Each day a share of ar-train is submitted and classified. Every question is answered; its mufti
corrects the topic when the label does not allow it, and never confirms one. Each night the desk
retrains. The yardstick is a fast stage trained at once on all the rows, titles included.
"""

import argparse
import os
import random
import tempfile
import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from classifier_data import read_examples

from classifier.evaluation import evaluate
from classifier.examples import Example
from classifier.taxonomy import default_taxonomy
from classifier.training import train_fast
from router.accounts.models import Role
from router.accounts.people import add_user
from router.answers.models import Answer, AnswerState
from router.desk import Desk
from router.questions.classification import classify_received
from router.questions.intake import submit
from router.questions.models import Question, TopicSource
from router.questions.states import Status
from router.questions.submission import Submission
from router.settings import Settings
from router.sites.models import Site
from router.sites.sites import add_site
from router.training.live import live_model, load_live
from router.training.retraining import retrain
from router.wording import MAX_QUESTION_LENGTH


def work_a_day(desk: Desk, site: Site, mufti_id: int, rows: list[Example]) -> None:
    """The muftis' acts are written straight to the rows: routing is not what is measured."""
    with desk.transaction() as db:
        offered = [Submission(text=row.text[:MAX_QUESTION_LENGTH]) for row in rows]
        ids = [question.id for question in submit(db, site, offered)]
    while classify_received(desk):
        pass
    with desk.transaction() as db:
        for question_id, row in zip(ids, rows, strict=True):
            question = db.get_one(Question, question_id)
            if question.topic not in row.topics:
                # Where the label allows several, the mufti takes the nearest on offer.
                question.topic = max(row.topics, key=lambda t: question.probabilities.get(t, 0))
                question.topic_source = TopicSource.CORRECTED
            question.status = Status.ANSWERED
            reply = {"state": AnswerState.RELEASED, "outcome": Status.ANSWERED}
            db.add(Answer(question=question, text=row.answer or "", author_id=mufti_id, **reply))


def replay(desk: Desk, rows: list[Example], unseen: list[Example], nights: int) -> list[float]:
    with desk.transaction() as db:
        site, mufti = add_site(db, "site"), add_user(db, "mufti@example.org", [Role.MUFTI])
    accuracies = [100 * evaluate(load_live(desk).model, unseen).accuracy]
    print(f"starter   {accuracies[0]:.1f}")
    for night in range(nights):
        work_a_day(desk, site, mufti.id, rows[night::nights])
        run = retrain(desk, "none")
        live = load_live(desk)
        while live_model(desk)[0] != live.name:
            time.sleep(0.1)
        accuracies.append(100 * evaluate(live.model, unseen).accuracy)
        print(f"night {night + 1:2}  {accuracies[-1]:.1f} ", *run.sentences, flush=True)
    return accuracies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--nights", type=int, default=30)
    arguments = parser.parse_args()
    rows, unseen = (read_examples(arguments.folder, name) for name in ("ar-train", "ar-dev"))
    random.Random(0).shuffle(rows)
    started = time.perf_counter()
    at_once = 100 * evaluate(train_fast(rows, default_taxonomy()), unseen).accuracy
    print(f"at once   {at_once:.1f}", flush=True)
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), database_url=None, broker_url=None, model_store=None)
        with closing(Desk.open(settings)) as desk:
            accuracies = replay(desk, rows, unseen, arguments.nights)
    worst = max(before - after for before, after in pairwise(accuracies))
    print(
        f"ends at {accuracies[-1]:.1f} against {at_once:.1f} at once; the worst night lost "
        f"{max(worst, 0):.1f}; {time.perf_counter() - started:.0f} s wall, "
        f"{time.process_time():.0f} s CPU, load average {os.getloadavg()[0]:.1f}"
    )


if __name__ == "__main__":
    main()
