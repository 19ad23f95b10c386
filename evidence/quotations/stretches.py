"""Cuts a text where a quotation could begin or end, and notes what marks each piece as one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from classifier.text import words

# Arabic letters and their marks, in the ordinary and the presentation forms, with the invisible
# characters that editors leave inside words.
_WORD = (
    "[\u0610-\u061a\u061c\u0621-\u065f\u066e-\u06d3\u06d5-\u06dc\u06df-\u06e8\u06ea-\u06ef"
    "\u0870-\u08ff\ufb50-\ufbff\ufdf2\ufe70-\ufeff\u00ad\u034f\u200b-\u200f\u2060]+"
)
_PIECE = re.compile(
    rf"(?P<word>{_WORD})"
    r"|(?P<verse_number>[(\[{﴿﴾] ?\d{1,3} ?[)\]}﴾﴿])"
    r"|(?P<sacred>[﴿﴾{}])"
    r"|(?P<bracket>[«»“”\"()\[\]])"
    r"|(?P<stop>[.…؟?!:\n]|[A-Za-z]+)"
)
_OPENING = "﴿{«“(["
_SAYING = re.compile("[وفلكب]{0,2}(?:قال|قوله?|يقول)")
_GLORIFYING = ("تعالي", "وتعالي", "سبحانه", "وجل", "وعلا", "جلاله")
# Brackets that are never closed must not make all that follows a quotation.
_LONGEST_BRACKETED = 3000


class Marking(IntEnum):
    NONE = 0
    # In quotation marks or brackets, which hadith and scholars' words also get.
    QUOTED = 1
    # After "Allah says", with nothing to show where the quotation ends.
    ANNOUNCED = 2
    # In the Quran's own brackets, or both announced and quoted.
    SACRED = 3


@dataclass(frozen=True, slots=True)
class Word:
    letters: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Stretch:
    words: list[Word]
    marking: Marking

    @property
    def is_enclosed(self) -> bool:
        return self.marking in (Marking.QUOTED, Marking.SACRED)


def stretches(text: str) -> Iterator[Stretch]:
    found: list[Word] = []
    enclosure, closes_by, announced = Marking.NONE, 0, False
    for piece in _PIECE.finditer(text):
        kind, sign = piece.lastgroup, piece[0]
        if kind == "word" and (letters := _letters(sign)):
            found.append(Word(letters, *piece.span()))
            if enclosure or not _announces(found):
                continue
            kind = "announcement"
        elif kind in ("word", "verse_number") or (enclosure and sign == "\n"):
            continue
        if found:
            yield Stretch(found, _marking(enclosure, announced))
            found, announced = [], kind == "announcement"
        if kind in ("sacred", "bracket"):
            # The ornate brackets are often typed the other way round, and " has only one form.
            opens = not enclosure if sign in '﴿﴾"' else sign in _OPENING
            closes_by = piece.end() + _LONGEST_BRACKETED
            bracketed = Marking.SACRED if kind == "sacred" or announced else Marking.QUOTED
            enclosure = max(enclosure, bracketed) if opens else Marking.NONE
        elif piece.end() > closes_by:
            enclosure = Marking.NONE
    if found:
        yield Stretch(found, _marking(Marking.NONE, announced))


def _marking(enclosure: Marking, announced: bool) -> Marking:
    return enclosure or (Marking.ANNOUNCED if announced else Marking.NONE)


def _announces(found: list[Word]) -> bool:
    return found[-1].letters in _GLORIFYING and any(
        _SAYING.fullmatch(word.letters) for word in found[-4:-1]
    )


@lru_cache(maxsize=50_000)
def _letters(typed: str) -> str:
    return "".join(words(typed))
