"""Routing against the database: the pool, triage, people's steering and the passing of time."""

from datetime import UTC, datetime, timedelta

import pytest

from router import clock
from router.accounts.models import Role
from router.accounts.standing import set_standing
from router.answers.answering import answer
from router.answers.drafts import draft_of, save_draft
from router.assignment import roster, steering
from router.assignment.models import Mufti
from router.assignment.options import RoutingOptions
from router.assignment.upkeep import keep_up
from router.errors import Conflict, Forbidden
from router.oversight.alerts import open_alerts
from router.questions.history import history
from router.questions.splitting import split
from router.topics.editing import merge_topic, retire_topic
from tests.support.factories import (
    ask,
    classify_as,
    kinds,
    make_mufti,
    make_site,
    make_user,
    run_routing,
)

UNSURE = {"sales": 0.35, "fasting": 0.3, "divorce": 0.3}


@pytest.fixture
def site(db):
    return make_site(db)


@pytest.fixture
def later(desk, db, time_machine):
    """Move the clock on from a Sunday's opening, and let the periodic jobs run."""
    time_machine.move_to(datetime(2027, 1, 3, 5, tzinfo=UTC))

    def move(**interval):
        db.commit()
        time_machine.shift(timedelta(**interval))
        keep_up(desk)
        db.expire_all()
        run_routing(db)

    return move


def test_an_assignment_stores_its_reason(db, site):
    make_mufti(db, "law")
    specialist = make_mufti(db, "worship")
    question = ask(db, site, "fasting")
    assert (question.status, question.assignee) == ("assigned", specialist)
    reason = {"mufti": specialist.id, "circle": "topic", "topic": "fasting", "fit": 0.95, "load": 0}
    assert history(db, question)[-1].detail == reason


def test_freed_capacity_takes_the_oldest_suitable_question(db, site):
    mufti = make_mufti(db, "worship", capacity=1)
    first, english, older, newer = (
        ask(db, site, "fasting"),
        ask(db, site, "fasting", language="en"),
        ask(db, site, "zakat"),
        ask(db, site, "fasting"),
    )
    answer(db, first, mufti, "جواب")
    assert "route" in db.info["wake"]
    run_routing(db)
    assert [q.status for q in (english, older, newer)] == ["waiting", "assigned", "waiting"]


def test_a_backlog_longer_than_a_batch_reaches_a_new_mufti_in_order(db, site, monkeypatch):
    monkeypatch.setattr("router.assignment.routing.BATCH", 7)
    waiting = [ask(db, site, ("zakat", "fasting")[n % 3 == 0]) for n in range(30)]
    make_mufti(db, "worship", capacity=25)
    run_routing(db)
    assert [q.status for q in waiting] == ["assigned"] * 25 + ["waiting"] * 5


def test_a_triager_s_topic_routes_the_question_and_becomes_a_label(db, site):
    mufti, triager = make_mufti(db, "family"), make_user(db, "triager")
    question = ask(db, site, UNSURE)
    assert question.status == "triage"
    steering.triage(db, question, "divorce", triager)
    run_routing(db)
    assert (question.assignee, question.topic_source) == (mufti, "corrected")


def test_what_nobody_triages_goes_to_the_best_guess(db, site, later):
    mufti = make_mufti(db, "finance")
    question = ask(db, site, UNSURE)
    later(minutes=29)
    assert question.status == "triage"
    later(minutes=2)
    assert (question.assignee, question.topic_source) == (mufti, "model")


def test_a_question_that_the_model_could_not_read_still_reaches_a_mufti(db, site, later):
    mufti = make_mufti(db, "finance")
    question = ask(db, site, {})
    assert question.status == "triage"
    later(minutes=31)
    assert question.assignee == mufti


def test_a_question_handed_back_or_transferred_never_bounces_back(db, site):
    first, second, third = (make_mufti(db, "fasting") for _ in range(3))
    question = ask(db, site)
    assert question.assignee == first
    steering.give_to(db, question, second.id, first, "أنت أدرى بها")
    with pytest.raises(Conflict, match="already passed"):
        steering.give_to(db, question, first.id, second)
    db.rollback()
    steering.give_to(db, question, second.id, first)
    assert steering.possible_takers(db, question, second) == [third]
    steering.hand_back(db, question, second)
    run_routing(db)
    assert question.assignee == third


def test_assignment_by_hand_obeys_the_hard_filters_and_capacity(db, site):
    admin, man = make_user(db, "admin"), make_mufti(db, "fasting")
    full = make_mufti(db, "fasting", is_woman=True, capacity=0)
    question = ask(db, site, woman_scholar=True)
    for mufti, cause in ((man, "woman scholar"), (full, "full")):
        with pytest.raises(Conflict, match=cause):
            steering.give_to(db, question, mufti.id, admin)


def test_only_the_owner_steers_a_question(db, site):
    make_mufti(db, "fasting")
    stranger, question = make_mufti(db, "law"), ask(db, site)
    for act in (
        lambda: steering.hand_back(db, question, stranger),
        lambda: steering.set_topic(db, question, "courts", stranger),
        lambda: steering.set_urgent(db, question, True, stranger),
        lambda: steering.give_to(db, question, stranger.id, stranger),
        lambda: save_draft(db, question, stranger, "نص", 0),
        lambda: answer(db, question, stranger, "نص"),
    ):
        with pytest.raises(Forbidden):
            act()


def test_leave_returns_questions_to_the_pool_when_it_starts(db, site, later):
    leaving = make_mufti(db, "fasting")
    question = ask(db, site)
    colleague = make_mufti(db, "fasting")
    roster.plan_leave(
        db, db.get(Mufti, leaving.id), clock.now() + timedelta(hours=1), None, leaving
    )
    later(minutes=30)
    assert question.assignee == leaving
    later(minutes=31)
    assert question.assignee == colleague


def test_the_first_mufti_back_from_leave_does_not_receive_the_whole_backlog(db, site, later):
    mufti = make_mufti(db, "fasting", capacity=5000)
    roster.plan_leave(
        db, db.get(Mufti, mufti.id), clock.now(), clock.now() + timedelta(hours=2), mufti
    )
    backlog = [ask(db, site) for _ in range(15)]
    later(hours=2, minutes=1)
    assert [q.status for q in backlog].count("assigned") == 5
    later(minutes=30)
    assert [q.status for q in backlog].count("assigned") == 10


def test_deactivation_returns_questions_to_the_pool(db, site):
    mufti, question = make_mufti(db, "fasting"), ask(db, site)
    set_standing(db, mufti, roles=[Role.MUFTI], active=False, site_id=None, actor=None)
    run_routing(db)
    assert (question.status, question.assignee) == ("waiting", None)


def test_the_last_admin_cannot_be_removed(db):
    admin = make_user(db, "admin")
    with pytest.raises(Conflict, match="at least one admin"):
        set_standing(db, admin, roles=[Role.TRIAGER], active=True, site_id=None, actor=admin)


def test_long_inaction_moves_a_question_but_drafting_is_action(db, site, later):
    idle = make_mufti(db, "fasting")
    question = ask(db, site)
    colleague = make_mufti(db, "fasting")
    later(days=1)
    save_draft(db, question, idle, "مسودة", 0)
    later(days=1, hours=9 - 2)
    assert question.assignee == idle
    later(days=1)
    assert question.assignee == colleague
    assert draft_of(db, question, idle).text == "مسودة"


def test_the_only_possible_mufti_keeps_an_untouched_question(db, site, later):
    mufti, question = make_mufti(db, "fasting"), ask(db, site)
    later(days=10)
    assert question.assignee == mufti


def test_overdue_work_escalates_once_and_the_alert_ends_with_it(db, site, later):
    mufti, question = make_mufti(db, "fasting"), ask(db, site)
    later(days=2)
    assert open_alerts(db) == []
    later(days=1)
    later(days=1)
    assert kinds(db, question).count("overdue") == 1
    assert [(alert.key, alert.values) for alert in open_alerts(db)] == [("overdue", {"count": 1})]
    answer(db, question, mufti, "جواب")
    later(minutes=1)
    assert open_alerts(db) == []


def test_a_question_moves_ahead_as_the_time_it_is_needed_nears(db, site, later):
    ordinary = ask(db, site)
    needed = ask(db, site, needed_by=clock.now() + timedelta(days=3))
    assert needed.priority == ordinary.priority
    later(days=1, hours=1)
    make_mufti(db, "fasting", capacity=1)
    run_routing(db)
    assert (needed.status, ordinary.status) == ("assigned", "waiting")


def test_a_question_that_nobody_could_take_is_flagged_with_the_reason(db, site, later):
    make_mufti(db, "fasting", madhhab="hanafi")
    question = ask(db, site, madhhab="Mālikī")
    later(minutes=1)
    [alert] = open_alerts(db)
    assert (alert.key, alert.question) == ("stranded:madhhab:maliki", question)
    make_mufti(db, "fasting", madhhab="maliki")
    later(minutes=1)
    assert (open_alerts(db), question.status) == ([], "assigned")


def test_distress_skips_triage_and_the_line_and_alerts_the_named_person(db, site):
    contact = make_user(db, "triager")
    RoutingOptions(distress_contact_id=contact.id).save(db)
    urgent = ask(db, site)
    steering.set_urgent(db, urgent, True, make_user(db, "admin"))
    in_danger = ask(db, site, UNSURE, "تعبت من حياتي وأفكر في الانتحار كل ليلة")
    make_mufti(db, "fasting", capacity=1)
    run_routing(db)
    assert (in_danger.status, urgent.status) == ("assigned", "waiting")
    assert [alert.question for alert in open_alerts(db)] == [in_danger]


def test_a_follow_up_goes_to_whoever_answered_whatever_its_topic(db, site):
    first = make_mufti(db, "fasting")
    make_mufti(db, "finance")
    question = ask(db, site)
    answer(db, question, first, "جواب")
    assert ask(db, site, UNSURE, follow_up_to=question.public_id).assignee == first


def test_waiting_questions_follow_a_merge_and_outlive_a_retirement(db, site):
    merged, retired = ask(db, site, "sacrifices"), ask(db, site, "courts")
    mufti = make_mufti(db, "hajj-and-umrah")
    merge_topic(db, "sacrifices", "hajj-and-umrah", None)
    retire_topic(db, "courts", None)
    run_routing(db)
    assert merged.assignee == retired.assignee == mufti


def test_a_follow_up_keeps_the_request_for_a_woman_scholar(db, site):
    first = ask(db, site, woman_scholar=True)
    make_mufti(db, "fasting")
    assert ask(db, site, follow_up_to=first.public_id).status == "waiting"


def test_working_through_the_queue_in_order_is_not_inaction_but_skipping_is(db, site, later):
    busy = make_mufti(db, "fasting")
    skipped, answered, not_reached = (ask(db, site) for _ in range(3))
    skipped.due_at -= timedelta(hours=1)
    colleague = make_mufti(db, "fasting")
    later(days=1)
    answer(db, answered, busy, "جواب")
    later(days=1, hours=1)
    assert (skipped.assignee, not_reached.assignee) == (colleague, busy)


def test_an_answer_that_nobody_may_review_is_flagged_until_someone_may(db, site, later):
    only_reviewer = make_mufti(db, "fasting", roles=["reviewer"], needs_review=True)
    make_mufti(db, "finance", roles=["reviewer"], site_ids=[make_site(db).id])
    question = ask(db, site)
    answer(db, question, only_reviewer, "جواب")
    later(minutes=1)
    [alert] = open_alerts(db)
    assert (alert.key, alert.question, alert.values) == ("unreviewed", question, {"count": 1})
    make_user(db, "reviewer")
    later(minutes=1)
    assert open_alerts(db) == []


def test_urgency_reaches_the_parts_that_do_the_waiting(db, site):
    operator, earlier, whole = (
        make_user(db, "operator", site=site),
        ask(db, site),
        ask(db, site, {}),
    )
    parts = split(db, whole, ["الأول؟", "الثاني؟"], make_user(db, "triager"))
    for part in parts:
        classify_as(db, part, "fasting")
    run_routing(db)
    steering.set_urgent(db, whole, True, operator)
    make_mufti(db, "fasting", capacity=2)
    run_routing(db)
    assert [each.status for each in (earlier, *parts)] == ["waiting", "assigned", "assigned"]
    steering.set_urgent(db, whole, False, operator)
    assert [part.priority for part in parts] == [0, 0]


def test_urgency_on_a_repeat_reaches_the_question_that_it_waits_for(db, site):
    operator, earlier = make_user(db, "operator", site=site), ask(db, site)
    first, repeat = (ask(db, site, text="ما حكم السواك؟", asker_id="7") for _ in "12")
    steering.set_urgent(db, repeat, True, operator)
    make_mufti(db, "fasting", capacity=1)
    run_routing(db)
    assert [each.status for each in (earlier, first, repeat)] == ["waiting", "assigned", "linked"]


def test_marking_a_question_urgent_shortens_the_wait_that_it_is_already_in(db, site, later):
    admin, idle = make_user(db, "admin"), make_mufti(db, "fasting")
    untouched, unsure = ask(db, site), ask(db, site, UNSURE)
    colleague = make_mufti(db, "fasting")
    for question in (untouched, unsure):
        steering.set_urgent(db, question, True, admin)
    later(minutes=5)
    assert (untouched.assignee, unsure.status) == (idle, "waiting")
    later(hours=2)
    assert untouched.assignee == colleague
