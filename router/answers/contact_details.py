"""Finds what could identify an asker, to be removed before publication."""

import re

# Digits in either set, with the separators and direction marks that people put between them.
_NUMBER = r"(?<!\d)\+?\(?\d(?:[ .()\-\u200e\u200f\u202a-\u202e]{0,2}\d){6,}"
_CONTACT = re.compile(
    "|".join(
        (
            r"(?<![\w.+-])[\w.+-]{1,64} ?@ ?[a-z0-9-]+(?:\.[a-z0-9-]+)+",
            r"(?:https?://|www\.|\b(?:wa|t)\.me/)\S+",
            r"(?<!\w)@[a-z0-9_.]{3,}",
            r"\b[a-z]{2}\d{2}(?: ?[a-z0-9]{4}){3,7}\b",
            _NUMBER,
            r"(?<!\w)(?:و?[اأإ]سمي|و?عنواني|my name is|my address is)\b(?:[ :]+[^\s،,.؟?]+){1,3}",
        )
    ),
    re.IGNORECASE,
)


def contact_details(text: str) -> list[tuple[int, int]]:
    """The spans of emails, links, handles, long numbers and self-introductions."""
    return [match.span() for match in _CONTACT.finditer(text)]
