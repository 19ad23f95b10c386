"""Translates English message templates, with or without a request in hand."""

import gettext
import io
from functools import cache
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

LOCALES = ("ar", "en")
CATALOGUES = Path(__file__).with_name("translations")


@cache
def catalogue(locale: str) -> gettext.NullTranslations:
    """Every part's catalogue for the locale as one, compiled in memory."""
    merged = gettext.NullTranslations()
    paths = CATALOGUES.glob("*/*/LC_MESSAGES/messages.po")
    # Where two parts translate one message, the desk's wording is the one that every role shares.
    for path in sorted(paths, key=lambda path: (path.parents[2].name != "desk", path)):
        if path.parents[1].name == locale:
            compiled = io.BytesIO()
            with path.open("rb") as source:
                write_mo(compiled, read_po(source, locale=locale))
            compiled.seek(0)
            merged.add_fallback(gettext.GNUTranslations(compiled))
    return merged


def translate(locale: str, template: str, /, **values: object) -> str:
    """`translate("ar", "There is no site {name}.", name=name)`."""
    message = catalogue(locale).gettext(template) if template else ""
    return message.format(**values) if values else message


def translate_plural(locale: str, one: str, many: str, count: int, /, **values: object) -> str:
    """The form that suits `count`, which the templates may name as {count}."""
    return catalogue(locale).ngettext(one, many, count).format(count=f"{count:,}", **values)
