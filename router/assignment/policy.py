"""Who should get which question: plain logic, shared by the service and the simulator."""

import heapq
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum, StrEnum
from functools import lru_cache
from typing import NamedTuple

from pydantic import BaseModel, Field

from classifier.taxonomy import Taxonomy

SECONDARY_STRENGTH = 0.7
GENERALIST_STRENGTH = 0.3
# Time since the last assignment only settles near-ties: an hour of it is worth this much fit.
IDLE_WEIGHT = 0.02
# A mufti back from leave starts with this many questions, doubling until they reach capacity.
FIRST_QUEUE = 5
DOUBLING = timedelta(minutes=30)


class Rules(BaseModel):
    """The part of the policy that an admin can set."""

    # Below this fit, no mufti clearly suits the question and it goes to triage.
    clear_fit: float = Field(0.55, ge=0, le=1)
    # The fit that a full queue costs a mufti, against an empty one.
    load_weight: float = Field(0.2, ge=0, le=1)
    hold_for_preferred_hours: float = Field(24, ge=0, le=720)
    widen_to_branch_hours: float = Field(4, ge=0, le=720)
    widen_to_anyone_hours: float = Field(12, ge=0, le=720)


class Priority(IntEnum):
    NORMAL = 0
    NEEDED_SOON = 1
    URGENT = 2
    DISTRESS = 3

    @property
    def head_start(self) -> timedelta:
        return _HEAD_START[self]

    @property
    def patience(self) -> float:
        """The share of the usual waits (for triage, for a specialist) that it can bear."""
        return (1, 0.125, 0.125, 0)[self]


# Any asker can claim a need, so that head start is bounded and nothing starves behind it.
_HEAD_START = tuple(timedelta(days=days) for days in (0, 7, 3650, 7300))
_PREFERRED_HEAD_START = timedelta(days=7)


class Circle(StrEnum):
    """The widening circles of muftis that a question is offered to."""

    PREFERRED = "preferred"
    TOPIC = "topic"
    BRANCH = "branch"
    ANYONE = "anyone"


class Bar(StrEnum):
    """Why a mufti may not take a question, however long it waits."""

    SITE = "site"
    LANGUAGE = "language"
    MADHHAB = "madhhab"
    WOMAN_SCHOLAR = "woman_scholar"
    PASSED_ON = "passed_on"


class Needs(NamedTuple):
    """All that decides who may take a question and when.

    Waiting questions with equal needs form one lane, oldest first, so a decision looks at the
    head of each lane and costs the same however long the lanes are.
    """

    site_id: int
    language: str
    topic: str | None
    madhhab: str | None = None
    woman_scholar: bool = False
    priority: Priority = Priority.NORMAL
    preferred: int | None = None
    passed_on_by: tuple[int, ...] = ()

    @property
    def key(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    @staticmethod
    @lru_cache(maxsize=10_000)
    def from_key(key: str) -> "Needs":
        site, language, topic, madhhab, woman, priority, preferred, passed = json.loads(key)
        return Needs(
            site, language, topic, madhhab, woman, Priority(priority), preferred, tuple(passed)
        )


@dataclass(frozen=True, slots=True)
class Skills:
    strengths: Mapping[str, float]
    # Every topic of the branches that their specialities touch.
    neighbouring: frozenset[str]

    @classmethod
    def of(cls, primary: Iterable[str], secondary: Iterable[str], taxonomy: Taxonomy) -> "Skills":
        strengths: dict[str, float] = {}
        for slugs, strength in ((secondary, SECONDARY_STRENGTH), (primary, 1.0)):
            named = {taxonomy.resolve(slug) or slug for slug in slugs}
            strengths |= {t.slug: strength for t in taxonomy.topics if {t.slug, t.branch} & named}
        strengths = strengths or dict.fromkeys(taxonomy.slugs, GENERALIST_STRENGTH)
        branches = {taxonomy.topic(slug).branch for slug in strengths}
        return cls(strengths, frozenset(t.slug for t in taxonomy.topics if t.branch in branches))

    def fit(self, probabilities: Mapping[str, float]) -> float:
        """The probability mass on these specialities."""
        strength = self.strengths.get
        return sum([p * strength(topic, 0.0) for topic, p in probabilities.items()])


@dataclass(slots=True)
class Candidate:
    """A mufti as the policy sees them at one moment."""

    id: int
    skills: Skills
    languages: Sequence[str]
    capacity: int
    site_ids: Sequence[int] = ()
    madhhab: str | None = None
    is_woman: bool = False
    on_leave: bool = False
    available: bool = True
    load: int = 0
    last_assigned_at: datetime | None = None

    @property
    def is_free(self) -> bool:
        return self.load < self.capacity and self.available and not self.on_leave

    def bar(self, needs: Needs) -> Bar | None:
        if self.site_ids and needs.site_id not in self.site_ids:
            return Bar.SITE
        if needs.language not in self.languages:
            return Bar.LANGUAGE
        if needs.madhhab and needs.madhhab != self.madhhab:
            return Bar.MADHHAB
        if needs.woman_scholar and not self.is_woman:
            return Bar.WOMAN_SCHOLAR
        if self.id in needs.passed_on_by:
            return Bar.PASSED_ON
        return None

    def could_take(self, needs: Needs) -> bool:
        """Whether it could come to them once they have room."""
        return not self.on_leave and self.bar(needs) is None


class Case(NamedTuple):
    id: int
    probabilities: Mapping[str, float]
    queued_at: datetime


class Lane(NamedTuple):
    needs: Needs
    oldest: datetime
    # Oldest first, and read only as far as there are muftis to take them.
    cases: Iterator[Case]


class Choice(NamedTuple):
    case: Case
    needs: Needs
    mufti: Candidate
    circle: Circle
    fit: float


def ramped_capacity(capacity: int, back_since: datetime | None, now: datetime) -> int:
    """Keeps the first mufti back from leave from receiving the whole backlog."""
    if back_since is None:
        return capacity
    doublings = min(max(now - back_since, timedelta()) // DOUBLING, 32)
    return min(capacity, FIRST_QUEUE << doublings)


def routing_topic(
    probabilities: Mapping[str, float], needs: Needs, muftis: Iterable[Candidate], rules: Rules
) -> str | None:
    """The topic whose specialists should get the question, or None if it needs triage.

    A question spread over three prayer topics clearly fits a prayer specialist, although no
    one topic is likely.
    """
    if not probabilities:
        return None
    likeliest = max(probabilities, key=probabilities.__getitem__)
    if probabilities[likeliest] >= max(rules.clear_fit, 0.5):
        return likeliest
    eligible = (mufti.skills for mufti in muftis if mufti.could_take(needs))
    best = max(eligible, key=lambda skills: skills.fit(probabilities), default=None)
    if best is None or best.fit(probabilities) < rules.clear_fit:
        return None
    return max(probabilities, key=lambda t: probabilities[t] * best.strengths.get(t, 0.0))


def choose_mufti(case: Case, muftis: Iterable[Candidate], rules: Rules, now: datetime) -> Candidate:
    """The best of the muftis who may take the case: fit, less load, plus a little for idleness."""

    def score(mufti: Candidate) -> tuple[float, float]:
        since = mufti.last_assigned_at
        idle_hours = (now - since).total_seconds() / 3600 if since else float("inf")
        worth = (
            mufti.skills.fit(case.probabilities)
            - rules.load_weight * mufti.load / mufti.capacity
            + IDLE_WEIGHT * min(idle_hours, 1)
        )
        return worth, idle_hours

    return max(muftis, key=score)


def dispatch(
    lanes: Iterable[Lane], muftis: Sequence[Candidate], rules: Rules, now: datetime
) -> Iterator[Choice]:
    """Give out all that can be given now, most pressing first, counting each in `load`.

    To a wider circle, a question is only as old as its widening. So even when everything is
    late, specialists still meet their own questions before their colleagues'.
    """
    free = [mufti for mufti in muftis if mufti.is_free]
    if not free:
        return
    by_id = {mufti.id: mufti for mufti in muftis}
    turns: list[tuple[datetime, int, _Offer]] = []

    def enqueue(number: int, offer: _Offer) -> None:
        if turn := offer.turn(now):
            heapq.heappush(turns, (turn, number, offer))

    for number, lane in enumerate(lanes):
        enqueue(number, _Offer(lane, _circles(lane.needs, by_id, rules), lane.oldest))

    while turns and free:
        _, number, offer = heapq.heappop(turns)
        needs, circle = offer.lane.needs, offer.circles[0][0]
        takers = [m for m in free if _within(circle, m, needs) and m.bar(needs) is None]
        if not takers:
            # Nobody gains room during a dispatch, so this circle is done with.
            offer.circles = offer.circles[1:]
        elif case := offer.head or next(offer.lane.cases, None):
            mufti = choose_mufti(case, takers, rules, now)
            yield Choice(case, needs, mufti, circle, mufti.skills.fit(case.probabilities))
            mufti.load += 1
            mufti.last_assigned_at = now
            if not mufti.is_free:
                free = [other for other in free if other is not mufti]
            offer.head = next(offer.lane.cases, None) if free else None
            if offer.head is None:
                continue
            offer.since = offer.head.queued_at
        else:
            continue
        enqueue(number, offer)


_Circles = tuple[tuple[Circle, timedelta], ...]


@dataclass(slots=True)
class _Offer:
    """A lane, the circles that it has yet to try, and the wait after which each opens."""

    lane: Lane
    circles: _Circles
    since: datetime
    head: Case | None = None

    def turn(self, now: datetime) -> datetime | None:
        """Its place in the order of service; None if its next circle is not open yet."""
        if not self.circles:
            return None
        circle, wait = self.circles[0]
        if wait and self.since + wait > now:
            return None
        turn = self.since + wait - self.lane.needs.priority.head_start
        return turn - _PREFERRED_HEAD_START if circle is Circle.PREFERRED else turn


def _circles(needs: Needs, muftis: Mapping[int, Candidate], rules: Rules) -> _Circles:
    preferred = muftis.get(needs.preferred) if needs.preferred else None
    hold = rules.hold_for_preferred_hours if preferred and preferred.could_take(needs) else None
    # With no topic there is no specialist to wait for.
    widening = (rules.widen_to_branch_hours, rules.widen_to_anyone_hours) if needs.topic else (0, 0)
    return _schedule(hold, *widening, needs.priority.patience)


@lru_cache(maxsize=256)
def _schedule(hold: float | None, branch: float, anyone: float, patience: float) -> _Circles:
    waits = [(Circle.TOPIC, 0.0), (Circle.BRANCH, min(branch, anyone)), (Circle.ANYONE, anyone)]
    if hold is not None:
        waits = [(Circle.PREFERRED, 0.0), *((circle, hold + wait) for circle, wait in waits)]
    return tuple((circle, timedelta(hours=wait * patience)) for circle, wait in waits)


def _within(circle: Circle, mufti: Candidate, needs: Needs) -> bool:
    if circle is Circle.TOPIC:
        return needs.topic in mufti.skills.strengths
    if circle is Circle.BRANCH:
        return needs.topic in mufti.skills.neighbouring
    return circle is Circle.ANYONE or mufti.id == needs.preferred
