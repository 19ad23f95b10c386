"""Finds signs that the asker, or someone they speak of, is in danger."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product
from typing import Literal, NamedTuple

from classifier.text import words

Distress = Literal["self_harm", "abuse", "violence"]

# When a question shows several, the first of these is reported.
_KINDS: tuple[Distress, ...] = ("self_harm", "violence", "abuse")
# Letters that dialects and hurried typing exchange, and the hamza that they drop.
_SOUNDALIKES = str.maketrans("ظذث", "ضدت", "ء")
_REPEATED_LETTER = re.compile(r"(.)\1+")
_CHOICE = re.compile(r"\(([^()]*)\)")
_LONGEST_REMEMBERED = 40

# A slot is a numbered set of words, any of which can fill one place in a phrase.
_Slots = frozenset[int]


class _Step(NamedTuple):
    slot: int
    gap: int
    role: Literal["word", "not_after", "not_before"]


class _Phrase(NamedTuple):
    kind: Distress
    needs: _Slots
    unless: _Slots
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
    """The phrases of distress.toml, whose head explains their notation."""

    def __init__(self, source: str) -> None:
        book = tomllib.loads(source)
        self._affixes: dict[str, str] = book["affixes"]
        self._lists: dict[str, str] = book["words"]
        self._slots: dict[str, int] = {}
        self._spelt: dict[str, set[str]] = {}
        self._slots_of: dict[str, _Slots] = defaultdict(frozenset)
        self.phrases = [self._phrase(kind, line) for kind in _KINDS for line in book["signs"][kind]]

    def slots_filled_by(self, word: str) -> _Slots:
        slots = self._slots_of.get(word, frozenset())
        if word.startswith(("و", "ف")):
            return slots | self._slots_of.get(word[1:], frozenset())
        return slots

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
            for word in self._words(choices):
                self._slots_of[word] |= {slot}
        return self._slots[choices]

    def _words(self, choices: str) -> set[str]:
        if choices not in self._spelt:
            self._spelt[choices] = set(self._spell_out(choices))
        return self._spelt[choices]

    def _spell_out(self, choices: str) -> Iterator[str]:
        for choice in choices.format_map(self._affixes).replace("|", " ").split():
            if choice.startswith("$"):
                yield from self._words(self._lists[choice[1:]])
            else:
                parts = (part.split(",") for part in _CHOICE.split(choice))
                yield from _loose_words(" ".join(map("".join, product(*parts))))


def _loose_words(text: str) -> list[str]:
    return _REPEATED_LETTER.sub(r"\1", " ".join(words(text)).translate(_SOUNDALIKES)).split()


@cache
def _phrasebook() -> _Phrasebook:
    return _Phrasebook(files("classifier").joinpath("distress.toml").read_text(encoding="utf-8"))


def _read(token: str) -> tuple[_Slots, ...]:
    """The slots that each word fills, in a run of text without spaces."""
    return tuple(map(_phrasebook().slots_filled_by, _loose_words(token)))


# Normalising costs far more than matching, and askers keep using the same words.
_read_again = lru_cache(maxsize=30_000)(_read)


def _places(text: Sequence[_Slots], wanted: _Slots) -> dict[int, int]:
    """Where each wanted slot is filled, as the bits of a number."""
    digits: dict[int, bytearray] = defaultdict(lambda: bytearray(b"0" * len(text)))
    for place, slots in enumerate(reversed(text)):
        if slots:
            for slot in slots & wanted:
                digits[slot][place] = ord("1")
    return {slot: int(bits, 2) for slot, bits in digits.items()}


def signs_of_distress(text: str) -> Distress | None:
    """The danger that a question's words point to, or None."""
    read = [
        slots
        for token in text.split()
        for slots in (_read_again if len(token) <= _LONGEST_REMEMBERED else _read)(token)
    ]
    filled = frozenset[int]().union(*read)
    possible = [
        phrase
        for phrase in _phrasebook().phrases
        if phrase.needs <= filled and phrase.unless.isdisjoint(filled)
    ]
    if not possible:
        return None
    places = _places(read, frozenset(step.slot for phrase in possible for step in phrase.steps))
    return next((phrase.kind for phrase in possible if phrase.occurs(places)), None)
