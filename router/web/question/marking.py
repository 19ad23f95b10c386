"""Highlights spans of what someone wrote, without changing a letter of it."""

import re
from collections.abc import Iterable

from markupsafe import Markup

from classifier.text import normalise

_TOKEN = re.compile(r"[^\s.,،؛;:!?؟()«»\"]+")


def marked(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    pieces, shown = [], 0
    for start, end in spans:
        pieces.append(Markup("{}<mark>{}</mark>").format(text[shown:start], text[start:end]))
        shown = end
    return Markup().join([*pieces, text[shown:]])


def differences(text: str, other: str) -> Markup:
    """The text, with the words marked that the other lacks. One of them may change the ruling."""
    return marked(text, (word.span() for word in _only_in(text, other)))


def words_lacking(text: str, other: str) -> list[str]:
    return list(dict.fromkeys(word[0] for word in _only_in(text, other)))


def _only_in(text: str, other: str) -> list[re.Match[str]]:
    shared = {"", *map(normalise, _TOKEN.findall(other))}
    return [word for word in _TOKEN.finditer(text) if normalise(word[0]) not in shared]
