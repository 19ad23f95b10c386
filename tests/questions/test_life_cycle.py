"""Any sequence of acts by sites, muftis, reviewers and the clock keeps the desk's promises."""

import shutil
from collections import Counter
from contextlib import closing, suppress
from datetime import timedelta
from itertools import count

import sqlalchemy as sa
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from router import clock
from router.answers import answering, groups, review
from router.answers.models import Answer
from router.assignment import roster, steering
from router.assignment.candidates import load_candidates, needs_of
from router.assignment.models import Mufti
from router.assignment.upkeep import keep_up
from router.desk import Desk
from router.errors import DeskError
from router.questions import clarification, erasure, splitting, withdrawal
from router.questions.models import Event, Question
from router.questions.states import OPEN, OUTCOMES
from router.settings import Settings
from tests.support.factories import ask, classify_as, make_mufti, make_site, make_user, run_routing

TOPICS = st.sampled_from(["fasting", "fasting", "sales", {"sales": 0.3, "usul": 0.3}])
PICK = st.integers(0, 20)


class Life(RuleBasedStateMachine):
    def __init__(self, home, time_machine, seen):
        super().__init__()
        self.desk, self.time_machine, self.seen = Desk(Settings(home=home)), time_machine, seen
        sa.event.listen(
            self.desk.engine, "connect", lambda c, _: c.execute("PRAGMA synchronous = OFF")
        )
        self.db = db = self.desk.sessions()
        self.sites = [make_site(db), make_site(db, needs_review=True)]
        self.admin, self.reviewer = make_user(db, "admin"), make_user(db, "reviewer")
        self.muftis = [
            make_mufti(db, "fasting", capacity=2),
            make_mufti(db, "fasting", "sales", capacity=1, is_woman=True),
        ]

    def questions(self, *statuses):
        every = self.db.scalars(sa.select(Question).order_by(Question.id)).all()
        return [question for question in every if not statuses or question.status in statuses]

    def act(self, pick, statuses, action):
        """Do something to one question. The desk may refuse, but only with a `DeskError`."""
        if candidates := self.questions(*statuses):
            with suppress(DeskError):
                action(candidates[pick % len(candidates)])
                self.db.commit()
            self.db.rollback()
            run_routing(self.db)

    @rule(site=PICK, topic=TOPICS, woman=st.booleans(), asker=st.sampled_from([None, "a"]))
    def submit(self, site, topic, woman, asker):
        for _ in range(2):
            ask(self.db, self.sites[site % 2], topic, "سؤال", woman_scholar=woman, asker_id=asker)

    @rule(pick=PICK, outcome=st.sampled_from(sorted(OUTCOMES)))
    def answer(self, pick, outcome):
        self.act(
            pick, ["assigned"], lambda q: answering.answer(self.db, q, q.assignee, "ج", outcome)
        )

    @rule(pick=PICK)
    def answer_a_group(self, pick):
        ids = [question.public_id for question in self.questions()]
        self.act(
            pick, ["assigned"], lambda q: groups.answer_together(self.db, q, q.assignee, "ج", ids)
        )

    @rule(pick=PICK, approve=st.booleans())
    def judge(self, pick, approve):
        proposals = {
            a.question_id: a.id
            for a in self.db.scalars(review.awaiting_review(self.db, self.reviewer))
        }
        verdict = review.approve if approve else review.send_back
        self.act(
            pick,
            ["in_review", *OUTCOMES],
            lambda q: verdict(self.db, q, proposals.get(q.id, 0), self.reviewer, "م"),
        )

    @rule(pick=PICK)
    def correct(self, pick):
        self.act(
            pick, OUTCOMES, lambda q: answering.correct(self.db, q, q.assignee or self.admin, "ت")
        )

    @rule(pick=PICK)
    def hand_back(self, pick):
        self.act(pick, ["assigned"], lambda q: steering.hand_back(self.db, q, q.assignee))

    @rule(pick=PICK, mufti=PICK)
    def assign_by_hand(self, pick, mufti):
        self.act(
            pick,
            OPEN,
            lambda q: steering.give_to(self.db, q, self.muftis[mufti % 2].id, self.admin),
        )

    @rule(pick=PICK)
    def triage(self, pick):
        self.act(pick, ["triage"], lambda q: steering.triage(self.db, q, "sales", self.admin))

    @rule(pick=PICK)
    def split(self, pick):
        def split(question):
            for part in splitting.split(self.db, question, ["أ", "ب"], self.admin):
                classify_as(self.db, part, "fasting")

        self.act(pick, ["assigned", "triage"], split)

    @rule(pick=PICK)
    def ask_back(self, pick):
        self.act(
            pick,
            ["assigned"],
            lambda q: clarification.ask_for_clarification(self.db, q, q.assignee, "؟"),
        )

    @rule(pick=PICK)
    def clarify(self, pick):
        self.act(
            pick,
            ["needs_clarification"],
            lambda q: clarification.clarify(self.db, q.parent or q, "ب"),
        )

    @rule(pick=PICK, end=st.sampled_from([withdrawal.withdraw, erasure.erase]))
    def end(self, pick, end):
        self.act(pick, [], lambda q: end(self.db, q))

    @rule(mufti=PICK)
    def go_on_leave(self, mufti):
        user, now = self.muftis[mufti % 2], clock.now()
        roster.plan_leave(self.db, self.db.get(Mufti, user.id), now, now + timedelta(hours=9), user)
        run_routing(self.db)

    @rule(hours=st.sampled_from([1, 13, 100]))
    def wait(self, hours):
        self.time_machine.move_to(clock.now() + timedelta(hours=hours))
        keep_up(self.desk)
        self.db.expire_all()
        run_routing(self.db)

    @invariant()
    def promises_hold(self):
        db, questions = self.db, self.questions()
        muftis = {mufti.id: mufti for mufti in load_candidates(db, clock.now())}
        assert all(mufti.load <= mufti.capacity for mufti in muftis.values())
        last_status = dict(
            db.execute(sa.select(Event.question_id, Event.status).order_by(Event.id)).all()
        )
        released = Counter(
            db.scalars(sa.select(Answer.question_id).where(Answer.state == "released"))
        )
        proposed = set(db.scalars(sa.select(Answer.question_id).where(Answer.state == "proposed")))
        for question in questions:
            status = question.status
            self.seen.add(status)
            assert last_status[question.id] == status != "received"
            assert (question.lane is not None) == (status == "waiting")
            assert (question.lapses_at is not None) == (status in ("triage", "assigned"))
            assert (question.closed_at is None) == (status in OPEN)
            assert status == "erased" or released[question.id] == (status in OUTCOMES)
            assert status in OUTCOMES or (question.id in proposed) == (status == "in_review")
            if status == "assigned":
                assert muftis[question.assignee_id].could_take(needs_of(question))
            # Nothing waits on something that will never happen.
            if status == "linked":
                assert question.repeat_of.status in OPEN
            if status == "split":
                assert any(q.parent_id == question.id and q.status in OPEN for q in questions)
            if question.parent_id and status in OPEN:
                assert question.parent.status in OPEN
                assert status != "needs_clarification" or question.parent.status == status

    def teardown(self):
        with closing(self.desk):
            self.db.close()


def test_the_desk_keeps_its_promises_through_any_life(blank_home, tmp_path, time_machine):
    numbers, seen = count(), set()

    def life():
        return Life(shutil.copytree(blank_home, tmp_path / str(next(numbers))), time_machine, seen)

    run_state_machine_as_test(life, settings=settings(max_examples=40, stateful_step_count=40))
    assert seen >= (OPEN - {"received"}) | {"answered", "withdrawn", "erased"}
