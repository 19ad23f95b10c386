from dataclasses import replace
from datetime import timedelta

import pytest
import time_machine

from router import clock
from router.answers.answering import answer
from router.assignment.steering import set_topic
from router.corpus.store import find_fatwa, remove_fatwa, store_fatwas
from router.questions.erasure import erase
from router.questions.intake import submit
from router.questions.submission import Submission
from router.questions.withdrawal import withdraw
from router.training import insights
from router.training.retraining import retrain
from router.training.traffic import count_traffic
from tests.support.factories import ask, classify_as, make_mufti, make_site
from tests.training.made_up import TOPICS, add_fatwas, fatwas


def test_a_new_desk_has_an_empty_page(db):
    assert insights.live_version(db) == "starter"
    for part in (
        insights.recent_runs,
        insights.versions,
        insights.accuracy_by_night,
        insights.topic_figures,
        insights.confusions,
        insights.correction_rate,
        insights.drift,
        insights.worth_labelling,
        insights.doubtful_labels,
    ):
        assert not part(db)


def test_each_night_shows_the_candidate_and_the_model_left_live(desk, db, grow):
    grow()
    assert {figures.topic for figures in insights.topic_figures(db)} <= set(TOPICS)
    assert sum(each.support for each in insights.topic_figures(db)) > 20
    add_fatwas(desk, 600, 5000, shuffled=True)
    with time_machine.travel(clock.now() + timedelta(days=1)):
        retrain(desk, "none")
        first, second = insights.accuracy_by_night(db)
    assert (first.promoted, second.promoted) == (True, False)
    assert first.live_accuracy == first.candidate_accuracy > 0.9
    assert second.live_accuracy == insights.versions(db)[0].parent_accuracy


def test_the_correction_rate_is_of_questions_that_people_saw_and_outlasts_erasure(db):
    site, mufti = make_site(db), make_mufti(db, "fasting", "zakat")
    corrected, confirmed, answered, _unseen = (ask(db, site) for _ in range(4))
    set_topic(db, corrected, "zakat", mufti)
    set_topic(db, confirmed, "fasting", mufti)
    answer(db, answered, mufti, "الجواب")
    for _ in range(2):
        count_traffic(db)
        days = insights.correction_rate(db)
        assert (sum(d.corrected for d in days), sum(d.reviewed for d in days)) == (1, 3)
        erase(db, corrected)


def test_drift_names_the_topic_that_surged(db):
    site = make_site(db)
    for days_ago, fasting in ((20, 10), (1, 70)):
        with time_machine.travel(clock.now() - timedelta(days=days_ago)):
            texts = [Submission(text=f"سؤال {days_ago} {n}") for n in range(100)]
            for n, asked in enumerate(submit(db, site, texts)):
                classify_as(
                    db, asked, {"fasting": 0.9} if n < fasting else {TOPICS[1 + n % 2]: 0.5}
                )
    count_traffic(db)
    drift = insights.drift(db)
    assert drift.distance == pytest.approx(0.6)
    assert drift.topics[0] == insights.TopicShift("fasting", 0.1, 0.7)
    assert (drift.confidence_before, drift.confidence_lately) == pytest.approx((0.54, 0.78))


def test_the_closest_calls_are_worth_labelling_but_not_many_of_one_kind(db, admin):
    site = make_site(db)
    clear = ask(db, site, {"sales": 0.9, "zakat": 0.05})
    close = [ask(db, site, {"zakat": 0.41 + n / 100, "fasting": 0.4}) for n in range(5)]
    set_topic(db, close[0], "zakat", admin)
    withdraw(db, close[1])
    offered = insights.worth_labelling(db)
    assert [each.question for each in offered] == [close[2], close[3], clear]
    assert offered[-1].guesses == [("sales", 0.9), ("zakat", 0.05)]


def test_a_wrong_corpus_label_is_offered_until_it_is_mended_or_gone(desk, db, admin):
    asked = ("هل يفسد صيام رمضان بالأكل ناسيا قبل الإفطار؟", "ما مقدار زكاة الذهب إذا بلغ النصاب؟")
    wrong = [
        replace(fatwa, question=text, topics=["courts"])
        for fatwa, text in zip(fatwas(2, 9000), asked, strict=True)
    ]
    store_fatwas(db, [*fatwas(240), *wrong])
    db.commit()
    retrain(desk, "none")

    def doubted():
        return {each.fatwa.id: each.suggested for each in insights.doubtful_labels(db, 2)}

    assert doubted() == {"f9000": "fasting", "f9001": "zakat"}
    insights.relabel_fatwa(db, "f9000", "fasting", admin)
    remove_fatwa(db, "f9001")
    assert not {"f9000", "f9001"} & doubted().keys()
    assert find_fatwa(db, "f9000").topics == ["fasting"]
