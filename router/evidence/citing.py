"""Sets a source out for a draft: its words unchanged, then where they are from."""

from collections.abc import Sequence

from quran_text import ayah_mark

from evidence.library.sources import Hadith
from evidence.quran import Verse
from router.corpus.models import Fatwa


def name_verses(verses: Sequence[Verse], language: str) -> str:
    first, last = verses[0], verses[-1]
    numbers = f"{first.number}" if first is last else f"{first.number}-{last.number}"
    if language == "ar":
        return f"{first.sura.name}: {numbers}"
    return f"{first.sura.english_name} {first.sura.number}:{numbers}"


def cite_verses(verses: Sequence[Verse], language: str) -> str:
    earlier = (f"{verse.text} {ayah_mark(verse.number)} " for verse in verses[:-1])
    return f"﴿{''.join(earlier)}{verses[-1].text}﴾ [{name_verses(verses, language)}]"


def cite_hadith(hadith: Hadith, language: str) -> str:
    if language == "ar":
        credit = "، ".join(filter(None, (f"{hadith.book_name}: {hadith.number}", hadith.grade)))
    else:
        place = f"{hadith.english_book_name} {hadith.number}"
        credit = ", ".join(filter(None, (place, hadith.english_grade or hadith.grade)))
    return f"«{hadith.text}» [{credit}]"


def cite_fatwa(fatwa: Fatwa, scholar: str | None) -> str:
    credit = " · ".join(filter(None, (scholar, fatwa.source, fatwa.url)))
    return f"«{fatwa.answer}»\n— {credit}"
