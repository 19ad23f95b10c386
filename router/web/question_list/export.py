"""The rows of an export of questions, in the reader's language."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

from router.accounts.models import Role, User
from router.api.representation import QuestionOut, describe
from router.files.writer import Cell
from router.questions.browsing import Selection, page_of
from router.questions.models import Question
from router.translatable import translatable
from router.web import dates, names
from router.web.context import current_db
from router.web.language import _, label

BATCH = 1000


class _Column(NamedTuple):
    title: str
    cell: Callable[[QuestionOut, Question], Cell]
    # The site's own ids, which could name the asker to someone who has no need of it.
    for_the_site: bool = False


def _local(moment: datetime | None) -> datetime | None:
    """Without its offset, which Excel would take for text."""
    return moment and dates.local(moment).replace(tzinfo=None)


def _yes_or_no(value: bool) -> str:
    return _("Yes") if value else _("No")


# `QuestionOut` holds nothing but what was released, so no draft or note can reach a file.
_COLUMNS = (
    _Column(translatable("Id at the desk"), lambda out, _row: out.id),
    _Column(translatable("Your id"), lambda out, _row: out.external_id, for_the_site=True),
    _Column(translatable("Asker id"), lambda out, _row: out.asker_id, for_the_site=True),
    _Column(translatable("Site"), lambda _out, row: row.site.name),
    _Column(translatable("Status"), lambda out, _row: label(out.status)),
    _Column(translatable("Topic"), lambda out, _row: out.topic and names.topic_name(out.topic)),
    _Column(
        translatable("Assigned mufti"),
        lambda out, _row: out.assignee.name if out.assignee else None,
    ),
    _Column(translatable("Question"), lambda out, _row: out.text),
    _Column(translatable("Answer"), lambda out, _row: out.answer),
    _Column(translatable("Received"), lambda out, _row: _local(out.received_at)),
    _Column(translatable("Received (Hijri)"), lambda out, _row: dates.hijri(out.received_at)),
    _Column(translatable("Due"), lambda out, _row: _local(out.due_at)),
    _Column(translatable("Answered on"), lambda out, _row: _local(out.answered_at)),
    _Column(translatable("Language"), lambda out, _row: out.language),
    _Column(translatable("Country"), lambda out, _row: out.country),
    _Column(
        translatable("Madhhab"), lambda out, _row: out.madhhab and names.madhhab_name(out.madhhab)
    ),
    _Column(translatable("Woman scholar"), lambda out, _row: _yes_or_no(out.woman_scholar)),
    _Column(translatable("May publish"), lambda out, _row: _yes_or_no(out.may_publish)),
)


def header(user: User) -> list[str]:
    return [_(column.title) for column in _columns(user)]


def rows(user: User, selection: Selection) -> Iterator[list[Cell]]:
    columns, before_id = _columns(user), None
    # The session is looked up each time, because the view's is closed when the view returns.
    while batch := page_of(current_db(), user, selection, before_id=before_id, size=BATCH):
        described = zip(describe(current_db(), batch), batch, strict=True)
        cells = [[column.cell(*each) for column in columns] for each in described]
        # A slow download must not hold a connection, or a transaction, open.
        current_db().commit()
        before_id = batch[-1].id
        yield from cells


def _columns(user: User) -> list[_Column]:
    is_the_site = user.holds(Role.ADMIN) or set(user.role_names) == {Role.OPERATOR}
    return [column for column in _COLUMNS if is_the_site or not column.for_the_site]
