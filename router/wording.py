"""Checks on the text and the names that people send, shared by every way in."""

import re

from classifier.text import normalise
from router.errors import InvalidInput

MAX_QUESTION_LENGTH = 20_000
MAX_ANSWER_LENGTH = 100_000
MAX_NAME_LENGTH = 200

_SURROGATE = re.compile("[\ud800-\udfff]")
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8}){0,4}")


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {_key(word): name for name, words in table.items() for word in (name, *words.split())}


def _key(word: str) -> str:
    return "".join(filter(str.isalnum, normalise(word[:50]))).removeprefix("ال")


_MADHHABS = {
    "hanafi": "حنفي حنفية أحناف",
    "maliki": "maaliki مالكي مالكية",
    "shafii": "shafi shafei shaafii شافعي شافعية",
    "hanbali": "حنبلي حنبلية حنابلة",
    "jafari": "jaafari جعفري جعفرية",
    "zaydi": "zaidi زيدي زيدية",
    "ibadi": "إباضي إباضية",
    "zahiri": "ظاهري ظاهرية",
}
MADHHABS = tuple(_MADHHABS)
_MADHHAB_SPELLINGS = _spellings(_MADHHABS)
_LANGUAGE_SPELLINGS = _spellings(
    {
        "ar": "ara arabic عربي عربية",
        "en": "eng english إنجليزي إنجليزية إنكليزية",
        "fr": "french فرنسي فرنسية",
        "ur": "urdu أردو أردية",
        "fa": "persian farsi فارسي فارسية",
        "tr": "turkish تركي تركية",
        "id": "indonesian إندونيسية",
        "other": "أخرى",
    }
)


def storable(text: str, limit: int) -> str:
    """The text unchanged, if both databases can hold it."""
    if len(text) > limit:
        raise InvalidInput(
            "The text is too long: the limit is {limit} characters.", limit=f"{limit:,}"
        )
    if "\0" in text:
        raise InvalidInput("The text contains a NUL character (U+0000).")
    if _SURROGATE.search(text):
        raise InvalidInput("The text is not valid Unicode: it contains a lone surrogate.")
    return text


def written(text: str, limit: int) -> str:
    """As `storable`, and with something in it to read."""
    if not any(map(normalise, storable(text, limit))):
        raise InvalidInput("The text is empty.")
    return text


def name(text: str) -> str:
    """A person's or a site's name, on one line."""
    return " ".join(written(text, MAX_NAME_LENGTH).split())


def madhhab(text: str) -> str:
    if found := _MADHHAB_SPELLINGS.get(_key(text)):
        return found
    raise InvalidInput("The madhhab must be one of: {known}.", known=", ".join(MADHHABS))


def language(text: str) -> str:
    """The bare code of a language tag or name: `ar` for `ar-EG` and for `Arabic`."""
    if found := _LANGUAGE_SPELLINGS.get(_key(text)):
        return found
    if tag := _LANGUAGE_TAG.fullmatch(text.strip().lower()):
        return tag[1]
    raise InvalidInput("The language must be a code such as ar or en.")
