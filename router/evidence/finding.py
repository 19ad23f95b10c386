"""Carries out a search, or gathers a question's evidence. It runs on workers and in commands."""

from bisect import bisect_left, bisect_right
from contextlib import suppress
from functools import cache
from itertools import accumulate
from pathlib import Path

from sqlalchemy.orm import Session

from evidence import quran
from evidence.errors import NotInstalled
from evidence.scripture import HadithMatch, Scripture, VerseMatch
from router.desk import Desk
from router.evidence.findings import (
    Findings,
    FoundHadith,
    FoundSpan,
    FoundVerses,
    Inquiry,
    Kind,
)
from router.evidence.precedents import closest_fatwas

# What the panel has room for. A few more precedents are kept, in case some are retracted.
PRECEDENTS, PASSAGES, HADITHS = 8, 3, 3


def scripture_of(desk: Desk, *, neural: bool = True) -> Scripture:
    return _scripture(desk.settings.home / "evidence", neural)


@cache
def _scripture(folder: Path, neural: bool) -> Scripture:
    return Scripture(folder, neural=neural)


def find(desk: Desk, db: Session, inquiry: Inquiry) -> Findings:
    scripture, words, limit = scripture_of(desk), inquiry.words, inquiry.limit
    match inquiry.kind:
        case Kind.PRECEDENTS:
            return Findings(precedents=closest_fatwas(desk, db, words, inquiry.sources, limit))
        case Kind.VERSES:
            query = quran.verse(words) if quran.is_reference(words) else words
            return Findings(verses=_verses(scripture.similar_verses(query, limit)))
        case Kind.PASSAGES:
            return Findings(verses=_passages(scripture, words, limit, mark=True))
        case Kind.HADITH if quran.is_reference(words):
            verse = quran.verse(words)
            return Findings(hadiths=_hadiths(scripture.hadiths_for_verse(verse, limit)))
        case Kind.HADITH:
            return Findings(hadiths=_hadiths(scripture.search_hadith(words, limit)))
        case Kind.VERSES_FOR_HADITH:
            return Findings(verses=_verses(scripture.verses_for_hadith(words, limit)))
        case Kind.RELATED:
            [verdict] = scripture.related([(words, inquiry.other)])
            return Findings(related=(verdict.related, verdict.score))
        case Kind.EXTRACT:
            [spans] = scripture.extract([(words, inquiry.other)])
            return Findings(
                spans=[FoundSpan(start=s.start, end=s.end, score=s.score) for s in spans]
            )


def gather(
    desk: Desk, db: Session, question: str, sources: list[str], *, closely: bool
) -> Findings:
    """All that the panel offers unasked. A part that is not installed leaves the rest working."""
    scripture = scripture_of(desk, neural=closely)
    found = Findings(
        precedents=closest_fatwas(desk, db, question, sources, PRECEDENTS, reread=closely)
    )
    try:
        found.verses = _passages(scripture, question, PASSAGES, mark=closely)
        found.hadiths = _hadiths(scripture.search_hadith(question, HADITHS))
    except NotInstalled as error:
        found.lacking = str(error)
    return found


def _passages(scripture: Scripture, question: str, limit: int, *, mark: bool) -> list[FoundVerses]:
    found = [
        FoundVerses(reference=match.reference, score=match.score)
        for match in scripture.passages(question, limit)
    ]
    if mark:
        # Until a span model is trained, passages are shown unmarked.
        with suppress(NotInstalled):
            _mark_answers(scripture, question, found[:PASSAGES])
    return found


def _mark_answers(scripture: Scripture, question: str, passages: list[FoundVerses]) -> None:
    texts = [" ".join(f"{verse.plain}." for verse in each.verses) for each in passages]
    answers = scripture.extract([(question, text) for text in texts]) if texts else []
    for passage, text, spans in zip(passages, texts, answers, strict=True):
        if spans:
            # The two spellings divide words differently, so places are counted in letters.
            words = (word for verse in passage.verses for word in verse.plain_words)
            ends = list(accumulate(map(_letters, words)))
            start, end = (_letters(text[:place]) for place in (spans[0].start, spans[0].end))
            passage.marked = (bisect_right(ends, start), bisect_left(ends, end) + 1)


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _verses(matches: list[VerseMatch]) -> list[FoundVerses]:
    return [FoundVerses(reference=match.verse.reference, score=match.score) for match in matches]


def _hadiths(matches: list[HadithMatch]) -> list[FoundHadith]:
    return [FoundHadith(hadith=match.hadith, score=match.score) for match in matches]
