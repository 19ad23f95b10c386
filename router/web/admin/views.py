"""What the admins' views have in common: who is let in, paging and files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from flask import request
from werkzeug.datastructures import FileStorage

from router.accounts.models import Role
from router.errors import InvalidInput
from router.web import forms
from router.web.access import admits

PAGE_SIZE = 50

admin_only = admits(Role.ADMIN)

_Row = TypeVar("_Row")


@dataclass(frozen=True)
class Page(Generic[_Row]):
    rows: Sequence[_Row]
    number: int
    has_next: bool


def read_page(read: Callable[[int, int], Sequence[_Row]], size: int = PAGE_SIZE) -> Page[_Row]:
    """The page that the address names. `read` takes how many rows to skip and to give."""
    number = max(1, forms.number("page", 1))
    rows = read((number - 1) * size, size + 1)
    return Page(rows[:size], number, len(rows) > size)


def page_of(rows: Sequence[_Row], size: int = PAGE_SIZE) -> Page[_Row]:
    return read_page(lambda skip, limit: rows[skip : skip + limit], size)


def uploaded_file() -> FileStorage:
    if file := request.files.get("file"):
        return file
    raise InvalidInput("Choose a file to upload.")
