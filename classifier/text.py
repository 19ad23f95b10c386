"""Normalises Arabic and English for matching. The result is never stored or shown as the text."""

import re
import unicodedata
from functools import lru_cache

_SAME_LETTER = {
    "ا": "ٱٲٳ",
    "ي": "ىیےې",
    "ك": "کڪ",
    "ه": "ةہۃھە",
    "'": "’‘ʼʻʿʾ`",
}
_FOLDED = {variant: letter for letter, variants in _SAME_LETTER.items() for variant in variants}
# Tatweel, and the small waw and ya of Quranic spelling, which Unicode counts as letters.
_SILENT = "\u0640\u06e5\u06e6"
# How spreadsheets spell a carriage return.
_ESCAPED_RETURN = re.compile("_x000d_", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")


class _Folding(dict[int, str]):
    """A `str.translate` table that works out each character the first time it is met."""

    def __missing__(self, code: int) -> str:
        folded = "".join(map(_fold_part, unicodedata.normalize("NFKD", chr(code))))
        # Only the basic plane is remembered, which bounds the table.
        if code <= 0xFFFF:
            self[code] = folded
        return folded


def _fold_part(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Mn", "Me", "Cf") or character in _SILENT:
        return ""
    if category in ("Cc", "Cs"):
        return " "
    if category == "Nd":
        return str(unicodedata.digit(character))
    return _FOLDED.get(character) or character.casefold()


_FOLDING = _Folding()


def normalise(text: str) -> str:
    """Fold away case, diacritics, tatweel, letter variants, digit sets, bidi marks and spacing."""
    return " ".join(_ESCAPED_RETURN.sub(" ", text).translate(_FOLDING).split())


def words(text: str) -> list[str]:
    """The normalised words of a text, without punctuation."""
    return split_words(normalise(text))


def split_words(normalised: str) -> list[str]:
    # An apostrophe joins: Qur'an is one word, and the same as Quran.
    return _WORD.findall(normalised.replace("'", ""))


def search_terms(text: str) -> list[str]:
    """The normalised words with attached particles stripped, so that والزكاة matches زكاه."""
    return [strip_particles(word) for word in words(text)]


_NAME_OF_GOD = re.compile("[وف]?(?:[بت]?الله|لله)")
_ARTICLE = re.compile("[وف]?(?:[بك]?ال|لل)(?:ال(?=...))?(?=..)")
# Words whose first letters only look like "and", "and the" or "with the".
_OWN_FIRST_LETTERS = re.compile(
    "والد|بالغ|وض[ووءعا]|وقف|وقوف|وقت|وقاي|وقوع|وقع|وصي|وصاي|وصل|وصول|وصف|وتر|ورث|وارث|وراث|ورق|"
    "ورد|ورع|ولد|ولاد|ولي|ولاي|ولاء|وكيل|وكال|ودي|وداع|ودايع|واجب|وجب|وجوب|وجه|وجد|وجود|وسوس|"
    "وسواس|وساو|وسيل|وسايل|وسيط|وساط|وسط|وفا[هتء]|وطء|وطي|وطن|وظيف|وظايف|وعد|وعيد|وعظ|وشم|وزن|"
    "وزير|وزار|وحي$|واحد|وحد|وثن|وثيق|وباء|وهب|واقع|واقف|واسط|وراء"
)


@lru_cache(maxsize=100_000)
def strip_particles(word: str) -> str:
    """A normalised word without the article and the conjunction or preposition joined to it."""
    if _NAME_OF_GOD.fullmatch(word):
        return "الله"
    if _OWN_FIRST_LETTERS.match(word):
        return word
    if article := _ARTICLE.match(word):
        return word[article.end() :]
    if word.startswith("و") and len(word) > 3:
        return word[1:]
    return word
