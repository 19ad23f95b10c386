"""What a page gives: fatwas, or the name of the field that could not be found."""

import datetime
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Fatwa:
    source: str
    site_id: str
    url: str
    title: str | None
    question: str
    answer: str | None
    categories: list[list[str]]
    mufti: str | None
    date: datetime.date | None


class LayoutError(Exception):
    """The page is not built the way its site's reader expects."""

    def __init__(self, field: str) -> None:
        super().__init__(f"no {field} was found")
        self.field = field
