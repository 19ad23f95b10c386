"""Runs one stream of arrivals through each way of routing, and measures them alike."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from router.assignment.options import RoutingOptions
from router.assignment.policy import Candidate
from router.errors import InvalidInput
from router.simulation.baselines import RoundRobin, StrictQueues
from router.simulation.office import Served
from router.simulation.production import Production
from router.simulation.samples import Sample
from router.simulation.staffing import cover, equals, grown
from router.simulation.traffic import WARM_UP, Scenario, Traffic
from router.simulation.week import HOUR, Week

# A topic that lacks less than this much of a mufti is not called short.
LEAST_GAP = 0.05


@dataclass(frozen=True)
class Figures:
    """Waits are in working hours, from arrival until a mufti begins the answer."""

    median_wait: float
    p95_wait: float
    longest_wait: float
    specialist_share: float
    # How much more the busiest had than the least busy, in the most uneven group of equal muftis:
    # by hours worked, and by questions. None when no two muftis are equal.
    hours_spread: float | None
    questions_spread: float | None


@dataclass(frozen=True)
class Gap:
    """A topic that is short of specialists, and how it fared under the policy."""

    topic: str
    muftis_needed: float
    muftis_missing: float
    p95_wait: float
    specialist_share: float


@dataclass(frozen=True)
class Comparison:
    muftis: int
    days: int
    questions: int
    ordinary_per_day: float
    surge_per_day: float
    ordinary_utilisation: float
    surge_utilisation: float
    # Shares of the real questions: with a topic that a person gave; that no mufti may take.
    labelled_share: float
    stranded_share: float
    policy: Figures
    round_robin: Figures
    strict_queues: Figures
    gaps: list[Gap]


def compare(
    samples: Sequence[Sample],
    muftis: Sequence[Candidate],
    scenario: Scenario,
    week: Week,
    options: RoutingOptions,
    grow_to: int | None = None,
) -> Comparison:
    takeable = [each for each in samples if any(m.could_take(each.needs) for m in muftis)]
    if not takeable:
        raise InvalidInput("No mufti may take any of these questions. Check their languages.")
    traffic = Traffic(takeable, scenario, week, grow_to or len(muftis))
    ordinary, surging = traffic.work(surging=False), traffic.work(surging=True)
    if grow_to:
        muftis = grown(muftis, grow_to, ordinary)
    arrivals = list(traffic.arrivals())
    if not arrivals or arrivals[-1].at < WARM_UP:
        raise InvalidInput("No question arrived. Raise the volume or the number of days.")

    offices = (
        Production(muftis, week, options),
        RoundRobin(muftis, week),
        StrictQueues(muftis, week),
    )
    policy, round_robin, strict = (
        [each for each in office.run(arrivals) if each.arrival.at >= WARM_UP] for office in offices
    )
    groups = equals(muftis)
    gaps = [
        Gap(topic, needed, missing, _wait(own, 95), _specialist_share(own))
        for topic, (needed, missing) in cover(muftis, surging).items()
        if missing >= LEAST_GAP and (own := [s for s in policy if s.arrival.sample.topic == topic])
    ]
    return Comparison(
        muftis=len(muftis),
        days=scenario.days,
        questions=len(policy),
        ordinary_per_day=traffic.per_day,
        surge_per_day=traffic.surge_per_day,
        ordinary_utilisation=sum(ordinary.values()) / len(muftis),
        surge_utilisation=sum(surging.values()) / len(muftis),
        labelled_share=sum(bool(each.labels) for each in samples) / len(samples),
        stranded_share=1 - len(takeable) / len(samples),
        policy=_figures(policy, groups),
        round_robin=_figures(round_robin, groups),
        strict_queues=_figures(strict, groups),
        gaps=sorted(gaps, key=lambda gap: -gap.muftis_missing),
    )


def _figures(served: Sequence[Served], groups: list[list[Candidate]]) -> Figures:
    seconds: dict[int, float] = {}
    for arrival, mufti, _ in served:
        seconds[mufti.id] = seconds.get(mufti.id, 0.0) + arrival.service
    return Figures(
        _wait(served, 50),
        _wait(served, 95),
        _wait(served, 100),
        _specialist_share(served),
        _spread(seconds, groups),
        _spread(Counter(each.mufti.id for each in served), groups),
    )


def _wait(served: Sequence[Served], percentile: int) -> float:
    return float(np.percentile([each.wait for each in served], percentile)) / HOUR


def _specialist_share(served: Sequence[Served]) -> float:
    return sum(
        any(topic in mufti.skills.strengths for topic in arrival.sample.true_topics)
        for arrival, mufti, _ in served
    ) / len(served)


def _spread(loads: Mapping[int, float], groups: list[list[Candidate]]) -> float | None:
    spreads = []
    for group in groups:
        own = [loads.get(mufti.id, 0) for mufti in group]
        # One who had nothing counts as having had one, so that the ratio exists.
        spreads.append(max(*own, 1) / max(min(own), 1) - 1)
    return max(spreads, default=None)
