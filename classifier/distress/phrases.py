"""Matches the phrases of phrases.toml, whose head explains their notation."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from classifier.distress.vocabulary import KINDS, Distress, book, readings, spelt_out

# A slot is a numbered set of words, any of which can fill one place in a phrase.
Slots = frozenset[int]
_NO_SLOTS = Slots()


class _Step(NamedTuple):
    slot: int
    gap: int
    role: Literal["word", "not_after", "not_before"]


class _Phrase(NamedTuple):
    kind: Distress
    needs: Slots
    unless: Slots
    steps: tuple[_Step, ...]

    def occurs(self, places: dict[int, int]) -> bool:
        """Match at every place at once: bit n of a number stands for the text's nth word."""
        reached = -1
        for slot, gap, role in self.steps:
            here = places.get(slot, 0)
            if role == "word":
                for _ in range(gap):
                    reached |= reached << 1
                reached = (reached & here) << 1
            else:
                for distance in range(gap + 1):
                    reached &= ~(here << distance + 1 if role == "not_after" else here >> distance)
        return reached != 0


class _Phrasebook:
    def __init__(self) -> None:
        self._slots: dict[str, int] = {}
        self.slots_of: dict[str, Slots] = defaultdict(frozenset)
        signs = book("phrases")["signs"]
        self.phrases = [self._phrase(kind, line) for kind in KINDS for line in signs[kind]]

    def _phrase(self, kind: Distress, line: str) -> _Phrase:
        steps: list[_Step] = []
        anywhere: dict[str, set[int]] = {"+": set(), "-": set()}
        gap = 0
        for part in line.split():
            if part.startswith("~"):
                gap = int(part[1:])
                continue
            slot = self._slot(part.lstrip("!+-"))
            if part[0] in anywhere:
                anywhere[part[0]].add(slot)
            elif part.startswith("!"):
                steps.append(_Step(slot, gap, "not_before" if steps else "not_after"))
            elif steps and steps[-1].role == "not_after":
                # A gap written after a leading exclusion is the reach of that exclusion.
                steps = [steps[-1]._replace(gap=gap), _Step(slot, 0, "word")]
            else:
                steps.append(_Step(slot, gap, "word"))
            gap = 0
        needs = anywhere["+"].union(step.slot for step in steps if step.role == "word")
        return _Phrase(kind, frozenset(needs), frozenset(anywhere["-"]), tuple(steps))

    def _slot(self, choices: str) -> int:
        if choices not in self._slots:
            slot = self._slots[choices] = len(self._slots)
            for word in spelt_out(choices):
                self.slots_of[word] |= {slot}
        return self._slots[choices]


_phrasebook = cache(_Phrasebook)


def slots_filled_by(word: str) -> Slots:
    slots_of = _phrasebook().slots_of
    return _NO_SLOTS.union(*[slots_of[text] for text in readings(word) if text in slots_of])


def _places(text: Sequence[Slots], wanted: Slots) -> dict[int, int]:
    """Where each wanted slot is filled, as the bits of a number."""
    digits: dict[int, bytearray] = defaultdict(lambda: bytearray(b"0" * len(text)))
    for place, slots in enumerate(reversed(text)):
        if slots:
            for slot in slots & wanted:
                digits[slot][place] = ord("1")
    return {slot: int(bits, 2) for slot, bits in digits.items()}


def danger_in_phrases(read: Sequence[Slots]) -> Distress | None:
    filled = _NO_SLOTS.union(*read)
    possible = [
        phrase
        for phrase in _phrasebook().phrases
        if phrase.needs <= filled and phrase.unless.isdisjoint(filled)
    ]
    if not possible:
        return None
    places = _places(read, frozenset(step.slot for phrase in possible for step in phrase.steps))
    return next((phrase.kind for phrase in possible if phrase.occurs(places)), None)
