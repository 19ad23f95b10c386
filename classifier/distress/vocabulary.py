"""The kinds of danger, and the spelling and word lists that the phrases and the cues share."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, Literal

from classifier.text import words

Distress = Literal["self_harm", "abuse", "violence"]

# When a question's phrases show several, the first of these is reported.
KINDS: tuple[Distress, ...] = ("self_harm", "violence", "abuse")
FOLDER = Path(__file__).parent

# Letters that dialects and hurried typing exchange, and the hamza that they drop.
_SOUNDALIKES = str.maketrans("ظذث", "ضدت", "ء")
_REPEATED_LETTER = re.compile(r"(.)\1+")
_CHOICE = re.compile(r"\(([^()]*)\)")


@cache
def book(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def loose_words(text: str) -> list[str]:
    return _REPEATED_LETTER.sub(r"\1", " ".join(words(text)).translate(_SOUNDALIKES)).split()


def readings(word: str) -> tuple[str, ...]:
    """The word, and the word without a first letter that may be a conjunction."""
    return (word, word[1:]) if word.startswith(("و", "ف")) else (word,)


@cache
def spelt_out(choices: str) -> frozenset[str]:
    """Every word that the choices allow, in the notation of phrases.toml."""
    return frozenset(_spell_out(choices))


def _spell_out(choices: str) -> Iterator[str]:
    for choice in choices.format_map(book("phrases")["affixes"]).replace("|", " ").split():
        if choice.startswith("$"):
            yield from spelt_out(book("phrases")["words"][choice[1:]])
        else:
            parts = (part.split(",") for part in _CHOICE.split(choice))
            yield from loose_words(" ".join(map("".join, product(*parts))))
