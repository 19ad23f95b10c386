"""The two ways that desks route without this policy. Both keep the hard filters."""

from collections import deque
from collections.abc import Sequence

from router.assignment.policy import Candidate, Needs
from router.simulation.office import Office
from router.simulation.staffing import is_specialist
from router.simulation.traffic import Arrival
from router.simulation.week import Week


class RoundRobin(Office):
    """Each question goes at once to the eligible mufti whose turn has waited longest."""

    def __init__(self, muftis: Sequence[Candidate], week: Week) -> None:
        super().__init__(muftis, week)
        self._turns = {mufti.id: mufti for mufti in self.muftis}
        self._queues: dict[int, deque[Arrival]] = {mufti.id: deque() for mufti in self.muftis}

    def receive(self, arrival: Arrival) -> None:
        mufti = next(m for m in self._turns.values() if m.bar(arrival.sample.needs) is None)
        self._turns[mufti.id] = self._turns.pop(mufti.id)
        self._queues[mufti.id].append(arrival)
        self.prompt(mufti)

    def next_for(self, mufti: Candidate) -> Arrival | None:
        queue = self._queues[mufti.id]
        return queue.popleft() if queue else None


class StrictQueues(Office):
    """A shared queue for each topic that the model names, served only by its specialists.

    This is their best form: nothing is handed out ahead, so no specialist idles while their topic
    waits, and a topic with no specialist goes to anyone rather than waiting for ever.
    """

    def __init__(self, muftis: Sequence[Candidate], week: Week) -> None:
        super().__init__(muftis, week)
        self._queues: dict[Needs, deque[Arrival]] = {}
        self._servers: dict[Needs, list[Candidate]] = {}
        self._served_by: dict[int, list[deque[Arrival]]] = {m.id: [] for m in self.muftis}
        self._idle_since = dict.fromkeys(self._served_by, 0.0)

    def receive(self, arrival: Arrival) -> None:
        needs = arrival.sample.needs
        if needs not in self._queues:
            self._open_queue(needs)
        self._queues[needs].append(arrival)
        if idle := list(filter(self.is_idle, self._servers[needs])):
            self.prompt(min(idle, key=lambda mufti: self._idle_since[mufti.id]))

    def next_for(self, mufti: Candidate) -> Arrival | None:
        self._idle_since[mufti.id] = self.now
        waiting = filter(None, self._served_by[mufti.id])
        oldest = min(waiting, key=lambda queue: queue[0].number, default=None)
        return oldest.popleft() if oldest else None

    def _open_queue(self, needs: Needs) -> None:
        eligible = [mufti for mufti in self.muftis if mufti.bar(needs) is None]
        self._servers[needs] = [m for m in eligible if is_specialist(m, needs)] or eligible
        self._queues[needs] = deque()
        for mufti in self._servers[needs]:
            self._served_by[mufti.id].append(self._queues[needs])
