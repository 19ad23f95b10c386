"""Finds hadith by their words, in Arabic or in the corpus's English."""

from itertools import pairwise

from classifier.text import words
from evidence.library.shelf import Library
from evidence.postings import best
from evidence.results import HadithMatch
from evidence.terms import View

_CANDIDATES = 60
_STEM, _ROOT, _IN_ORDER = 0.5, 0.2, 0.3


def search_hadith(library: Library, text: str, limit: int) -> list[HadithMatch]:
    """BM25 over stems and roots; of the best, those with the words in order rise."""
    library.require_hadith()
    by_view = library.coverage("hadith words").against(library.vocabulary.count([text]))
    scores = _STEM * by_view[View.STEM] + _ROOT * by_view[View.ROOT]
    asked = _stem_pairs(library, text)
    matches = []
    for number in best(scores, max(limit, _CANDIDATES)):
        if scores[number]:
            hadith = library.hadith(number)
            held = asked & _stem_pairs(library, hadith.english if text.isascii() else hadith.text)
            in_order = _IN_ORDER * len(held) / max(len(asked), 1)
            matches.append(HadithMatch(hadith, float(scores[number]) + in_order))
    return sorted(matches, key=lambda match: -match.score)[:limit]


def _stem_pairs(library: Library, text: str) -> set[tuple[str, str]]:
    return set(pairwise(library.vocabulary.analyser.word(word).stem for word in words(text)))
