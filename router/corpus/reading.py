"""Stream the whole corpus, for training and for export."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.corpus.duplicates import group_name, group_near_duplicates
from router.corpus.labels import relabel
from router.corpus.models import Fatwa, Filing, Sketch
from router.topics.catalogue import current_taxonomy

_PAGE = 2000


@dataclass(frozen=True, slots=True)
class CorpusRow:
    id: str
    source: str
    site_id: str | None
    language: str
    title: str | None
    question: str
    answer: str | None
    url: str | None
    mufti: str | None
    madhhab: str | None
    date: str | None
    categories: list[list[str]]
    # Topics in use today, with merges followed.
    topics: tuple[str, ...]
    topics_given: bool
    # Shared by near-duplicates, and the same from night to night.
    group: str


def read_corpus(
    db: Session, *, labelled_only: bool = False, source: str | None = None
) -> Iterator[CorpusRow]:
    """The fatwas, oldest first, a page at a time.

    Labels and groups are first brought up to date, and that is committed, so no caller can
    split on stale groups.
    """
    relabel(db)
    db.commit()
    group_near_duplicates(db)
    taxonomy = current_taxonomy(db)

    @cache
    def filed(key: int) -> tuple[list[list[str]], tuple[str, ...], bool]:
        filing = filings.get(key) or db.get_one(Filing, key)
        return filing.categories, taxonomy.resolve_all(filing.topics), filing.topics_given

    filings = {filing.key: filing for filing in db.scalars(sa.select(Filing))}
    columns = [getattr(Fatwa, name) for name in CorpusRow.__match_args__[:-4]]
    query = sa.select(Fatwa.number, Fatwa.filing_key, Sketch.group_key, *columns).join(Sketch)
    if source is not None:
        query = query.where(Fatwa.source == source)
    last = 0
    page: Any
    while page := db.execute(
        query.where(Fatwa.number > last).order_by(Fatwa.number).limit(_PAGE)
    ).all():
        last = page[-1][0]
        for _, filing_key, group_key, *values in page:
            values += (*filed(filing_key), group_name(group_key))
            fatwa = CorpusRow(*values)
            if fatwa.topics or not labelled_only:
                yield fatwa
