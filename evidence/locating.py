"""Finds where in the Quran a text stands, word by word, in either spelling."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, compress
from typing import NamedTuple

from classifier.text import normalise, words
from evidence import quran
from evidence.library.shelf import Library
from evidence.postings import best
from evidence.quran import Verse

# The two spellings differ almost only in these letters.
_UNSTABLE = str.maketrans("", "", "اويء")
_PAUSES = set("\u06d6\u06d7\u06d8\u06da\u06db")
_TRIES = 3
# Twice the longest verse; aligning takes time that grows with the square of the length.
_ENOUGH_WORDS = 260


class Place(NamedTuple):
    verse: Verse
    word: str
    """Normalised, in modern spelling."""
    spelt: str
    position: int
    pause_after: bool
    ends_verse: bool


def outline(word: str) -> str:
    return word.translate(_UNSTABLE)


@lru_cache(maxsize=8192)
def places_in(index: int) -> tuple[Place, ...]:
    verse = quran.verses()[index]
    pauses: list[bool] = []
    for printed in verse.text.split():
        pauses += [False] * bool(words(printed))
        if pauses and _PAUSES & set(printed):
            pauses[-1] = True
    # People type some of the mushaf's words as two, so a pause is placed by counting letters.
    ends = accumulate(len(word.replace(" ", "")) for word in verse.plain_words)
    paused = set(compress(ends, pauses))
    typed = verse.plain.split()
    return tuple(
        Place(verse, normalise(spelt), spelt, position, end in paused, position == len(typed) - 1)
        for position, (spelt, end) in enumerate(
            zip(typed, accumulate(map(len, typed)), strict=True)
        )
    )


def locate(library: Library, text: Sequence[str]) -> list[Place | None]:
    """The place of each normalised word; all None unless most of them run as the Quran does."""
    cosines = library.cosines("verse").against(library.vocabulary.count_words([text]))[0]
    tries = [_align(text, _around(index, len(text))) for index in best(cosines, _TRIES)]
    found = min(tries, key=lambda places: places.count(None))
    return found if found.count(None) <= 0.4 * len(text) else [None] * len(text)


def verses_in(library: Library, text: str) -> list[Verse]:
    found = {p.verse.index: p.verse for p in locate(library, words(text)[:_ENOUGH_WORDS]) if p}
    return list(found.values())


def _around(index: int, reach: int) -> list[Place]:
    """A verse's words, and at least `reach` more on each side."""
    sides: list[list[Place]] = [[], []]
    for side, step in zip(sides, (-1, 1), strict=True):
        at = index + step
        while len(side) < reach and 0 <= at < len(quran.verses()):
            side += places_in(at)[::step]
            at += step
    return [*sides[0][::-1], *places_in(index), *sides[1]]


def _align(text: Sequence[str], window: Sequence[Place]) -> list[Place | None]:
    outlines = [outline(place.word) for place in window]
    matcher = SequenceMatcher(None, list(map(outline, text)), outlines, autojunk=False)
    places: list[Place | None] = [None] * len(text)
    for start, window_start, size in matcher.get_matching_blocks():
        # One common word in the same order is chance.
        if size > 1 or len(text) == 1:
            places[start : start + size] = window[window_start : window_start + size]
    return places
