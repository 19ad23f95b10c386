"""Lines a run of words up with the places in the mushaf that it could come from."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from classifier.text import normalise
from evidence import quran
from evidence.quotations.spelling import skeleton, spellings
from evidence.quran import Verse

# How many words of the text, and of the mushaf, may be written as one: يا أيها and ياأيها.
_JOINS = ((1, 1), (2, 1), (1, 2), (3, 1))
# The slips that an alignment steps over: words of the text, words of the mushaf, and the cost in
# the units of `Mushaf.rarity`. A long omission must be borne out by more of what follows.
_SLIPS = (
    (0, 1, 3.0),
    (1, 1, 3.0),
    (1, 0, 4.0),
    *((typed, true, 8.0) for typed, true in ((0, 2), (2, 2), (1, 2), (2, 1), (2, 0))),
    (3, 3, 14.0),
    *((0, true, 14.0) for true in range(3, 16)),
)
# A pair of words that the Quran has more often than this needs a third to be worth following.
_COMMON_PAIR = 12
_MOST_PLACES = 4
# No two places share so many words, so the rest of such a match need not be looked up.
_BEYOND_DOUBT = 60


class Step(NamedTuple):
    """The words `typed` of the text spell the words `true` of the mushaf."""

    typed: range
    true: range


@dataclass(frozen=True, slots=True)
class Alignment:
    steps: list[Step]
    # The rarity of the matched words, less the cost of the slips between them.
    weight: float

    @property
    def typed(self) -> range:
        return range(self.steps[0].typed.start, self.steps[-1].typed.stop)

    @property
    def true(self) -> range:
        return range(self.steps[0].true.start, self.steps[-1].true.stop)

    @property
    def slips(self) -> list[Step]:
        between = (
            Step(range(a.typed.stop, b.typed.start), range(a.true.stop, b.true.start))
            for a, b in pairwise(self.steps)
        )
        return [gap for gap in between if gap.typed or gap.true]


class Mushaf:
    """The Quran as one row of words."""

    def __init__(self) -> None:
        verses = quran.verses()
        self.verse_at: list[Verse] = [verse for verse in verses for _ in verse.plain_words]
        self.first_word = list(accumulate((len(verse.plain_words) for verse in verses), initial=0))
        self.uthmani = [word for verse in verses for word in verse.uthmani_words]
        self.plain = [word for verse in verses for word in verse.plain_words]
        counts = Counter(self.plain)
        self.rarity = [math.log(len(self.plain) / counts[word]) for word in self.plain]
        bare = {word: skeleton(normalise(word)) for word in counts}
        self._skeletons = [bare[word] for word in self.plain]
        self._pairs: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for place, pair in enumerate(pairwise(self._skeletons)):
            self._pairs[pair].append(place)

    def alignments(self, typed: Sequence[str], *, thorough: bool) -> Iterator[Alignment]:
        """Every alignment that holds two neighbouring words; `thorough` tries common pairs too."""
        bare = [skeleton(word) for word in typed]
        followed: set[tuple[int, int]] = set()
        settled = 0
        for at, pair in enumerate(pairwise(bare)):
            if at < settled:
                continue
            places = self._pairs.get(pair, [])
            if len(places) > _COMMON_PAIR and not thorough:
                third = bare[at + 2 : at + 3]
                places = [p for p in places if self._skeletons[p + 2 : p + 3] == third]
            for place in self._likeliest(places, {*bare[max(at - 4, 0) : at + 6]}):
                if (at, place) in followed or not self._step(typed, at + 1, place + 1, 1):
                    continue
                ahead, weight = self._extend(typed, at + 1, place + 1, 1)
                behind, more = self._extend(typed, at + 1, place + 1, -1)
                steps = behind[::-1] + ahead
                followed.update((step.typed.start, step.true.start) for step in steps)
                if len(steps) > _BEYOND_DOUBT:
                    settled = max(settled, steps[-1].typed.start)
                if steps:
                    yield Alignment(steps, weight + more)

    def _likeliest(self, places: list[int], around: set[str]) -> list[int]:
        def shared(place: int) -> int:
            return len(around.intersection(self._skeletons[max(place - 5, 0) : place + 7]))

        return heapq.nlargest(_MOST_PLACES, places, key=shared)

    def spells(self, letters: str, place: int) -> bool:
        return bool(spellings(self.uthmani[place], self.plain[place]).fullmatch(letters))

    def _extend(
        self, typed: Sequence[str], at: int, place: int, way: int
    ) -> tuple[list[Step], float]:
        """Follow the match from between two words, forwards or back, as far as it pays."""
        steps: list[Step] = []
        weight = best = 0.0
        kept = 0
        run, gain = self._run(typed, at, place, way)
        while True:
            steps += run
            weight += gain
            if run:
                at, place = _edge(run[-1], way)
            # One word after a slip may be the writer's own, unless nothing follows it.
            is_sure = len(run) > 1 or len(steps) == 1 or at in (0, len(typed))
            if weight > best and is_sure:
                best, kept = weight, len(steps)
            resumed = (
                (self._run(typed, at + way * skipped, place + way * dropped, way), cost)
                for skipped, dropped, cost in _SLIPS
            )
            ways_on = [(run, gain - cost) for (run, gain), cost in resumed if run]
            if not ways_on or weight < best - 8:
                return steps[:kept], best
            run, gain = max(ways_on, key=lambda way_on: way_on[1])

    def _run(self, typed: Sequence[str], at: int, place: int, way: int) -> tuple[list[Step], float]:
        steps = []
        while step := self._step(typed, at, place, way):
            steps.append(step)
            at, place = _edge(step, way)
        return steps, sum(self.rarity[place] for step in steps for place in step.true)

    def _step(self, typed: Sequence[str], at: int, place: int, way: int) -> Step | None:
        for words, true_words in _JOINS:
            first, true_first = (at, place) if way > 0 else (at - words, place - true_words)
            if not (0 <= first <= len(typed) - words):
                continue
            if not (0 <= true_first <= len(self.plain) - true_words):
                continue
            letters = "".join(typed[first : first + words])
            if self._spell_together(letters, true_first, true_words):
                return Step(range(first, first + words), range(true_first, true_first + true_words))
        return None

    def _spell_together(self, letters: str, place: int, count: int) -> bool:
        # Comparing skeletons first spares compiling a pattern for nearly every word.
        if not set(self._skeletons[place]) <= set(skeleton(letters)):
            return False
        if count == 1:
            return self.spells(letters, place)
        return any(
            self.spells(letters[:cut], place) and self.spells(letters[cut:], place + 1)
            for cut in range(1, len(letters))
        )


def _edge(step: Step, way: int) -> tuple[int, int]:
    return (step.typed.stop, step.true.stop) if way > 0 else (step.typed.start, step.true.start)


@cache
def mushaf() -> Mushaf:
    return Mushaf()
