"""Scores verse and hadith pairs, and offers hadiths for a verse and verses for a hadith."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.special import expit

from classifier.text import words
from evidence import quran
from evidence.library.shelf import Library
from evidence.locating import verses_in
from evidence.models import Stored
from evidence.postings import best
from evidence.quran import Verse
from evidence.related.sides import Sides
from evidence.results import HadithMatch, Relatedness, VerseMatch
from evidence.terms import Floats

_UNTRAINED = np.array([6, 18], np.float32)
# A pair is related when it scores above this share of random pairs. Verse pairs, on which the
# weights are fitted, score on another scale, so their own boundary would not do.
_ABOVE_RANDOM = 0.85
_RANDOM_TEXTS = 200
_CANDIDATES = 30
_SAME_NARRATION = 0.6


class Judge:
    def __init__(self, library: Library, stored: Stored) -> None:
        self._library, self._stored = library, stored
        self._weights = stored.variant.get("weights", _UNTRAINED)

    def related(self, pairs: Sequence[tuple[str, str]]) -> list[Relatedness]:
        if not pairs:
            return []
        verses, hadiths = zip(*pairs, strict=True)
        found = [verses_in(self._library, text) for text in verses]
        signals = self._sides.verse_texts(verses, found).paired(self._sides.hadiths(hadiths))
        # An encoder finds any two empty texts alike.
        scores = self._scores(signals) * [bool(words(v) and words(h)) for v, h in pairs]
        return [Relatedness(score >= 0.5, score) for score in scores.tolist()]

    def hadiths_for(self, verse: Verse, limit: int) -> list[HadithMatch]:
        """One narration of each report: the six books repeat many."""
        library = self._library
        library.require_hadith()
        counts = library.vocabulary.count([verse.plain, library.explained([verse])])
        cosines = sum(library.cosines(name).against(counts) for name in ("matn", "heading"))
        hadiths = list(map(library.hadith, best(np.sum(cosines, axis=0), _CANDIDATES + 2 * limit)))
        texts = [hadith.matn or hadith.text for hadith in hadiths]
        scores = self._scores(self._sides.verses([verse]).crossed(self._sides.hadiths(texts))[0])
        vectors = library.cosines("matn").vectors(library.vocabulary.count(texts))
        repeats = (vectors @ vectors.T).toarray() > _SAME_NARRATION
        shown: list[int] = []
        for number in best(scores, len(scores)):
            if scores[number] >= 0.5 and not repeats[number, shown].any():
                shown.append(number)
        return [HadithMatch(hadiths[number], float(scores[number])) for number in shown[:limit]]

    def verses_for(self, hadith: str, limit: int) -> list[VerseMatch]:
        library = self._library
        side = self._sides.hadiths([hadith])
        cosines = sum(library.cosines(name).dot(side.lexical[0]) for name in ("verse", "explained"))
        verses = [quran.verses()[n] for n in best(np.ravel(cosines), _CANDIDATES + limit)]
        signals = self._sides.verses(verses).crossed(side)[:, 0]
        scores = self._scores(signals) * (signals[:, 1] > 0)
        return [
            VerseMatch(verses[n], float(scores[n])) for n in best(scores, limit) if scores[n] >= 0.5
        ]

    def _scores(self, signals: Floats) -> Floats:
        scores: Floats = expit(signals @ self._weights - self._threshold)
        return scores

    @cached_property
    def _sides(self) -> Sides:
        return Sides(self._library, self._stored.encoder if self._stored.neural else None)

    @cached_property
    def _threshold(self) -> float:
        arrays = self._stored.arrays
        if arrays and arrays["library"].tolist() == extent(self._library):
            return float(self._stored.variant["threshold"][0])
        return threshold(self._sides, self._weights)


def extent(library: Library) -> list[int]:
    """A threshold holds for the library that it was found with."""
    return [len(library.tafsir_names), library.hadith_count]


def threshold(sides: Sides, weights: Floats) -> float:
    library, random = sides.library, np.random.default_rng(0)
    # A verse is cited about as often as it is long.
    lengths = np.array([len(verse.plain_words) for verse in quran.verses()])
    drawn = random.choice(len(lengths), (2, _RANDOM_TEXTS), False, lengths / lengths.sum())
    verses, others = ([quran.verses()[index] for index in row] for row in drawn)
    if library.hadith_count:
        hadiths = map(library.hadith, random.choice(library.hadith_count, _RANDOM_TEXTS))
        texts = [hadith.matn or hadith.text for hadith in hadiths]
    else:
        texts = list(map(library.paraphrase, others))
    scores = sides.verses(verses).crossed(sides.hadiths(texts)) @ weights
    return float(np.quantile(scores, _ABOVE_RANDOM))
