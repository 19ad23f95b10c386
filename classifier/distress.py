"""Finds signs that the asker, or someone they speak of, is in danger."""

import re
import tomllib
from collections.abc import Iterator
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
_LONGEST_WORD = 40


class _Step(NamedTuple):
    """One word of a phrase, and how many other words may stand before it."""

    slot: int
    gap: int
    forbidden: bool


class _Phrase(NamedTuple):
    kind: Distress
    needs: frozenset[int]
    steps: tuple[_Step, ...]


class _Phrasebook:
    """The phrases of distress.toml, whose head explains their notation."""

    def __init__(self, source: str) -> None:
        book = tomllib.loads(source)
        self._lists: dict[str, str] = book["words"]
        self._slots: dict[str, int] = {}
        self.slots_of_word: dict[str, set[int]] = {}
        self.phrases = [self._phrase(kind, line) for kind in _KINDS for line in book["signs"][kind]]

    def _phrase(self, kind: Distress, line: str) -> _Phrase:
        steps = []
        gap = 0
        for part in line.split():
            if part.startswith("~"):
                gap = int(part[1:])
            else:
                steps.append(_Step(self._slot(part.removeprefix("!")), gap, part.startswith("!")))
                gap = 0
        needs = frozenset(step.slot for step in steps if not step.forbidden)
        return _Phrase(kind, needs, tuple(steps))

    def _slot(self, choices: str) -> int:
        if choices not in self._slots:
            slot = self._slots[choices] = len(self._slots)
            for spelling in self._spellings(choices):
                (word,) = _loose_words(spelling)
                for joined in ("",) if word.isascii() else ("", "و", "ف"):
                    self.slots_of_word.setdefault(_loosen(joined + word), set()).add(slot)
        return self._slots[choices]

    def _spellings(self, choices: str) -> Iterator[str]:
        for choice in choices.replace("|", " ").split():
            if choice.startswith("$"):
                yield from self._spellings(self._lists[choice[1:]])
            else:
                yield from map("".join, product(*(p.split(",") for p in _CHOICE.split(choice))))


def _loosen(word: str) -> str:
    return _REPEATED_LETTER.sub(r"\1", word.translate(_SOUNDALIKES))


def _loose_words(text: str) -> list[str]:
    return [_loosen(word) for word in words(text)]


@cache
def _phrasebook() -> _Phrasebook:
    return _Phrasebook(files("classifier").joinpath("distress.toml").read_text(encoding="utf-8"))


def _slots_filled(token: str) -> tuple[frozenset[int], ...]:
    known = _phrasebook().slots_of_word
    return tuple(frozenset(known.get(word, ())) for word in _loose_words(token))


_remembered_slots = lru_cache(maxsize=50_000)(_slots_filled)


def _occurs(phrase: _Phrase, places: dict[int, int]) -> bool:
    """Whether the phrase occurs, given each slot's places in the text as the bits of a number."""
    reached = -1
    for step in phrase.steps:
        here = places.get(step.slot, 0)
        if step.forbidden:
            for distance in range(step.gap + 1):
                reached &= ~(here >> distance)
        else:
            for _ in range(step.gap):
                reached |= reached << 1
            reached = (reached & here) << 1
    return reached != 0


def signs_of_distress(text: str) -> Distress | None:
    """The danger that a question's words point to, or None."""
    read = [
        slots
        for token in text.split()
        for slots in (_remembered_slots if len(token) <= _LONGEST_WORD else _slots_filled)(token)
    ]
    places: dict[int, int] = {}
    for place, slots in enumerate(read):
        for slot in slots:
            places[slot] = places.get(slot, 0) | 1 << place
    filled = set(places)
    for phrase in _phrasebook().phrases:
        if phrase.needs <= filled and _occurs(phrase, places):
            return phrase.kind
    return None
