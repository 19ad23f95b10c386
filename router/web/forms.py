"""Reads what a form sent, and tells the form macros what to show again."""

import re
from datetime import date
from urllib.parse import unquote, urlsplit

from flask import g, request
from werkzeug.datastructures import MultiDict

from router.errors import InvalidInput


def number(name: str, default: int | None = None) -> int:
    """A whole number from the form or the address, small enough for any column."""
    text = request.values.get(name, "").strip()
    if text.isdecimal() and len(text) <= 9:
        return int(text)
    if default is None:
        raise InvalidInput("A choice or a whole number is missing from the form.")
    return default


def day(name: str) -> date | None:
    """A date field's value; None if it was left empty."""
    text = request.values.get(name, "").strip()
    try:
        found = date.fromisoformat(text) if text else None
    except ValueError:
        found = date.min
    if found and not 1970 <= found.year <= 2999:
        raise InvalidInput("Write the date as year-month-day, such as 2027-03-09.")
    return found


def local_path(address: str | None) -> str | None:
    """The address, if following it cannot leave this site."""
    return address if address and re.fullmatch(r"/(?![/\\])[!-~]*", address) else None


def enter_form(action: str | None) -> str:
    """Note whether the form being drawn is the one that was just sent and refused."""
    path = action is not None and (unquote(urlsplit(action).path) or request.path)
    g.in_refused_form = request.method == "POST" and path == request.path
    return ""


def typed() -> MultiDict[str, str] | None:
    """What was typed into the form being drawn, if it was refused."""
    return request.form if g.get("in_refused_form") else None
