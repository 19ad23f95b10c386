"""Stops a form whose text misquotes the Quran, and lets its sender see how and decide."""

from flask import g, request

from router.evidence.misquotation import Misquotation, require_faithful


def faithful(text: str) -> str:
    """The text. Otherwise the refused form is drawn with the differences and a way to overrule."""
    try:
        require_faithful(text, request.form.get("as_written"))
    except Misquotation as error:
        g.misquotation = error
        raise
    return text
