"""The simulated office: a clock, and muftis who answer one question at a time."""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

from router.assignment.policy import Candidate
from router.simulation.traffic import Arrival
from router.simulation.week import Week


class Served(NamedTuple):
    arrival: Arrival
    mufti: Candidate
    # Working seconds from its arrival until a mufti began on it.
    wait: float


class Office(ABC):
    """A way of routing says only where an arrival goes and what a mufti does next."""

    def __init__(self, muftis: Sequence[Candidate], week: Week) -> None:
        # Copies, because the policy counts load on them.
        self.muftis = [replace(mufti) for mufti in muftis]
        self.week = week
        self.now = 0.0
        self._busy: set[int] = set()
        self._served: list[Served] = []
        self._events: list[tuple[float, int, Callable[[], None]]] = []
        self._order = count()

    @abstractmethod
    def receive(self, arrival: Arrival) -> None: ...

    @abstractmethod
    def next_for(self, mufti: Candidate) -> Arrival | None: ...

    def finish(self, mufti: Candidate) -> None:
        self._busy.remove(mufti.id)
        self.prompt(mufti)

    def run(self, arrivals: Iterable[Arrival]) -> list[Served]:
        """Runs on past the last arrival until all are answered, so no long wait is left out."""
        for arrival in arrivals:
            self._run_until(arrival.at)
            self.now = arrival.at
            self.receive(arrival)
        self._run_until(float("inf"))
        return self._served

    def schedule(self, at: float, action: Callable[[], None]) -> None:
        heapq.heappush(self._events, (at, next(self._order), action))

    def is_idle(self, mufti: Candidate) -> bool:
        return mufti.id not in self._busy

    def prompt(self, mufti: Candidate) -> None:
        """Have the mufti begin their next question, unless they are busy or have none."""
        if self.is_idle(mufti) and (arrival := self.next_for(mufti)):
            self._busy.add(mufti.id)
            wait = self.week.worked(self.now) - self.week.worked(arrival.at)
            self._served.append(Served(arrival, mufti, wait))
            self.schedule(self.week.after(self.now, arrival.service), partial(self.finish, mufti))

    def _run_until(self, end: float) -> None:
        while self._events and self._events[0][0] <= end:
            self.now, _, action = heapq.heappop(self._events)
            action()
