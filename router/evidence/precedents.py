"""Finds the corpus's fatwas closest to a question. It runs on workers and in commands."""

import logging
from collections.abc import Collection
from functools import cache
from itertools import chain

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.errors import EncoderUnavailable, NeuralExtraMissing
from evidence.precedents import ranking, rereading
from evidence.precedents.index import Index
from evidence.precedents.keys import Precedent, Query
from evidence.precedents.rereading import Rereader
from router.corpus.models import Change, Fatwa
from router.corpus.search import search_fatwas
from router.desk import Desk
from router.evidence.indexing import current_index, unindexed

log = logging.getLogger(__name__)

CANDIDATES = 100
# Fatwas published since the index was written are ranked without it, up to this many.
MOST_FRESH = 50


def closest_fatwas(
    desk: Desk,
    db: Session,
    question: str,
    sources: Collection[str] | None,
    limit: int = 10,
    *,
    reread: bool = False,
) -> list[str]:
    """Their ids, best first. The index only proposes: each is ranked on its present text."""
    index = current_index(desk)
    if not index:
        # A large archive takes minutes to index, and the database can search it meanwhile.
        return [fatwa.id for fatwa in search_fatwas(db, question, sources=sources, limit=limit)]
    query = Query.of(question)
    numbers = [*index.candidates(query, sources, CANDIDATES), *_fresh(db, index)]
    rows = sa.select(Fatwa.id, Fatwa.source, Fatwa.title, Fatwa.question, Fatwa.answer)
    # Archives repeat one another; a word-for-word copy is offered once.
    by_words = {
        Precedent(row.title, row.question, row.answer): row.id
        for row in db.execute(rows.where(Fatwa.number.in_(numbers)).order_by(Fatwa.number.desc()))
        if sources is None or row.source in sources
    }
    fatwas = list(by_words)
    scores = ranking.scores(query, fatwas, index.lexicon)
    order = np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()]
    if reread and len(order) > 1 and (reader := rereader(desk.settings.reranker)):
        leaders = order[: rereading.LEADERS]
        read = reader.scores(question, [fatwas[place] for place in leaders])
        leaders[:] = leaders[np.argsort(-(scores[leaders] + rereading.WEIGHT * read))]
    return [by_words[fatwas[place]] for place in order[:limit]]


@cache
def rereader(name: str) -> Rereader | None:
    """None where it is switched off or cannot be had; the ranking by words then stands."""
    try:
        return None if name == "none" else Rereader(name)
    except NeuralExtraMissing:
        return None
    except EncoderUnavailable as error:
        log.warning("Precedents are ranked by their words alone. %s", error)
        return None


def _fresh(db: Session, index: Index) -> list[int]:
    changes = unindexed(db, index)
    if changes is None:
        return []
    # Publications, and not the batches of an import that is under way.
    single = changes.with_only_columns(Change.numbers).where(Change.size == 1)
    return list(chain(*db.scalars(single.order_by(Change.place.desc()).limit(MOST_FRESH))))
