"""The Quran in the Hafs reading, in both spellings, from the `quran-text` package."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from quran_text import Mushaf

from classifier.text import normalise
from evidence.errors import UnknownVerse

FONT = Path(str(files("quran_text_data") / "UthmanicHafs-v-3.0.ttf"))

# The package calls these disputed suras Makki; the Cairo edition and Tanzil call them Madani.
_MADANI_BY_TRADITION = frozenset({22, 55, 76})
# The package has no modern spelling for four verses. Most of their words occur elsewhere; these,
# keyed by their normalised Uthmani letters, do not.
_SPELT_NOWHERE = {
    "حججتم": "حاججتم",
    "جدلتم": "جادلتم",
    "سحران": "سحران",
    "بكل": "بكل",
    "ينشوا": "ينشأ",
    "الحليه": "الحلية",
    "مبين": "مبين",
}
# Its modern spelling of this word in 24:33 has lost a letter.
_MISSPELT = {"يكرهن": "يكرههن"}
# Where the package's heading is mistyped.
_SURA_NAMES = {42: "الشورى"}
_VOWELS = re.compile("[\u064b-\u0653\u0670]")
_VOCATIVE = re.compile("(?:و\u064e)?ي\u064e\u0670")
_JOINED_VOCATIVE = re.compile("^(و?يا)(?=..)")
_NAMED = re.compile(r"(?:سوره )?(?P<sura>\D+?)[ :،,]*(?:(?:ال)?ايه )?(?P<verses>\d+(?:-\d+)?)")
_REFERENCE = re.compile(r"(\d{1,3}) ?: ?(\d{1,3})(?: ?[-–] ?(\d{1,3}))?")


@dataclass(frozen=True, slots=True)
class Sura:
    number: int
    name: str
    english_name: str
    madani: bool
    """The traditional attribution: revealed after the Hijra. Otherwise the sura is Makki."""
    length: int


@dataclass(frozen=True, slots=True)
class Verse:
    sura: Sura
    number: int
    index: int
    """Its place in `verses()`."""
    text: str
    """As the mushaf prints it, with the pause marks. This is what is shown and quoted."""
    uthmani_words: tuple[str, ...]
    plain_words: tuple[str, ...]
    """The same words, one for one, unvowelled, for matching: ياأيها is one and أو لم another."""

    @property
    def reference(self) -> str:
        return f"{self.sura.number}:{self.number}"

    @property
    def plain(self) -> str:
        """Unvowelled, in modern spelling, with the vocative يا set apart as people type it."""
        return " ".join(
            _JOINED_VOCATIVE.sub(r"\1 ", plain) if _VOCATIVE.match(word) else plain
            for word, plain in zip(self.uthmani_words, self.plain_words, strict=True)
        )


@cache
def verses() -> tuple[Verse, ...]:
    """All 6,236, in order. The basmala is a verse only in al-Fatiha."""
    mushaf = Mushaf.hafs()
    plain = _plain_words(mushaf)
    found: list[Verse] = []
    for surah in mushaf.surahs:
        sura = Sura(
            number=surah.number,
            name=_SURA_NAMES.get(surah.number) or _VOWELS.sub("", surah.name_ar),
            english_name=surah.name_en,
            madani=surah.revelation == "madani" or surah.number in _MADANI_BY_TRADITION,
            length=surah.ayah_count,
        )
        for ayah in surah.ayahs:
            found.append(
                Verse(
                    sura=sura,
                    number=ayah.number,
                    index=len(found),
                    text=ayah.render(marks={"waqf"}),
                    uthmani_words=tuple(ayah.words),
                    plain_words=tuple(plain[ayah.start : ayah.end]),
                )
            )
    return tuple(found)


def _plain_words(mushaf: Mushaf) -> list[str]:
    given = [spelling for ayah in mushaf.ayahs for spelling in ayah.rasm_imlai]
    pairs = list(zip(mushaf.words, given, strict=True))
    known = {word: spelling for word, spelling in pairs if spelling}
    plain = (
        spelling or known.get(word) or _SPELT_NOWHERE[normalise(word)] for word, spelling in pairs
    )
    return [_MISSPELT.get(spelling, spelling) for spelling in plain]


@cache
def _first_verses() -> dict[int, Verse]:
    return {found.sura.number: found for found in verses() if found.number == 1}


def suras() -> list[Sura]:
    return [first.sura for first in _first_verses().values()]


def passage(reference: str) -> tuple[Verse, ...]:
    """The verses of "2:183-185", or the one of "2:255", in either set of digits."""
    match = _REFERENCE.fullmatch(normalise(reference))
    if not match:
        raise UnknownVerse(f"{reference[:40]!r} is not a reference such as 2:255 or 2:183-185.")
    sura, first, last = int(match[1]), int(match[2]), int(match[3] or match[2])
    opening = _first_verses().get(sura)
    if opening is None:
        raise UnknownVerse(f"There is no sura {sura}: the Quran has 114.")
    if not 1 <= first <= last <= opening.sura.length:
        raise UnknownVerse(
            f"There is no {match[0]}: sura {sura} has verses 1 to {opening.sura.length}."
        )
    return verses()[opening.index + first - 1 : opening.index + last]


def verse(reference: str) -> Verse:
    """The verse of a reference such as "2:255"."""
    found = passage(reference)
    if len(found) > 1:
        raise UnknownVerse(f"{reference!r} names {len(found)} verses where one is needed.")
    return found[0]


def reference_in(text: str) -> str | None:
    """The reference that a text amounts to, such as "2:255" for "سورة البقرة ٢٥٥"."""
    if match := _NAMED.fullmatch(normalise(text[:80])):
        named = (sura for sura in suras() if normalise(sura.name) == match["sura"])
        return next((f"{sura.number}:{match['verses']}" for sura in named), None)
    return normalise(text) if is_reference(text) else None


def is_reference(text: str) -> bool:
    """Whether the text has the form of a reference, be there such a verse or not."""
    return _REFERENCE.fullmatch(normalise(text)) is not None
