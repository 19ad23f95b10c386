"""A scenario, and the seeded stream of arrivals that every way of routing is given."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, count
from typing import NamedTuple

from router.assignment.policy import Needs
from router.errors import InvalidInput
from router.simulation.samples import Sample
from router.simulation.week import DAY, WEEK, Week

# An ordinary week comes first and is not measured, so that nobody starts with an empty desk.
WARM_UP = WEEK
# Of the logarithm of an answer's time: one in twenty takes over 2.7 times the mean.
SERVICE_SIGMA = 0.8
MAX_ARRIVALS = 2_000_000


@dataclass(frozen=True)
class Scenario:
    days: int = 30
    # Ordinary volume, before any surge. Without it, `utilisation` sets it.
    per_day: float | None = None
    # The share of the muftis' working time that ordinary volume takes.
    utilisation: float = 0.75
    minutes_an_answer: float = 15
    # By how many times each topic's questions rise.
    surge: Mapping[str, float] = field(default_factory=dict)
    seed: int = 1


class Arrival(NamedTuple):
    # Numbers rise with time.
    number: int
    at: float
    sample: Sample
    # The working seconds that its answer takes, whoever writes it.
    service: float


class Traffic:
    """Questions arrive at random, day and night; each is drawn from the samples."""

    def __init__(
        self, samples: Sequence[Sample], scenario: Scenario, week: Week, mufti_count: int
    ) -> None:
        self._samples, self._scenario = samples, scenario
        answers_a_day = week.working_seconds / 7 / (scenario.minutes_an_answer * 60)
        self._answers_a_mufti_day = answers_a_day
        self.per_day = scenario.per_day or scenario.utilisation * mufti_count * answers_a_day
        self._ordinary = [1.0] * len(samples)
        self._surging = [
            max(scenario.surge.get(topic, 1.0) for topic in each.true_topics) for each in samples
        ]
        self.surge_per_day = self.per_day * sum(self._surging) / len(samples)
        if self.per_day * 7 + self.surge_per_day * scenario.days > MAX_ARRIVALS:
            raise InvalidInput(
                "That is over {limit} questions. Simulate fewer days.", limit=f"{MAX_ARRIVALS:,}"
            )

    def work(self, *, surging: bool) -> dict[Needs, float]:
        """The muftis that each kind of question keeps busy, under its true topic."""
        each_sample = self.per_day / len(self._samples) / self._answers_a_mufti_day
        work: dict[Needs, float] = {}
        weights = self._surging if surging else self._ordinary
        for sample, weight in zip(self._samples, weights, strict=True):
            needs = sample.needs._replace(topic=sample.topic)
            work[needs] = work.get(needs, 0.0) + weight * each_sample
        return work

    def arrivals(self) -> Iterator[Arrival]:
        chance, numbers = random.Random(self._scenario.seed), count()
        mu = math.log(self._scenario.minutes_an_answer * 60) - SERVICE_SIGMA**2 / 2
        periods = (
            (0.0, WARM_UP, self.per_day, self._ordinary),
            (WARM_UP, WARM_UP + self._scenario.days * DAY, self.surge_per_day, self._surging),
        )
        for at, end, per_day, weights in periods:
            totals = list(accumulate(weights))
            while (at := at + chance.expovariate(per_day / DAY)) < end:
                [sample] = chance.choices(self._samples, cum_weights=totals)
                yield Arrival(next(numbers), at, sample, chance.lognormvariate(mu, SERVICE_SIGMA))
