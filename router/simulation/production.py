"""The desk's own way: the production policy decides, and this holds what the database would."""

from bisect import insort
from collections.abc import Sequence
from functools import partial

from router.assignment.options import RoutingOptions
from router.assignment.policy import Candidate, Case, Lane, Needs, dispatch, routing_topic
from router.simulation.office import Office
from router.simulation.samples import Sample
from router.simulation.traffic import Arrival
from router.simulation.week import HOUR, Week

# How often waiting questions are looked at when nothing else happens, for those that have widened.
SWEEP_SECONDS = 300


class Production(Office):
    """Nobody triages here: an unclear question waits out its time and goes to the best guess."""

    def __init__(self, muftis: Sequence[Candidate], week: Week, options: RoutingOptions) -> None:
        super().__init__(muftis, week)
        self._options = options
        self._topics: dict[Sample, str | None] = {}
        self._lanes: dict[Needs, list[Case]] = {}
        self._waiting: dict[int, Arrival] = {}
        # Each mufti's unopened questions by number, with the needs under which they came.
        self._queues: dict[int, dict[int, tuple[Arrival, Needs]]] = {m.id: {} for m in self.muftis}
        self._is_sweep_due = False

    def receive(self, arrival: Arrival) -> None:
        sample = arrival.sample
        if sample not in self._topics:
            topic = routing_topic(sample.probabilities, sample.needs, self.muftis, self._options)
            self._topics[sample] = topic if sample.is_question else None
        if topic := self._topics[sample]:
            self._pool(arrival, sample.needs._replace(topic=topic))
        else:
            lapses_at = self.now + self._options.triage_minutes * 60
            self.schedule(lapses_at, partial(self._pool, arrival, sample.needs))

    def next_for(self, mufti: Candidate) -> Arrival | None:
        queue = self._queues[mufti.id]
        return queue.pop(min(queue))[0] if queue else None

    def finish(self, mufti: Candidate) -> None:
        self._unload(mufti)
        super().finish(mufti)

    def _unload(self, mufti: Candidate) -> None:
        was_full = not mufti.is_free
        mufti.load -= 1
        if was_full:
            self._route()

    def _pool(self, arrival: Arrival, needs: Needs) -> None:
        case = Case(arrival.number, arrival.sample.probabilities, self.week.moment(arrival.at))
        insort(self._lanes.setdefault(needs, []), case, key=lambda each: each.id)
        self._waiting[case.id] = arrival
        self._route()

    def _route(self) -> None:
        lanes = (Lane(needs, line[0].queued_at, iter(line)) for needs, line in self._lanes.items())
        choices = list(dispatch(lanes, self.muftis, self._options, self.week.moment(self.now)))
        for case, needs, mufti, *_ in choices:
            del self._lanes[needs][0]
            if not self._lanes[needs]:
                del self._lanes[needs]
            self._queues[mufti.id][case.id] = self._waiting.pop(case.id), needs
            lapses_at = self.week.after(self.now, self._options.inaction_hours * HOUR)
            self.schedule(lapses_at, partial(self._take_back, mufti, case.id))
            self.prompt(mufti)
        if self._lanes and not self._is_sweep_due:
            self._is_sweep_due = True
            self.schedule(self.now + SWEEP_SECONDS, self._sweep)

    def _sweep(self) -> None:
        self._is_sweep_due = False
        self._route()

    def _take_back(self, holder: Candidate, number: int) -> None:
        """As the desk's upkeep does with a question that has lain untouched too long."""
        queue = self._queues[holder.id]
        if number not in queue:
            return
        arrival, needs = queue[number]
        passed_on_by = tuple(sorted((*needs.passed_on_by, holder.id)))
        needs = arrival.sample.needs._replace(passed_on_by=passed_on_by)
        if any(mufti.could_take(needs) for mufti in self.muftis):
            del queue[number]
            self._unload(holder)
            self._pool(arrival, needs)
