"""Scores a few dozen fatwas against a question, on their words, phrases and meaning."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evidence.precedents.keys import (
    KEY_SPACE,
    QUADS,
    ROOT,
    TRIPLES,
    WORD,
    Fields,
    Floats,
    Keys,
    Precedent,
    Query,
    Texts,
    saturated,
)
from evidence.precedents.lexicon import Lexicon
from evidence.precedents.meanings import unit

_VIEWS = {"word": WORD, "root": ROOT, "triples": TRIPLES, "quads": QUADS}
_NEAR = 3
_RARITY_POWER = 1.2

# From `benchmarks/evidence_precedents.py fit`. A score is a log-odds against the other candidates.
WEIGHTS = {
    "word": 1.3,
    "root": 2.1,
    "triples": 1.8,
    "quads": 2.2,
    "neighbours": 1.7,
    "heading meaning": 3.7,
    "meaning": 6.3,
}


def scores(query: Query, fatwas: Sequence[Precedent], lexicon: Lexicon) -> Floats:
    """Minus infinity for a fatwa that shares no root with the question."""
    found = signals(query, Fields.of(fatwas), lexicon)
    total = np.sum([weight * found[name] for name, weight in WEIGHTS.items()], axis=0)
    return np.where(found["root"] > 0, total, np.float32("-inf"))


def signals(query: Query, fatwas: Fields, lexicon: Lexicon) -> dict[str, Floats]:
    """Each way of being close to the question, for each fatwa."""
    found = {name: _shared_terms(query, fatwas, lexicon, view) for name, view in _VIEWS.items()}
    meaning = lexicon.meaning_of(query)
    of_headings, of_fatwas = lexicon.meanings_of(fatwas)
    return found | {
        "neighbours": _shared_neighbours(query, fatwas, lexicon),
        "heading meaning": of_headings @ meaning,
        "meaning": of_fatwas @ meaning,
    }


def _shared_terms(query: Query, fatwas: Fields, lexicon: Lexicon, view: slice) -> Floats:
    """BM25F, on a scale that does not depend on the question's length."""
    keys, stress = query.terms(view)
    wanted, places = unit(stress * lexicon.rarity[keys] ** _RARITY_POWER), _places(keys)
    headings, bodies = (
        _tally(texts, places[texts.keys[:, view]], len(keys))
        for texts in (fatwas.headings, fatwas.bodies)
    )
    return _matched(fatwas, headings, bodies) @ wanted


def _shared_neighbours(query: Query, fatwas: Fields, lexicon: Lexicon) -> Floats:
    """BM25F over the pairs of roots that stand close together in both."""
    roots, _ = query.terms(ROOT)
    places = _places(roots)

    def pairs_in(keys: Keys) -> Keys:
        """For each word, its pairs with the next few; -1 unless the question has both roots."""
        own = np.pad(places[keys[:, ROOT.start]], (0, _NEAR), constant_values=-1).astype(np.int32)
        following = np.stack([own[gap : len(keys) + gap] for gap in range(1, _NEAR + 1)], 1)
        first = own[: len(keys), None]
        low, high = np.minimum(first, following), np.maximum(first, following)
        return np.where((low >= 0) & (low < high), low * len(roots) + high, -1)

    asked = np.setdiff1d(pairs_in(query.said), -1)
    # The last place is the one that -1 reads.
    pair_places = np.full(len(roots) ** 2 + 1, -1, np.int16)
    pair_places[asked] = np.arange(len(asked))
    rarity = lexicon.rarity[roots]
    wanted = unit(rarity[asked // max(len(roots), 1)] + rarity[asked % max(len(roots), 1)])
    headings, bodies = (
        _tally(texts, np.where(_within(texts), pair_places[pairs_in(texts.keys)], -1), len(asked))
        for texts in (fatwas.headings, fatwas.bodies)
    )
    return _matched(fatwas, headings, bodies) @ wanted


def _within(texts: Texts) -> NDArray[np.bool_]:
    """Whether each of the next few words is still of the same text."""
    left = np.repeat(np.cumsum(texts.lengths), texts.lengths) - np.arange(len(texts.keys))
    return left[:, None] > np.arange(1, _NEAR + 1)


def _matched(fatwas: Fields, headings: Floats, bodies: Floats) -> Floats:
    in_heading, in_body = fatwas.word_weights()
    return saturated(in_heading[:, None] * headings + in_body[:, None] * bodies)


def _places(keys: Keys) -> NDArray[np.int16]:
    places = np.full(KEY_SPACE, -1, np.int16)
    places[keys] = np.arange(len(keys))
    return places


def _tally(texts: Texts, places: NDArray[np.int16], size: int) -> Floats:
    """Texts by the question's terms, from each word's places among those terms."""
    words, columns = np.nonzero(places >= 0)
    cells = texts.owners()[words] * size + places[words, columns]
    shape = (len(texts.lengths), size)
    return np.bincount(cells, minlength=shape[0] * size).reshape(shape).astype(np.float32)
