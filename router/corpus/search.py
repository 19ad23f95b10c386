"""Find the fatwas whose title and question best match some words, or a whole question."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import accumulate

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.text import search_terms, strip_particles, words
from router.corpus.models import FATWA_WORDS, Fatwa, Filing, Sketch
from router.corpus.records import source_tag
from router.corpus.wording import FORMULAS, STOP_WORDS

MAX_QUERY_CHARACTERS = 4000
MAX_WORDS = 32
# The database ranks at most this many rows for a query, however large the corpus is.
RANKED_ROWS = 10_000
CANDIDATES = 100
# BM25's usual constants, and the usual length of a title and question in words.
_K1, _B, _USUAL_LENGTH = 1.2, 0.6, 30


def search_fatwas(
    db: Session,
    query: str,
    *,
    sources: Collection[str] | None = None,
    limit: int = 10,
    min_share: float = 0.0,
) -> list[Fatwa]:
    """The best matches first, with one fatwa from each group of near-duplicates.

    `sources` limits the search to those sources; an empty collection finds nothing.
    `min_share` drops a fatwa that has less than that share of the query's words, rare words
    counting for more: use about 0.2 where showing nothing is better than a loose match.
    """
    if sources is not None and not sources:
        return []
    tags = [source_tag(source) for source in sources or ()]
    # The index strips particles itself, and stripping twice could cut into a word.
    asked = {strip_particles(word): word for word in words(query[:MAX_QUERY_CHARACTERS])}
    telling = [asked[term] for term in asked if term not in FORMULAS and term not in STOP_WORDS]
    counts = _count_rows(db, (telling or list(asked.values()))[:MAX_WORDS], tags)
    if not any(counts.values()):
        return []
    size = max(_size(db, sources), *counts.values())
    weights = {
        strip_particles(word): math.log(1 + (size - rows + 0.5) / (rows + 0.5))
        for word, rows in counts.items()
    }

    found = sa.select(Fatwa.number, Sketch.group_key, Fatwa.title, Fatwa.question).join(Sketch)
    candidates = _candidates(db, counts, tags, max(CANDIDATES, 3 * limit))
    best: dict[int, tuple[float, int]] = {}
    for number, group, title, question in db.execute(found.where(Fatwa.number.in_(candidates))):
        # The title counts twice: an editor chose its words.
        text = Counter(search_terms(title or "") * 2 + search_terms(question))
        matched = {term: weight for term, weight in weights.items() if term in text}
        if sum(matched.values()) >= min_share * sum(weights.values()):
            ranking = (_score(matched, text), number)
            best[group] = max(ranking, best.get(group, ranking))
    numbers = [number for _, number in sorted(best.values(), reverse=True)[:limit]]
    fatwas = db.scalars(sa.select(Fatwa).where(Fatwa.number.in_(numbers)))
    return sorted(fatwas, key=lambda fatwa: numbers.index(fatwa.number))


def _size(db: Session, sources: Collection[str] | None) -> int:
    """Roughly how many fatwas are searched."""
    if sources is None:
        return db.scalar(sa.select(sa.func.max(Fatwa.number))) or 0
    filings = sa.select(Filing.key).where(Filing.source.in_(sources))
    return db.scalar(sa.select(sa.func.count()).where(Fatwa.filing_key.in_(filings))) or 0


def _count_rows(db: Session, terms: list[str], tags: list[str]) -> dict[str, int]:
    """How many rows hold each term, counting no further than the ranking would go."""
    if not terms:
        return {}
    capped = (
        FATWA_WORDS.matching(db, term, tags=tags).limit(RANKED_ROWS).subquery() for term in terms
    )
    counts = (sa.select(sa.func.count()).select_from(rows).scalar_subquery() for rows in capped)
    return dict(zip(terms, db.execute(sa.select(*counts)).one(), strict=True))


def _candidates(db: Session, counts: Mapping[str, int], tags: list[str], wanted: int) -> set[int]:
    """Rows with every word, and rows with any of the rarest ones."""
    present = sorted((term for term in counts if counts[term]), key=counts.__getitem__)
    totals = accumulate(counts[term] for term in present)
    rarest = present[: sum(total <= RANKED_ROWS for total in totals)]
    numbers: set[int] = set()
    for terms, every_word in ((present, True), (rarest, False)):
        scored = FATWA_WORDS.scored(db, " ".join(terms), every_word=every_word, tags=tags)
        some = scored.limit(RANKED_ROWS).subquery()
        numbers.update(db.scalars(sa.select(some.c.id).order_by(some.c.score.desc()).limit(wanted)))
    return numbers


def _score(weights: Mapping[str, float], text: Counter[str]) -> float:
    damping = _K1 * (1 - _B + _B * text.total() / _USUAL_LENGTH)
    return sum(weight * text[term] / (text[term] + damping) for term, weight in weights.items())
