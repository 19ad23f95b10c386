"""Reads the list's filters from the address."""

import re
from datetime import datetime, timedelta

from flask import request

from router.errors import InvalidInput
from router.questions.browsing import Selection
from router.questions.listing import Filters
from router.questions.states import Status
from router.web import dates, forms

# Not a status, but every status short of an outcome.
OPEN = "open"
FILTERS = ("status", "topic", "site", "assignee", "overdue", "from", "to", "external_id", "asker")

_PUBLIC_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def selection() -> Selection:
    status, words = _given("status"), _given("words")
    if status not in (None, OPEN, *Status):
        raise InvalidInput("There is no status {status}.", status=status)
    public_id = words if words and _PUBLIC_ID.fullmatch(words) else None
    filters = Filters(
        status=Status(status) if status and status != OPEN else None,
        topic=_given("topic"),
        words=None if public_id else words,
        site_id=forms.number("site") if _given("site") else None,
        assignee_id=forms.number("assignee") if _given("assignee") else None,
        external_id=_given("external_id"),
        asker_id=_given("asker"),
        received_after=_midnight("from"),
        received_before=_midnight("to", days_later=1),
    )
    return Selection(
        filters=filters,
        public_id=public_id,
        only_open=status == OPEN,
        only_overdue=bool(_given("overdue")),
    )


def filters_in_use() -> list[str]:
    return [name for name in FILTERS if _given(name)]


def _given(name: str) -> str | None:
    return request.args.get(name, "").strip() or None


def _midnight(name: str, days_later: int = 0) -> datetime | None:
    day = forms.day(name)
    return dates.midnight(day + timedelta(days=days_later)) if day else None
