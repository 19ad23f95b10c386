"""What every template may use: filters, globals and addresses of static files."""

import zlib
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from flask import Flask, request, url_for

from router import clock
from router.accounts.models import Role
from router.assignment.policy import Priority
from router.questions.states import Status
from router.translatable import translatable
from router.web import dates, forms, names
from router.web.access import visitor
from router.web.navigation import sections

_STATIC = Path(__file__).with_name("static")


def install(app: Flask) -> None:
    app.config["SEND_FILE_MAX_AGE_DEFAULT"] = timedelta(days=365)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        date=dates.both_dates,
        datetime=dates.dates_and_time,
        relative=dates.relative,
        hijri=dates.hijri,
        gregorian=dates.gregorian,
        clock_time=dates.clock_time,
        local=dates.local,
        topic=names.topic_name,
        language=names.language_name,
        country=names.country_name,
        madhhab=names.madhhab_name,
        number="{:,}".format,
        percent="{:.0%}".format,
        excerpt=excerpt,
        zip=zip,
    )
    app.jinja_env.globals.update(
        Role=Role,
        Status=Status,
        Priority=Priority,
        now=clock.now,
        translatable=translatable,
        visitor=visitor,
        sections=sections,
        asset=asset,
        this_page=this_page,
        topic_choices=names.topic_choices,
        madhhab_choices=names.madhhab_choices,
        enter_form=forms.enter_form,
        typed=forms.typed,
    )


def excerpt(text: str, length: int = 180) -> str:
    """The opening words, on one line."""
    line = " ".join(text[: 4 * length].split())
    return line if len(line) <= length else line[:length].rsplit(" ", 1)[0] + "…"


def asset(filename: str) -> str:
    """A static file's address, which changes with its contents so that it can be cached."""
    return url_for("static", filename=filename, v=_fingerprint(filename))


@cache
def _fingerprint(filename: str) -> str:
    return f"{zlib.crc32((_STATIC / filename).read_bytes()):08x}"


def this_page(**changes: Any) -> str:
    """The present address with some of its query changed; None removes a parameter."""
    query = {**request.args.to_dict(flat=False), **changes}
    pairs = urlencode({name: value for name, value in query.items() if value is not None}, True)
    return quote(request.path) + (f"?{pairs}" if pairs else "")
