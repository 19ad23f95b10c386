"""Decides which alignments are quotations, and reports each verse with its differences."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from classifier.text import words
from evidence.quotations.alignment import Alignment, Step, mushaf
from evidence.quotations.stretches import Marking, Stretch, stretches
from evidence.quran import Verse

# The least weight of a quotation that is exact, and of one that is not. An ordinary word of the
# Quran weighs about 7. The less that marks words as a quotation, the more of them it takes.
_LEAST_WEIGHT = {
    Marking.SACRED: (8, 14),
    Marking.ANNOUNCED: (16, 22),
    Marking.QUOTED: (24, 28),
    Marking.NONE: (36, 44),
}
# Said every day by people who mean to quote nothing.
_EVERYDAY = " | ".join(
    " ".join(words(phrase))
    for phrase in (
        "بسم الله الرحمن الرحيم الحمد لله رب العالمين",
        "وآخر دعوانا أن الحمد لله رب العالمين والحمد لله رب العالمين",
        "إنا لله وإنا إليه راجعون",
        "حسبنا الله ونعم الوكيل",
        "ولا حول ولا قوة إلا بالله",
        "من كان يؤمن بالله واليوم الآخر",
    )
)
# Written inside the brackets, but not as part of the verse.
_ASIDES = frozenset(words("الآية الآيات إلخ الخ"))
_PARTICLES = ("و", "ف", "يا", "ويا")
_LONGEST_WRONG_EDGE = 2
_SHORT_STRETCH = 12


@dataclass(frozen=True, slots=True)
class Difference:
    """`written` is `text[start:end]`; it is empty where words were dropped."""

    start: int
    end: int
    written: str
    expected: str
    """As the mushaf spells it; empty where words were added."""
    verse_words: range
    """The places of the expected words in the verse."""


@dataclass(frozen=True, slots=True)
class Quotation:
    """What `text[start:end]` quotes of one verse."""

    verse: Verse
    start: int
    end: int
    differences: tuple[Difference, ...]

    @property
    def exact(self) -> bool:
        return not self.differences


def check_quotations(text: str) -> list[Quotation]:
    """Every verse that the text quotes, whole or in part, in order."""
    found: list[Quotation] = []
    reached = 0
    for stretch in stretches(text):
        chosen = _choose(stretch, reached)
        for alignment in chosen:
            edges = _wrong_edges(stretch, alignment, chosen)
            found += _by_verse(text, stretch, alignment, edges)
            reached = alignment.true.stop
    return found


def _choose(stretch: Stretch, reached: int) -> list[Alignment]:
    """The best alignments that do not overlap. `reached` is where the last quotation ended."""
    typed = [word.letters for word in stretch.words]
    thorough = stretch.marking is not Marking.NONE and len(typed) <= _SHORT_STRETCH
    candidates = [
        alignment
        for alignment in mushaf().alignments(typed, thorough=thorough)
        if _is_quotation(stretch, alignment)
    ]

    def merit(alignment: Alignment) -> tuple[float, bool, int]:
        # The same words may stand in several verses.
        true = alignment.true
        whole = _opens_verse(true.start) + _opens_verse(true.stop)
        return round(alignment.weight, 3), 0 <= true.start - reached < 50, whole

    chosen: list[Alignment] = []
    taken: set[int] = set()
    for alignment in sorted(candidates, key=merit, reverse=True):
        if taken.isdisjoint(alignment.typed):
            chosen.append(alignment)
            taken.update(alignment.typed)
    return sorted(chosen, key=lambda alignment: alignment.typed.start)


def _is_quotation(stretch: Stretch, alignment: Alignment) -> bool:
    marking, typed = stretch.marking, alignment.typed
    spare = len(stretch.words) - len(typed)
    if marking is Marking.NONE and spare <= 1:
        # A sentence of its own is as good as quoted.
        marking = Marking.QUOTED
    elif (typed.start if marking is Marking.ANNOUNCED else spare) > _LONGEST_WRONG_EDGE:
        marking = Marking.QUOTED if marking is Marking.SACRED else Marking.NONE
    is_exact = not alignment.slips and not (spare and stretch.is_enclosed)
    least = _LEAST_WEIGHT[marking][not is_exact]
    if marking <= Marking.QUOTED:
        # With several slips it is more likely a paraphrase, or a hadith that echoes the verse.
        least += 15 * len(alignment.slips[1:])
    if alignment.weight < least or len(alignment.steps) < 2:
        return False
    said = " ".join(stretch.words[at].letters for at in typed)
    return marking >= Marking.ANNOUNCED or said not in _EVERYDAY


def _wrong_edges(stretch: Stretch, alignment: Alignment, chosen: list[Alignment]) -> list[Step]:
    """Brackets show that a word or two beside the match were meant as part of the verse."""
    if not stretch.is_enclosed:
        return []
    typed, true, said = alignment.typed, alignment.true, stretch.words
    edges = []
    before, after = typed.start, len(said) - typed.stop
    if alignment is chosen[0] and 0 < before <= _LONGEST_WRONG_EDGE:
        expected = [
            at for at in range(true.start - before, true.start) if _together(at, true.start)
        ]
        # A quotation may begin after the particle that is joined to its first word.
        is_trimmed = before == len(expected) == 1 and any(
            mushaf().spells(particle + said[0].letters, expected[0]) for particle in _PARTICLES
        )
        if not is_trimmed:
            edges.append(Step(range(before), range(true.start - len(expected), true.start)))
    # It may also end on the يا that the mushaf joins to the next word.
    is_aside = said[-1].letters in _ASIDES or (after == 1 and said[-1].letters in _PARTICLES)
    if alignment is chosen[-1] and 0 < after <= _LONGEST_WRONG_EDGE and not is_aside:
        count = sum(_together(at, true.stop - 1) for at in range(true.stop, true.stop + after))
        edges.append(Step(range(typed.stop, len(said)), range(true.stop, true.stop + count)))
    return edges


def _by_verse(
    text: str, stretch: Stretch, alignment: Alignment, edges: list[Step]
) -> Iterator[Quotation]:
    slips = [piece for slip in (*alignment.slips, *edges) for piece in _split_at_verses(slip)]
    steps = sorted([*alignment.steps, *slips], key=lambda s: (s.typed.start, s.true.start))

    def verse_of(step: Step) -> Verse:
        # Added words belong with the word before them, unless they open the quotation.
        follows = not step.true and step.true.start > alignment.true.start
        return mushaf().verse_at[step.true.start - follows]

    def span(step: Step) -> tuple[int, int]:
        if step.typed:
            return stretch.words[step.typed.start].start, stretch.words[step.typed[-1]].end
        return (stretch.words[step.typed.start - 1].end,) * 2

    for verse, group in groupby(steps, verse_of):
        own = list(group)
        first = mushaf().first_word[verse.index]
        differences = tuple(
            Difference(
                *span(step),
                written=text[slice(*span(step))],
                expected=" ".join(mushaf().uthmani[step.true.start : step.true.stop]),
                verse_words=range(step.true.start - first, step.true.stop - first),
            )
            for step in own
            if step in slips
        )
        yield Quotation(verse, span(own[0])[0], span(own[-1])[1], differences)


def _split_at_verses(slip: Step) -> Iterator[Step]:
    """What was written goes with the first verse; from the others, words were only dropped."""
    starts = [slip.true.start, *filter(_opens_verse, slip.true[1:])]
    typed = slip.typed
    for start, stop in zip(starts, [*starts[1:], slip.true.stop], strict=True):
        yield Step(typed, range(start, stop))
        typed = range(typed.stop, typed.stop)


def _together(place: int, other: int) -> bool:
    verse_at = mushaf().verse_at
    return 0 <= place < len(verse_at) and verse_at[place] is verse_at[other]


def _opens_verse(place: int) -> bool:
    return not _together(place, place - 1)
