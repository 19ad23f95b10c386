"""The classification job's leases and its way with questions that break the model."""

from datetime import timedelta

import pytest

from classifier.model import Prediction
from router import clock
from router.assignment.routing import route
from router.questions import classification
from router.questions.erasure import erase
from router.questions.intake import submit
from router.questions.submission import Submission
from tests.support.factories import make_mufti, make_site


class WorkerDied(BaseException):
    pass


class FragileModel:
    """Says "fasting", after doing whatever the test has tied to a text."""

    def __init__(self):
        self.effects = {}

    def classify(self, texts):
        for text in texts:
            self.effects.get(text, int)()
        return [Prediction("fasting", "worship", 0.9, {"fasting": 0.9}, "ar", True) for _ in texts]

    def deciding_words(self, text, topic):
        return text.split()


def raising(error):
    def effect():
        raise error

    return effect


@pytest.fixture
def model(monkeypatch):
    model = FragileModel()
    monkeypatch.setattr(classification, "live_model", lambda desk: ("v1", model))
    return model


@pytest.fixture
def questions(db):
    make_mufti(db, "fasting")
    stored = submit(db, make_site(db), [Submission(text=text) for text in ("أول", "سام", "ثالث")])
    db.commit()
    return stored


def statuses(desk, db, questions):
    route(desk)
    db.expire_all()
    return [question.status for question in questions]


def test_a_question_that_breaks_the_model_goes_to_triage_alone(desk, db, model, questions, caplog):
    model.effects["سام"] = raising(ValueError("cannot read سام"))
    classification.classify_received(desk)
    assert statuses(desk, db, questions) == ["assigned", "triage", "assigned"]
    assert "ValueError" in caplog.text
    assert "سام" not in caplog.text


def test_a_question_that_kills_its_worker_blocks_nothing(desk, db, model, questions, time_machine):
    model.effects["سام"] = raising(WorkerDied())
    deaths = 0
    for _ in range(8):
        try:
            classification.classify_received(desk)
        except WorkerDied:
            deaths += 1
            time_machine.move_to(clock.now() + classification.LEASE + timedelta(seconds=1))
    assert deaths == classification.MAX_ATTEMPTS
    assert statuses(desk, db, questions) == ["assigned", "triage", "assigned"]


def test_a_leased_question_is_not_claimed_again(desk, db, model, questions):
    model.effects["أول"] = lambda: classification.classify_received(desk)
    classification.classify_received(desk)
    db.expire_all()
    assert [question.attempts for question in questions] == [1, 1, 1]


def test_a_question_erased_while_it_is_classified_stays_erased(desk, db, model, questions):
    model.effects["سام"] = lambda: (erase(db, questions[1]), db.commit())
    classification.classify_received(desk)
    assert statuses(desk, db, questions) == ["assigned", "erased", "assigned"]
    assert questions[1].deciding_words == []
