"""Tells another spelling of a Quranic word from another word."""

import re
import unicodedata
from functools import lru_cache

from classifier.text import normalise

_HAMZAS = "ءأإؤئ\u0654\u0655"
# Small letters of the mushaf, which modern spelling sometimes writes in full.
_SMALL_LETTERS = {"\u0670": "ا?", "\u06e5": "و?", "\u06e6": "ي?", "\u06e7": "ي?"}
# Modern spellings that no rule below reaches, normalised and without spaces.
_ALSO_SPELT = {
    "ألا": "انلا",
    "ألن": "انلن",
    "وألو": "وانلو",
    "أمن": "اممن",
    "فإلم": "فانلم",
    "اليل": "الليل",
    "لتخذت": "لاتخذت",
    "يبنؤم": "ياا?بنام",
    "مائة": "ميه",
    "قواريرا": "قوارير",
    "فادارأتم": "فادرتم",
    "ياصاحبي": "يصيحبي",
    "ويبسط": "ويبصط",
    "بسطة": "بصطه",
}
_UNSTABLE = str.maketrans("تص", "هس", "اويء ")
_DOUBLED = re.compile(r"(.)\1")


@lru_cache(maxsize=50_000)
def skeleton(word: str) -> str:
    """The letters of a normalised word that every spelling of it shares."""
    return _DOUBLED.sub(r"\1", word.translate(_UNSTABLE))


@lru_cache(maxsize=20_000)
def spellings(uthmani: str, plain: str) -> re.Pattern[str]:
    """Matches a word's normalised spellings, without their spaces."""
    ways = (normalise(uthmani), _pattern(uthmani), _pattern(plain), _ALSO_SPELT.get(plain))
    return re.compile(f"(?:{'|'.join(dict.fromkeys(filter(None, ways)))})")


def _pattern(word: str) -> str:
    letters = unicodedata.normalize("NFC", word)
    parts: list[str] = []
    for letter in letters:
        if letter in _HAMZAS and parts:
            # Scribes disagree on the seat of every hamza but a word's first.
            parts.append("[ءاوي]")
        elif letter == "آ":
            parts.append("ء?ا")
        elif letter == "\u0653" and parts[-1] == "[ءاوي]":
            parts[-1] = "ء?ا"
        elif part := _SMALL_LETTERS.get(letter) or normalise(letter):
            parts.append(part)
    if letters.endswith("ى"):
        parts[-1] = "[اي]"
    # The alif after a final waw is silent, and the mushaf writes the two yas of يحيي as one.
    return re.sub("حي$", "حيي?", re.sub("وا?$", "وا?", "".join(parts)))
