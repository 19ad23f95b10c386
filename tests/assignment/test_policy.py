"""The policy's rules, with no database."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.taxonomy import default_taxonomy
from router.assignment.policy import (
    Candidate,
    Case,
    Circle,
    Lane,
    Needs,
    Priority,
    Rules,
    Skills,
    dispatch,
    ramped_capacity,
    routing_topic,
)

NOW = datetime(2027, 2, 8, 9, tzinfo=UTC)
RULES = Rules(widen_to_branch_hours=4, widen_to_anyone_hours=12, clear_fit=0.6)


def mufti(id, *specialities, secondary=(), languages=("ar",), capacity=10, **rest):
    return Candidate(
        id, Skills.of(specialities, secondary, default_taxonomy()), languages, capacity, **rest
    )


def lane(id, topic, hours_old=0, probabilities=None, **needs):
    case = Case(id, probabilities or {topic: 1.0}, NOW - timedelta(hours=hours_old))
    return Lane(
        Needs(**{"site_id": 1, "language": "ar", "topic": topic} | needs),
        case.queued_at,
        iter([case]),
    )


def outcome(lanes, muftis):
    return {choice.case.id: choice.mufti.id for choice in dispatch(lanes, muftis, RULES, NOW)}


def test_fit_is_the_mass_on_all_of_a_mufti_s_specialities():
    spread = {"menstruation": 0.4, "wudu": 0.3, "ghusl-and-tayammum": 0.3}
    muftis = [mufti(1, "menstruation", "family"), mufti(2, "purity")]
    assert outcome([lane(1, "menstruation", probabilities=spread)], muftis) == {1: 2}


def test_a_primary_speciality_beats_a_secondary_one_and_both_beat_a_generalist():
    muftis = [
        mufti(1, capacity=1),
        mufti(2, "law", secondary=["zakat"], capacity=1),
        mufti(3, "zakat", capacity=1),
    ]
    lanes = [lane(id, "zakat", hours_old=1 - id / 10) for id in (1, 2, 3)]
    assert outcome(lanes, muftis) == {1: 3, 2: 2, 3: 1}


def test_equal_muftis_share_the_work_equally():
    muftis = [mufti(id, "prayer", capacity=5000) for id in (1, 2, 3)]
    outcome([lane(id, "mosques") for id in range(300)], muftis)
    assert [each.load for each in muftis] == [100, 100, 100]


@pytest.mark.parametrize(
    ("hours_old", "circle"), [(3, None), (5, Circle.BRANCH), (13, Circle.BRANCH)]
)
def test_a_question_widens_to_its_branch_as_it_ages(hours_old, circle):
    muftis = [mufti(1, "zakat", load=10), mufti(2, "fasting"), mufti(3, "law")]
    choices = list(dispatch([lane(1, "zakat", hours_old)], muftis, RULES, NOW))
    assert [(c.mufti.id, c.circle) for c in choices] == ([(2, circle)] if circle else [])


@pytest.mark.parametrize(("hours_old", "expected"), [(11, {}), (13, {1: 3})])
def test_a_question_widens_to_anyone_last(hours_old, expected):
    assert outcome([lane(1, "zakat", hours_old)], [mufti(3, "law")]) == expected


@pytest.mark.parametrize(
    ("needs", "traits"),
    [
        ({"language": "en"}, {}),
        ({"madhhab": "maliki"}, {"madhhab": "hanafi"}),
        ({"madhhab": "maliki"}, {}),
        ({"woman_scholar": True}, {}),
        ({"passed_on_by": (1,)}, {}),
        ({}, {"site_ids": [2]}),
        ({}, {"on_leave": True}),
        ({}, {"available": False}),
        ({}, {"load": 10}),
    ],
)
def test_no_age_or_urgency_relaxes_a_hard_filter(needs, traits):
    ancient = lane(1, "zakat", 10_000, priority=Priority.DISTRESS, preferred=1, **needs)
    assert outcome([ancient], [mufti(1, "zakat", **traits)]) == {}


def test_distress_goes_first_then_the_urgent_then_the_needed_then_the_oldest():
    lanes = [lane(9, "zakat", 100), *(lane(p, "zakat", priority=p) for p in Priority)]
    assert list(outcome(lanes, [mufti(1, "zakat")])) == [3, 2, 1, 9, 0]


def test_claims_of_need_cannot_starve_an_ordinary_question():
    lanes = [lane(1, "zakat", priority=Priority.NEEDED_SOON), lane(2, "zakat", 8 * 24)]
    assert outcome(lanes, [mufti(1, "zakat", capacity=1)]) == {2: 1}


def test_when_all_is_late_a_specialist_still_meets_their_own_topic_first():
    lanes = [lane(1, "courts", 30), lane(2, "zakat", 25)]
    assert outcome(lanes, [mufti(1, "zakat", capacity=1)]) == {2: 1}


def test_a_follow_up_waits_for_its_busy_mufti_but_not_for_one_on_leave():
    other = mufti(2, "zakat")
    assert outcome([lane(1, "zakat", 5, preferred=1)], [mufti(1, "law", load=10), other]) == {}
    assert outcome([lane(1, "zakat", preferred=1)], [mufti(1, "law", on_leave=True), other]) == {
        1: 2
    }


def test_triage_is_only_for_what_no_mufti_clearly_fits():
    muftis, needs = [mufti(1, "prayer"), mufti(2, "finance")], Needs(1, "ar", None)
    within_prayer = {"mosques": 0.3, "congregation": 0.25, "funerals": 0.2, "sales": 0.25}
    assert routing_topic(within_prayer, needs, muftis, RULES) == "mosques"
    assert routing_topic({"mosques": 0.5, "sales": 0.5}, needs, muftis, RULES) is None
    assert routing_topic({"divorce": 0.9}, needs, muftis, RULES) == "divorce"


def test_the_queue_of_a_mufti_back_from_leave_grows_by_steps():
    steps = [ramped_capacity(50, NOW - timedelta(minutes=m), NOW) for m in (0, 31, 61, 10**7)]
    assert steps == [5, 10, 20, 50]


TOPICS = ["zakat", "fasting", "courts"]


@given(
    st.lists(st.tuples(st.sampled_from(TOPICS), st.integers(0, 3), st.booleans()), max_size=5),
    st.lists(
        st.tuples(
            st.sampled_from(TOPICS), st.integers(0, 30), st.booleans(), st.sampled_from(Priority)
        ),
        max_size=12,
    ),
)
def test_no_free_specialist_is_left_beside_a_question_that_they_could_take(people, asked):
    muftis = [mufti(i, t, capacity=c, is_woman=w) for i, (t, c, w) in enumerate(people, 1)]
    lanes = [lane(i, t, h, woman_scholar=w, priority=p) for i, (t, h, w, p) in enumerate(asked)]
    given_out = outcome(lanes, muftis)
    assert all(each.load <= each.capacity for each in muftis)
    assert sum(each.load for each in muftis) == len(given_out)
    for id, left in enumerate(lanes):
        assert Needs.from_key(left.needs.key) == left.needs
        assert id in given_out or not any(
            m.is_free and m.could_take(left.needs) and left.needs.topic in m.skills.strengths
            for m in muftis
        )
