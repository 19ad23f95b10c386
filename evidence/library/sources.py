"""Recognises and reads Tanzil tafsir files, the LK hadith corpus and a division into passages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from classifier.text import words
from evidence import quran
from evidence.errors import InvalidSource, UnknownVerse
from evidence.reading import numbered_lines, read_table, read_text

# The corpus's folder names, in the traditional order of the six books.
_BOOKS = {
    "bukhari": ("صحيح البخاري", "Sahih al-Bukhari"),
    "muslim": ("صحيح مسلم", "Sahih Muslim"),
    "abudaud": ("سنن أبي داود", "Sunan Abi Dawud"),
    "tirmizi": ("جامع الترمذي", "Jami' al-Tirmidhi"),
    "nesai": ("سنن النسائي", "Sunan al-Nasa'i"),
    "ibnmaja": ("سنن ابن ماجه", "Sunan Ibn Majah"),
}
_HADITH_COLUMNS = ("Hadith_number", "Arabic_Hadith", "Arabic_Matn", "Arabic_Grade")
_TANZIL_LINE = re.compile(r" *(\d{1,3})\|(\d{1,3})\|(.*)")
_PASSAGE_LINE = re.compile(r'[" ]*(\d+:\d+(?:-\d+)?)[" ]*(?:[\t,;]|$)')
# The corpus went through pandas, which wrote 7.0 for 7; a spreadsheet may add 1,234.
_NUMBER_DRESSING = re.compile(r"[.,]00?$|(?<=^\d)[.,\s](?=\d{3}\b)")
_TANZIL_FACT = re.compile(r"^#\s*(ID|Name):\s*(.*\S)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Hadith:
    """Every text is as the corpus gives it, and empty where the corpus has none."""

    book: str
    """The corpus's name for the collection, in lower case."""
    number: str
    chapter: str
    section: str
    text: str
    """In Arabic, with the chain of narrators. This is what is shown and quoted."""
    matn: str
    """The text without the chain. The corpus split most of them by machine: for matching only."""
    english: str
    grade: str
    english_grade: str

    @property
    def heading(self) -> str:
        return f"{self.section} {self.chapter}"

    @property
    def book_name(self) -> str:
        return _BOOKS.get(self.book, (self.book, self.book))[0]

    @property
    def english_book_name(self) -> str:
        return _BOOKS.get(self.book, (self.book, self.book))[1]


@dataclass(frozen=True, slots=True)
class Tafsir:
    key: str
    """Tanzil's id, such as ar.muyassar."""
    name: str
    notice: str
    """The file's own credit and terms."""
    comments: list[str]
    """One for each verse, in order."""


@dataclass
class Sources:
    tafsirs: dict[str, Tafsir] = field(default_factory=dict)
    hadiths: list[Hadith] = field(default_factory=list)
    passages: list[str] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)


def book_order(hadith: Hadith) -> tuple[int, str]:
    return ([*_BOOKS, hadith.book].index(hadith.book), hadith.book)


def read_sources(paths: Sequence[Path]) -> Sources:
    """Read files and folders. In a folder, a file of some other kind is skipped."""
    sources = Sources()
    seen: set[Path] = set()
    for path in paths:
        files = _files_under(path) if path.is_dir() else [path]
        known = 0
        for file in files:
            if file.resolve() in seen or _add(sources, file):
                known += 1
                seen.add(file.resolve())
            else:
                sources.skipped.append(file)
        if not known:
            raise InvalidSource(
                f"{path} holds no Tanzil tafsir (lines of sura|verse|text), LK hadith table "
                f"(columns {', '.join(_HADITH_COLUMNS)}) or division into passages "
                "(lines that start like 2:183-185)."
            )
    if not (sources.tafsirs or sources.hadiths or sources.passages):
        raise InvalidSource("There is nothing to import: the Quran's own text is built in.")
    return sources


def _files_under(folder: Path) -> list[Path]:
    """With Chapter2 before Chapter10, and without hidden files such as a clone's own."""
    files = [
        file
        for file in folder.rglob("*")
        if file.name.lower().removesuffix(".gz").endswith((".txt", ".csv", ".tsv"))
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(9), str(file)))


def _add(sources: Sources, path: Path) -> bool:
    """Whether the file is of a known kind."""
    text = read_text(path)
    opening = [line for _, line in numbered_lines(text[:20_000])][:5]
    if any("arabic_matn" in line.lower() for line in opening):
        sources.hadiths += _read_hadiths(path)
    elif any(map(_TANZIL_LINE.match, opening)):
        tafsir = _read_tafsir(path, text)
        if _is_the_quran(tafsir):
            sources.skipped.append(path)
        else:
            sources.tafsirs[tafsir.key] = tafsir
    elif any(map(_PASSAGE_LINE.match, opening)):
        sources.passages = _read_passages(path, text)
    else:
        return False
    return True


def _read_hadiths(path: Path) -> Iterator[Hadith]:
    book = path.resolve().parent.name.lower()
    for place, row in read_table(path, _HADITH_COLUMNS):
        # The corpus writes "nan" for nothing.
        cells = {name: cell.strip() for name, cell in row.items() if cell.strip() != "nan"}
        if not (text := cells.get("arabic_hadith") or cells.get("arabic_matn")):
            continue
        if not (number := _NUMBER_DRESSING.sub("", cells.get("hadith_number", ""))):
            raise InvalidSource(f"{place}: the hadith has no number.")
        yield Hadith(
            book=book,
            number=number,
            chapter=cells.get("chapter_arabic", ""),
            section=cells.get("section_arabic", ""),
            text=text,
            matn=cells.get("arabic_matn", ""),
            english=cells.get("english_hadith", ""),
            grade=cells.get("arabic_grade", ""),
            english_grade=cells.get("english_grade", ""),
        )


def _read_tafsir(path: Path, text: str) -> Tafsir:
    comments: dict[int, str] = {}
    for number, line in numbered_lines(text):
        if not (parts := _TANZIL_LINE.match(line)):
            raise InvalidSource(f"{path}, line {number}: is not of the form sura|verse|text.")
        (verse,) = verses_at(f"{parts[1]}:{parts[2]}", f"{path}, line {number}")
        if verse.index in comments:
            raise InvalidSource(f"{path}, line {number}: repeats verse {verse.reference}.")
        comments[verse.index] = parts[3]
    if missing := [verse for verse in quran.verses() if verse.index not in comments]:
        raise InvalidSource(
            f"{path} is incomplete: it lacks {len(missing):,} verses, "
            f"the first being {missing[0].reference}."
        )
    facts = dict(_TANZIL_FACT.findall(text))
    key = facts.get("ID") or path.name.removesuffix(".gz").removesuffix(".txt")
    notice = "\n".join(line for line in text.split("\n") if line.startswith("#"))
    return Tafsir(key, facts.get("Name", key), notice, [comments[n] for n in sorted(comments)])


def _is_the_quran(tafsir: Tafsir) -> bool:
    """Tanzil's Quran files have the same form, and sit beside its tafsir files."""
    sample = quran.verses()[::50]
    same = sum(words(tafsir.comments[v.index])[-1:] == words(v.plain)[-1:] for v in sample)
    length = sum(len(words(tafsir.comments[verse.index])) for verse in sample)
    return same > len(sample) / 2 and length < 1.1 * sum(len(v.plain_words) for v in sample)


def _read_passages(path: Path, text: str) -> list[str]:
    """Only the ranges are kept: what is shown is always the built-in text."""
    lines = list(numbered_lines(text))
    # A title or a header may come first, but a line that opens with a digit is meant as a passage.
    start = next(n for n, (_, line) in enumerate(lines) if re.match(r'[" ]*\d', line))
    passages = []
    for number, line in lines[start:]:
        if found := _PASSAGE_LINE.match(line):
            passages.append(verses_at(found[1], f"{path}, line {number}"))
        elif line.strip("\t,; "):
            raise InvalidSource(f"{path}, line {number}: does not start like 2:183-185.")
    passages.sort(key=lambda passage: (passage[0].index, passage[-1].index))
    references = [range_reference(passage) for passage in passages]
    if repeated := [first for first, second in pairwise(references) if first == second]:
        raise InvalidSource(f"{path} lists {repeated[0]} twice.")
    return references


def range_reference(verses: Sequence[quran.Verse]) -> str:
    return f"{verses[0].reference}-{verses[-1].number}"


def verses_at(reference: str, place: str) -> tuple[quran.Verse, ...]:
    """The verses that a file refers to; the error says where it does so."""
    try:
        return quran.passage(reference)
    except UnknownVerse as error:
        raise InvalidSource(f"{place}: {error}") from None
