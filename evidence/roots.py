"""Guesses the root of a normalised Arabic word, which joins صيام to تصوموا and حج to الحجاج."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

_PREFIXES = {
    conjunction + particle
    for conjunction in ("", "و", "ف")
    for particle in ("", "ال", "بال", "كال", "لل", "ب", "ل", "ك", "س")
}
_INFLECTIONS = "ون ين ان ات وا و ت تم تمو تن نا ه ي ا ن يه تين تان"
_PRONOUNS = "ه ها هم هما هن ك كم كما كن نا ي ني"
_SUFFIXES = {
    inflection + pronoun
    for inflection in ("", *_INFLECTIONS.split())
    for pronoun in ("", *_PRONOUNS.split())
}
# A dot is a letter of the root, and an underscore a letter that opens a derived form.
_PATTERNS = """
    ... .ا.. ..[اوي]. _... _.ا.. _..[اوي]. _.ت.. _ت... _ت.ا.. _ن... _ست... است..ا. ا.ت.ا. ان..ا.
    .وا.. ..اي. م.ا.ي. ...اء ا...اء  .. _.. _ست.. _ت.. _.ت.
"""
_SHAPES: defaultdict[int, list[re.Pattern[str]]] = defaultdict(list)
for _pattern in _PATTERNS.split():
    _SHAPES[len(_pattern.replace("[اوي]", "ا"))].append(
        re.compile(_pattern.replace(".", "(.)").replace("_", "[امتين]"))
    )
# Weak letters turn into one another within a root's family, so they count as one.
_WEAK = "و"
_TO_WEAK = str.maketrans("ايء", _WEAK * 3)
_UNSEEN = 0.05
_TRUST = 0.6


def root_of(word: str, known: Mapping[str, float]) -> str:
    """The likeliest reading, given how many words each `known` root explains."""
    readings = _readings(word)
    return max(readings, key=lambda root: readings[root] * known.get(root, _UNSEEN) ** _TRUST)


def learn_roots(words: Iterable[str]) -> dict[str, float]:
    """How many of the words each root explains. A true root recurs; a misreading seldom does."""
    every_reading = [_readings(word) for word in sorted(set(words))]
    known: dict[str, float] = {}
    for _ in range(3):
        counts: defaultdict[str, float] = defaultdict(lambda: _UNSEEN)
        for readings in every_reading:
            odds = {root: fit * known.get(root, 1) ** _TRUST for root, fit in readings.items()}
            total = sum(odds.values())
            for root, share in odds.items():
                counts[root] += share / total
        known = counts
    return {root: round(count, 2) for root, count in known.items() if count > 2 * _UNSEEN}


def _readings(word: str) -> dict[str, float]:
    readings: dict[str, float] = {}
    for stem, cost in _stems(word):
        for shape in _SHAPES.get(len(stem), ()):
            if not (match := shape.fullmatch(stem)):
                continue
            letters = "".join(match.groups()).translate(_TO_WEAK)
            if len(letters) == 3:
                roots, extra = [letters], 0.5 * (len(stem) > 3) + letters.count(_WEAK)
            else:
                # The third letter was doubled, or was weak and fell away.
                first, last = letters[0], letters[1]
                roots = [letters + last, first + _WEAK + last, letters + _WEAK, _WEAK + letters]
                extra = 3.5 + (_WEAK in letters)
            for root in roots:
                readings[root] = max(readings.get(root, 0), math.exp(-cost - extra))
    return readings or {word: 1}


def _stems(word: str) -> Iterator[tuple[str, float]]:
    """Each way to strip affixes, and its cost. The article is nearly always what it seems."""
    for start in range(5):
        if (prefix := word[:start]) in _PREFIXES:
            cost = -0.7 if "ال" in prefix else 0.6 * bool(prefix)
            for end in range(len(word), max(start + 1, len(word) - 7), -1):
                if word[end:] in _SUFFIXES:
                    yield word[start:end], cost + 0.5 * (end < len(word))
