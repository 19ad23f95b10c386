"""Workers and people acting at the same moment, on real connections."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Barrier

import sqlalchemy as sa

from router.accounts.models import User
from router.answers.answering import answer
from router.assignment.routing import route
from router.assignment.steering import give_to
from router.errors import Conflict
from router.questions.intake import submit
from router.questions.listing import queue_of
from router.questions.models import Event, Question
from router.questions.submission import Submission
from tests.support.factories import ask, make_mufti, make_site, make_user


def race(*racers):
    start = Barrier(len(racers))

    def run(racer):
        start.wait()
        return racer()

    with ThreadPoolExecutor(len(racers)) as threads:
        return list(threads.map(run, racers))


def test_eight_workers_never_exceed_a_capacity_or_assign_twice(desk, db, monkeypatch):
    monkeypatch.setattr("router.assignment.routing.BATCH", 3)
    site, capacity = make_site(db), 4
    muftis = [make_mufti(db, "fasting", capacity=capacity) for _ in range(8)]
    for _ in range(120):
        ask(db, site, routed=False)

    def work(mufti_id):
        for _ in range(12):
            route(desk)
            with desk.transaction() as own:
                mufti = own.get(User, mufti_id)
                if queue := own.scalars(queue_of(mufti)).all():
                    answer(own, queue[0], mufti, "جواب")

    race(*(lambda mufti=mufti: work(mufti.id) for mufti in muftis))

    # Replaying the history shows every load that there ever was.
    holders = {}
    for event in db.scalars(sa.select(Event).order_by(Event.id)).all():
        if event.kind == "assigned":
            assert event.question_id not in holders
            holders[event.question_id] = event.detail["mufti"]
            assert list(holders.values()).count(event.detail["mufti"]) <= capacity
        elif event.kind == "released":
            holders[event.question_id] = None
    assert len(holders) > 8 * capacity


def test_of_many_hands_filling_one_place_one_wins(desk, db):
    site, admin = make_site(db), make_user(db, "admin")
    questions = [ask(db, site) for _ in range(8)]
    mufti = make_mufti(db, "law", capacity=1)

    def give(question_id):
        with suppress(Conflict), desk.transaction() as own:
            give_to(own, own.get(Question, question_id), mufti.id, admin)
            return True

    assert race(*(lambda q=q: give(q.id) for q in questions)).count(True) == 1


def test_retries_that_arrive_together_store_one_question(desk, db):
    site = make_site(db)

    def send():
        with desk.transaction() as own:
            return submit(own, site, [Submission(text="سؤال")], idempotency_key="once")[0].id

    assert len(set(race(*[send] * 8))) == 1
    assert db.scalar(sa.select(sa.func.count(Question.id))) == 1
