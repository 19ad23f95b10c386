"""Finds the verses nearest to a verse or a text, by their words, tafsir and surroundings."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from classifier.text import words
from evidence import quran
from evidence.library.shelf import Library
from evidence.locating import outline, places_in
from evidence.postings import best
from evidence.quran import Verse
from evidence.results import VerseMatch
from evidence.terms import Floats

# Powers in a geometric mean of cosines, chosen by cross-validation on related verse pairs.
_VERSE, _TAFSIRS, _EXPLAINED, _CONTEXT, _NEXT_DOOR = 0.5, 1.6, 0.7, 1.0, 0.75
_CROWDING, _LENGTH = 1.0, 0.3
_LINKED, _SHARED_LINK = 1.9, 0.8
_FLOOR = 0.02
# A verse's neighbours share its context, and the reader has them in view already.
_ADJACENT, _ADJACENT_PENALTY = 4, 2.5
_PHRASE_CANDIDATES = 100


class SimilarVerses:
    """`links` are pairs of verses, by index, that scholars have related."""

    def __init__(self, library: Library, links: Sequence[Sequence[int]] = ()) -> None:
        self._library = library
        verses = quran.verses()
        ends = np.array(links, np.int32).reshape(-1, 2)
        one_way = csr_array((np.ones(len(ends), np.float32), ends.T), (len(verses),) * 2)
        self._links = (one_way + one_way.T).sign()
        lengths = np.log([len(verse.plain_words) for verse in verses])
        prior = _LENGTH * lengths - _CROWDING * np.log(library.crowding + 1e-4).sum(axis=0)
        self._prior = prior - prior.mean()

    def to_verse(self, verse: Verse, limit: int) -> list[VerseMatch]:
        verses, at = quran.verses(), verse.index
        context = self._library.explained(verses[max(at - 1, 0) : at + 2])
        logs, meaning = self._compare(verse.plain, self._library.comments(verse), context, at)
        logs[max(at - _ADJACENT, 0) : at + _ADJACENT + 1] -= _ADJACENT_PENALTY
        logs += self._through_links(at, meaning)
        logs[at] = -np.inf
        return self._matches(logs, limit)

    def to_text(self, text: str, limit: int) -> list[VerseMatch]:
        """The verses that hold the very words come first."""
        library = self._library
        typed = words(text)
        cosines = library.cosines("verse").against(library.vocabulary.count_words([typed]))[0]
        if not cosines.any():
            return []
        holding = _holders(typed, best(cosines, _PHRASE_CANDIDATES))
        if holding and len(typed) >= 0.7 * len(places_in(holding[0].index)):
            near = self.to_verse(holding[0], limit + len(holding))
        else:
            logs, _ = self._compare(text, [text] * len(library.tafsir_names), text)
            near = self._matches(logs, limit + len(holding))
        others = [match for match in near if match.verse not in holding]
        return [*(VerseMatch(verse, 1.0) for verse in holding), *others][:limit]

    def _compare(
        self, text: str, comments: Sequence[str], context: str, itself: int | None = None
    ) -> tuple[Floats, Floats]:
        """The weighted logs of every cosine, and the one cosine that takes in the tafsirs."""
        library = self._library

        def cosines(index: str, asked: str) -> Floats:
            found: Floats = library.cosines(index).against(library.vocabulary.count([asked]))[0]
            return found

        meaning = cosines("explained", " ".join([text, *comments]))
        if itself is not None:
            meaning[itself] = 0
        by_tafsir = [cosines(f"tafsir{n}", each) for n, each in enumerate(comments)] or [meaning]
        parts = [
            (_VERSE, cosines("verse", text)),
            (_EXPLAINED, meaning),
            (_CONTEXT, cosines("context", context)),
            (_NEXT_DOOR, (np.roll(meaning, 1) + np.roll(meaning, -1)) / 2),
            *((_TAFSIRS / len(by_tafsir), each) for each in by_tafsir),
        ]
        logs = self._prior + sum(power * np.log(each + _FLOOR) for power, each in parts)
        return np.where(meaning > 0, logs, -np.inf), meaning

    def _through_links(self, at: int, meaning: Floats) -> Floats:
        """Favours what resembles a linked verse, or is linked to one that resembles this."""
        library, own = self._library, self._links[[at]]
        texts = [library.explained([quran.verses()[other]]) for other in own.indices]
        cosines = library.cosines("explained").against(library.vocabulary.count(texts))
        cosines[np.arange(len(texts)), own.indices] = 0
        likeness = cosines.sum(axis=0) + self._links @ meaning
        shared = (own @ self._links).toarray()[0].clip(max=2)
        bonus: Floats = _LINKED * np.log1p(10 * likeness) + _SHARED_LINK * shared
        return bonus

    def _matches(self, logs: Floats, limit: int) -> list[VerseMatch]:
        mean = np.exp(logs / (_VERSE + _TAFSIRS + _EXPLAINED + _CONTEXT + _NEXT_DOOR))
        return [
            VerseMatch(quran.verses()[index], float(np.tanh(mean[index])))
            for index in best(logs, limit)
            if mean[index]
        ]


def _holders(typed: Sequence[str], candidates: Sequence[int]) -> list[Verse]:
    """A phrase is known by its outline in either spelling; a word or two needs every letter."""
    fold = outline if len(typed) > 2 else str
    phrase = f" {' '.join(map(fold, typed))} "
    return [
        verse
        for verse in (quran.verses()[index] for index in candidates)
        if any(
            phrase in f" {' '.join(map(fold, words(spelling)))} "
            for spelling in (verse.plain, verse.text)
        )
    ]
