"""Reads the fatwas to show beside a question: those that it cites, and those that were found."""

import re
from collections.abc import Collection, Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.text import normalise
from router.corpus.models import Fatwa
from router.evidence.sources import all_sources

MOST_CITED = 5

_NUMBER = r"\d{1,9}(?![\d/.-]\d|\d)"
_CITATION = re.compile(
    r"(?:(?:فتو[يا]|فتاو[يا]|fatwa)\w*(?: \w+){0,2}?|سوال\w*|جواب\w*|اجاب\w+|question|answer)"
    r"\W{0,3}(?:(?:[بو]|ال|بال)?(?:رقم|ارقام)\w{0,2}|no|number|#)"
    rf"\W{{0,4}}(?P<named>{_NUMBER}(?:[ ,،و()]{{1,5}}{_NUMBER}){{0,4}})"
    rf"|(?:فتو[يا]\w*|fatwa)\W{{1,3}}(?P<bare>\d\d{_NUMBER})"
    r"|(?P<own>desk/[0-9a-f]{16})"
)


def cited_fatwas(
    db: Session, question: str, sources: Collection[str] | None, own_source: str | None = None
) -> list[Fatwa]:
    """The fatwas that the question names by number. Sources number theirs independently, so a
    number means the asker's own site's fatwa if it has one, and otherwise may mean several."""
    cited = (
        number
        for match in _CITATION.finditer(normalise(question))
        for number in ([match["own"]] if match["own"] else re.findall(r"\d+", match[0]))
    )
    found: list[Fatwa] = []
    for number in list(dict.fromkeys(cited))[:MOST_CITED]:
        sources = all_sources(db) if sources is None else sources
        ids = [number, *(f"{source}{joint}{number}" for source in sources for joint in "/:")]
        # An id counts only where the source's own number is not known.
        query = sa.select(Fatwa).where(sa.or_(Fatwa.site_id == number, Fatwa.id.in_(ids)))
        fatwas = [
            fatwa
            for fatwa in db.scalars(query.order_by(Fatwa.number))
            if fatwa.source in sources and fatwa.site_id in (None, number)
        ]
        found += [fatwa for fatwa in fatwas if fatwa.source == own_source] or fatwas
    return found[:MOST_CITED]


def fatwas_to_show(db: Session, ids: Sequence[str], sources: Collection[str]) -> list[Fatwa]:
    """In order, less any that was retracted, erased or ruled out since it was found."""
    fatwas = db.scalars(sa.select(Fatwa).where(Fatwa.id.in_(ids)))
    allowed = (fatwa for fatwa in fatwas if fatwa.source in sources)
    return sorted(allowed, key=lambda fatwa: ids.index(fatwa.id))
