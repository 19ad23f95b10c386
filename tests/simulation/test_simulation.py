"""The simulator: true to queueing theory, to the service, and fair to all three ways."""

from collections import Counter
from datetime import time, timedelta
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.taxonomy import default_taxonomy
from router.assignment.options import RoutingOptions
from router.assignment.policy import Needs
from router.assignment.roster import Profile
from router.simulation import traffic
from router.simulation.baselines import RoundRobin, StrictQueues
from router.simulation.comparison import compare
from router.simulation.production import Production
from router.simulation.samples import Sample
from router.simulation.staffing import cover, equals, grown, staff
from router.simulation.traffic import WARM_UP, Arrival, Scenario, Traffic
from router.simulation.week import HOUR, ROUND_THE_CLOCK, Week
from router.working_hours import WorkingHours
from tests.support.factories import ask, make_mufti, make_site

ALWAYS = Week(ROUND_THE_CLOCK)
OPTIONS = RoutingOptions()
WAYS = {
    "policy": lambda muftis, week: Production(muftis, week, OPTIONS),
    "round robin": RoundRobin,
    "strict": StrictQueues,
}
each_way = pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)


def needs(topic, language="ar"):
    return Needs(0, language, topic)


def sample(topic, language="ar", labels=(), confidence=0.9):
    return Sample(needs(topic, language), {topic: confidence}, labels=labels)


def roster(*specialities, **profile):
    profiles = [Profile(specialities=each.split(), **profile) for each in specialities]
    return staff(profiles, default_taxonomy(), by_site=False)


def at_once(*samples, service=HOUR):
    return [Arrival(number, 0.0, each, service) for number, each in enumerate(samples)]


@given(st.integers(0, 30 * 24 * HOUR), st.integers(1, 200 * HOUR), st.sampled_from([8, 21]))
def test_simulated_working_time_is_the_desk_s(start, seconds, opens):
    hours = WorkingHours(opens=time(opens), closes=time((opens + 7) % 24), days={1, 2, 5})
    week = Week(hours)
    end = week.after(start, seconds)
    expected = hours.after(week.moment(start), seconds / HOUR)
    assert abs(week.moment(end) - expected) < timedelta(milliseconds=1)
    assert week.worked(end) - week.worked(start) == seconds


@each_way
def test_a_lone_mufti_s_mean_wait_is_what_queueing_theory_gives(way):
    scenario = Scenario(days=300, utilisation=0.5)
    arrivals = Traffic([sample("fasting")], scenario, ALWAYS, 1).arrivals()
    served = way(roster("fasting"), ALWAYS).run(arrivals)
    # Pollaczek and Khinchine's formula at half load, for log-normal service.
    expected = 15 * 60 * 2.718 ** (traffic.SERVICE_SIGMA**2) / 2
    assert fmean(each.wait for each in served) == pytest.approx(expected, rel=0.1)


@each_way
def test_every_way_answers_each_arrival_once_and_keeps_the_hard_filters(way):
    muftis = roster("fasting", "zakat", "sales", capacity=3)
    muftis[2].languages = ["ar", "en"]
    samples = [sample("fasting"), sample("zakat", "en"), sample("divorce", confidence=0.2)]
    week = Week(WorkingHours())
    arrivals = list(Traffic(samples, Scenario(days=5, utilisation=1.2), week, 3).arrivals())
    served = way(muftis, week).run(arrivals)
    assert sorted(each.arrival for each in served) == arrivals
    assert all(each.mufti.bar(each.arrival.sample.needs) is None for each in served)
    free_at = Counter()
    for arrival, mufti, wait in served:
        began = week.worked(arrival.at) + wait
        assert wait >= 0 and began >= free_at[mufti.id] - 1e-3
        free_at[mufti.id] = began + arrival.service


@pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
def test_the_simulated_policy_assigns_as_the_service_does(db, time_machine):
    specialities = ["fasting", "fasting zakat", "zakat", "sales"]
    people = [make_mufti(db, *each.split(), capacity=3).id for each in specialities]
    spreads = [{"fasting": 0.9}, {"fasting": 0.6, "zakat": 0.4}, {"zakat": 0.8, "sales": 0.1}] * 2
    site, by_service, arrivals = make_site(db), [], []
    for number, spread in enumerate(spreads):
        time_machine.move_to(ALWAYS.moment(number * 60), tick=False)
        by_service.append(people.index(ask(db, site, spread).assignee_id) + 1)
        arrivals.append(
            Arrival(number, number * 60, Sample(needs(next(iter(spread))), spread), HOUR)
        )
    served = Production(roster(*specialities, capacity=3), ALWAYS, OPTIONS).run(arrivals)
    assert [each.mufti.id for each in sorted(served)] == by_service


def test_an_unclear_question_waits_out_its_triage():
    office = Production(roster("fasting"), ALWAYS, OPTIONS)
    [served] = office.run(at_once(sample("fasting", confidence=0.2)))
    assert served.wait == OPTIONS.triage_minutes * 60


def test_a_question_left_in_a_long_queue_is_taken_back():
    muftis, arrivals = roster("fasting", "sales", capacity=100), at_once(*[sample("fasting")] * 30)
    served = Production(muftis, ALWAYS, OPTIONS).run(arrivals)
    assert min(each.wait for each in served if each.mufti.id == 2) == OPTIONS.inaction_hours * HOUR


def test_strict_queues_idle_no_specialist_and_use_nobody_else():
    served = StrictQueues(roster("fasting", "fasting", "sales"), ALWAYS).run(
        at_once(*[sample("fasting")] * 4)
    )
    assert sorted((s.mufti.id, s.wait) for s in served) == [(1, 0), (1, HOUR), (2, 0), (2, HOUR)]


def test_round_robin_takes_turns_whatever_the_topic():
    served = RoundRobin(roster("fasting", "sales"), ALWAYS).run(at_once(*[sample("fasting")] * 4))
    assert [each.mufti.id for each in sorted(served)] == [1, 2, 1, 2]


def test_a_surge_multiplies_its_topic_and_no_other():
    scenario = Scenario(days=7, per_day=1000, surge={"fasting": 5})
    samples = [sample("zakat", labels=("fasting",)), sample("sales")]
    arrivals = Traffic(samples, scenario, ALWAYS, 1).arrivals()
    counts = Counter((each.sample.topic, each.at >= WARM_UP) for each in arrivals)
    assert counts == pytest.approx(
        {
            ("fasting", False): 3500,
            ("sales", False): 3500,
            ("fasting", True): 17_500,
            ("sales", True): 3500,
        },
        rel=0.06,
    )


def test_a_gap_is_what_remains_after_colleagues_have_covered_what_they_can():
    muftis = roster("fasting", "fasting zakat", "zakat")
    work = {needs("fasting"): 3, needs("zakat"): 0.5, needs("zakat", "en"): 0.2, needs("sales"): 1}
    missing = {topic: gap.missing for topic, gap in cover(muftis, work).items()}
    assert missing == pytest.approx({"fasting": 1, "zakat": 0.2, "sales": 1}, abs=0.01)


def test_a_roster_grows_in_proportion_to_its_work():
    muftis = grown(roster("fasting", "sales"), 8, {needs("fasting"): 3, needs("sales"): 1})
    assert [len(group) for group in equals(muftis)] == [6, 2]
    assert len({mufti.id for mufti in muftis}) == 8


def test_specialists_are_judged_by_the_label_and_routed_by_the_model():
    mistaken = [sample("sales", labels=("fasting",))]
    scenario = Scenario(days=3, utilisation=0.1)
    result = compare(mistaken, roster("fasting", "sales"), scenario, ALWAYS, OPTIONS)
    assert result.policy.specialist_share == result.strict_queues.specialist_share == 0


def test_in_a_surge_the_policy_beats_each_baseline_where_it_is_weak():
    topics = ["fasting", "zakat", "sales", "divorce", "belief", "funerals", "inheritance", "quran"]
    samples = [*map(sample, topics), sample("fasting", "fr")]

    def run(seed):
        surging = Scenario(20, None, 0.6, 60, {"fasting": 5}, seed)
        return compare(samples, roster(*topics, capacity=5), surging, ALWAYS, OPTIONS)

    result = run(1)
    assert result.policy.p95_wait < result.strict_queues.p95_wait / 2
    assert result.policy.specialist_share > result.round_robin.specialist_share * 4
    [gap] = result.gaps
    assert (gap.topic, gap.muftis_missing) == ("fasting", pytest.approx(2))
    assert result.stranded_share == pytest.approx(1 / 9)
    assert result == run(1) != run(2)
