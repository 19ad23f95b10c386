"""Tells Arabic and English from other languages, including those that share their scripts."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import Literal

Language = Literal["ar", "en", "other"]


class Clue(IntEnum):
    """What one word says about the language around it."""

    ARABIC_SCRIPT = 1
    ARABIC = 2
    PERSIAN_OR_URDU = 3
    LATIN_SCRIPT = 4
    ENGLISH = 5
    OTHER_LATIN = 6
    OTHER_SCRIPT = 7


_CLUES = tuple(Clue)


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ARABIC = _word_set(
    "هل في فی فى على علی عن إلى الى أن ان إذا اذا هذا هذه ذلك التي الذي كان لا لم مع يجوز یجوز "
    "أنا انا أو هو هي ماذا كيف وهل وما فهل فما عند بعد لي عندي مش اللي"
)
_PERSIAN_OR_URDU = _word_set(
    "است از که را در این آیا چیست برای می شود دارد کردن کند باشد هست اگر چه یک خود کنم بود شده "
    "اين براي چيست آيا ميشود میشود کا کی کو کیا میں اور سے پر نے تو کر"
)
_ENGLISH = _word_set(
    "the is are was were of to and it for that this with what how can does my i if on or not be "
    "have has he she we you his her should when who why which from about permissible ruling "
    "allowed while after before during without at"
)
# The commonest words of the other languages that fatwa sites hear in Latin letters: French,
# Spanish, Portuguese, Italian, German, Dutch, Turkish, Malay, Bosnian, Swahili, Somali, Hausa,
# and romanised Urdu and Arabic.
_OTHER_LATIN = _word_set(
    "le la les des du une est que qui je pour dans pas avec sur mon ce et il elle peut quel quelle "
    "de en los las es por para con una del se puedo como não uma posso che di sono "
    "der das und ist ich nicht ein eine darf mit wenn zu im het een ik niet mijn voor "
    "bir ve bu mi mı mu mü için ile nedir caiz midir olur "
    "yang dan apa apakah saya tidak untuk dengan hukum hukumnya boleh bolehkah bagaimana dalam "
    "li da za kako na ya wa kwa ni katika iyo waa maxay yahay shin ne "
    "kya hai hain ka ki ke ko mein aur nahi sakte hal fi yajouz yajuz ana 3ala"
)
_LETTERS = re.compile(r"[^\W\d_]+")
# Letters that no Arabic dialect borrows, as Iraqi and Maghrebi spelling do پ, چ, گ and ڤ.
_NOT_ARABIC_LETTER = re.compile("[ٹڈڑںےۓہۂژټځڅډړږښګڼۍېێۆڕڵەۇۈڭٺٻڀڄڃڇڏڌڍڙڳڻ]")
_PERSIAN_KEYBOARD = re.compile("[یکپچگ]")
_ARABIC_ONLY_FORM = re.compile("^[وبف]?ال..|[ةإ]")
_UNSAID = re.compile("[\u0640\u064b-\u065f\u0670]")


def detect_language(text: str) -> Language:
    """Text with no letters is "other"."""
    plain = _UNSAID.sub("", unicodedata.normalize("NFKC", text)).lower().replace("_x000d_", " ")
    if "://" in plain or "@" in plain:
        plain = " ".join(part for part in plain.split() if "://" not in part and "@" not in part)
    clues = list(map(_clue, _LETTERS.findall(plain)))
    arabic_script, arabic, persian, latin_script, english, other_latin, other_script = map(
        clues.count, _CLUES
    )
    in_arabic_script = arabic_script + arabic + persian
    in_latin_script = latin_script + english + other_latin
    if other_script >= max(in_arabic_script, in_latin_script):
        return "other"
    # People who write English quote long Arabic passages; the reverse is rare.
    if in_arabic_script >= in_latin_script + 2 * english:
        return "other" if 2 * persian > arabic else "ar"
    return "other" if other_latin > english else "en"


@lru_cache(maxsize=50_000)
def _clue(word: str) -> Clue:
    if "\u0600" <= word[0] <= "\u08ff":
        if word in _ARABIC:
            return Clue.ARABIC
        if word in _PERSIAN_OR_URDU or _NOT_ARABIC_LETTER.search(word):
            return Clue.PERSIAN_OR_URDU
        if _ARABIC_ONLY_FORM.search(word) and not _PERSIAN_KEYBOARD.search(word):
            return Clue.ARABIC
        return Clue.ARABIC_SCRIPT
    if word[0] <= "\u02ff" or "\u1e00" <= word[0] <= "\u1eff":
        if word in _ENGLISH:
            return Clue.ENGLISH
        return Clue.OTHER_LATIN if word in _OTHER_LATIN else Clue.LATIN_SCRIPT
    return Clue.OTHER_SCRIPT
