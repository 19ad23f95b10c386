"""Each day's figures agree with what happened, however the job's runs fall."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sa

from router.answers.answering import answer
from router.assignment.steering import give_to, hand_back
from router.questions.erasure import erase
from router.questions.splitting import split
from router.questions.withdrawal import withdraw
from router.reports.daily import update_figures
from router.reports.models import DayFigures
from router.reports.overview import last_days, mufti_loads
from router.reports.present import Present
from router.working_hours import WorkingHours
from tests.support.factories import ask, classify_as, make_mufti, make_site, run_routing

# A Sunday, at 09:00 in Riyadh.
MORNING = datetime(2027, 3, 7, 6, tzinfo=UTC)


@pytest.fixture(autouse=True)
def at(time_machine):
    def move(**later):
        time_machine.move_to(MORNING + timedelta(**later), tick=False)

    move()
    return move


def counted(desk, db, *fields):
    db.commit()
    while update_figures(desk):
        pass
    columns = (getattr(DayFigures, field) for field in fields)
    return [tuple(row) for row in db.execute(sa.select(*columns).order_by(DayFigures.day))]


def test_intake_answers_deadlines_and_backlog_are_counted_by_day(desk, db, at):
    site, mufti = make_site(db, answer_within_hours=2), make_mufti(db, "fasting")
    prompt, late, withdrawn, _open = (ask(db, site) for _ in range(4))
    at(hours=1)
    answer(db, prompt, mufti, "جواب")
    at(days=2)
    answer(db, late, mufti, "جواب")
    withdraw(db, withdrawn)
    figures = counted(desk, db, "received", "answered", "answered_on_time", "backlog")
    assert figures == [(4, 1, 1, 3), (0, 0, 0, 3), (0, 1, 0, 1)]
    assert last_days(db, 7).deadlines_met == 0.5
    assert last_days(db, 2).deadlines_met == 0
    assert (Present.load(db).by_status, Present.load(db).overdue) == ({"assigned": 1}, 1)


def test_waits_run_from_intake_to_the_first_mufti(desk, db, at):
    site = make_site(db)
    for minute in range(10):
        at(minutes=minute)
        ask(db, site)
    at(minutes=60)
    make_mufti(db, "fasting")
    run_routing(db)
    at(hours=13)
    run_routing(db)
    assert counted(desk, db, "wait_median", "wait_slowest_tenth", "answer_median") == [
        (55 * 60, 59 * 60, None)
    ]


def test_transfers_and_hand_backs_count_against_whoever_made_them(desk, db):
    site, first = make_site(db), make_mufti(db, "fasting", name="أ")
    moved, returned, kept = (ask(db, site) for _ in range(3))
    second = make_mufti(db, "fasting", name="ب")
    give_to(db, moved, second.id, first)
    hand_back(db, returned, first)
    answer(db, kept, first, "جواب")
    assert counted(desk, db, "given", "passed_on") == [(4, 2)]
    work = {each.name: (each.mufti.load, each.answered, each.passed_on) for each in mufti_loads(db)}
    assert work == {"أ": (0, 1, 2), "ب": (1, 0, 0)}


def test_a_split_question_is_one_question_and_each_part_a_mufti_s_work(desk, db):
    mufti = make_mufti(db, "fasting")
    parts = split(db, ask(db, make_site(db)), ["ما حكم الأول؟", "وكيف يكون الثاني؟"], mufti)
    for part in parts:
        classify_as(db, part, "fasting")
    run_routing(db)
    for part in parts:
        answer(db, part, mufti, "جواب")
    figures = counted(desk, db, "received", "answered", "backlog", "answered_by_mufti")
    assert figures == [(1, 1, 0, {str(mufti.id): 2})]


def test_an_erased_question_was_answered_only_if_it_had_an_answer(desk, db):
    site, mufti = make_site(db), make_mufti(db, "fasting")
    answered, unanswered = ask(db, site), ask(db, site)
    answer(db, answered, mufti, "جواب")
    erase(db, answered)
    erase(db, unanswered)
    assert counted(desk, db, "received", "answered", "backlog") == [(2, 1, 0)]


def test_a_day_counted_while_it_lasted_is_finished_after_a_long_outage(desk, db, at):
    site = make_site(db)
    ask(db, site)
    assert counted(desk, db, "received") == [(1,)]
    at(hours=5)
    ask(db, site)
    at(days=25)
    assert counted(desk, db, "received", "backlog") == [(2, 2), *[(0, 2)] * 25]


def test_a_finished_day_is_not_counted_again(desk, db, at):
    ask(db, make_site(db))
    at(days=1)
    counted(desk, db, "day")
    at(days=1, hours=1)
    moments = [moment - MORNING for (moment,) in counted(desk, db, "counted_at")]
    assert moments == [timedelta(days=1), timedelta(days=1, hours=1)]


def test_a_new_time_zone_moves_questions_to_its_own_days(desk, db, at):
    ask(db, make_site(db))
    at(days=4)
    assert counted(desk, db, "day", "received")[0] == (date(2027, 3, 7), 1)
    WorkingHours(time_zone=ZoneInfo("America/Los_Angeles")).save(db)
    days = counted(desk, db, "day", "received", "backlog")
    assert days == [(date(2027, 3, 6 + later), int(later == 0), 1) for later in range(5)]
