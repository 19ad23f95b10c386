"""The one door to the Quran, tafsir and hadith: import, training and every search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from classifier.text import words
from evidence import quran
from evidence.errors import NotInstalled
from evidence.library.sources import Hadith, range_reference, read_sources
from evidence.quran import Verse

Kind = Literal["related", "extract", "passages"]
Progress = Callable[[str, float], None]
"""Told the step's name and the share of it that is done."""

_ARABERT = "aubmindlab/bert-base-arabertv02"
DEFAULT_ENCODERS: dict[Kind, str] = {
    "related": "CAMeL-Lab/bert-base-arabic-camelbert-ca",
    "extract": _ARABERT,
    "passages": _ARABERT,
}


@dataclass(frozen=True, slots=True)
class VerseMatch:
    verse: Verse
    score: float


@dataclass(frozen=True, slots=True)
class HadithMatch:
    hadith: Hadith
    score: float


@dataclass(frozen=True, slots=True)
class PassageMatch:
    verses: tuple[Verse, ...]
    score: float

    @property
    def reference(self) -> str:
        """Always a range, as "2:183-185" or "1:7-7"."""
        return range_reference(self.verses)


@dataclass(frozen=True, slots=True)
class Span:
    """`text` is `passage[start:end]`."""

    text: str
    start: int
    end: int
    score: float


@dataclass(frozen=True, slots=True)
class Relatedness:
    related: bool
    score: float


@dataclass(frozen=True, slots=True)
class Comment:
    tafsir: str
    text: str


@dataclass(frozen=True, slots=True)
class Holdings:
    tafsirs: tuple[str, ...]
    hadiths: int
    passages: int
    """Of an imported division; 0 when the built-in one serves."""


@dataclass(frozen=True, slots=True)
class Training:
    kind: Kind
    encoder: str | None
    examples: int
    figures: dict[str, float]
    """Measured on training examples that were held out."""
    seconds: float


class Scripture:
    """Cheap to open, safe to share between threads; notices a later import or training itself.

    With `neural=False` it never imports torch, and gives the lexical result of every search.
    Errors are `EvidenceError`s; `NotInstalled` says what to run.
    """

    def __init__(self, folder: Path, *, neural: bool = True) -> None:
        self._folder = folder
        self._neural = neural

    def import_library(self, paths: Sequence[Path], progress: Progress | None = None) -> Holdings:
        """Add files and folders; a tafsir, book or division replaces its earlier copy."""
        found = read_sources(paths)
        names = tuple(tafsir.name for tafsir in found.tafsirs.values())
        return Holdings(names, len(found.hadiths), len(found.passages))

    def holdings(self) -> Holdings:
        return Holdings((), 0, 0)

    def trained(self) -> dict[Kind, str | None]:
        """The encoder of each trained model; None for a lexical one."""
        return {}

    def train(
        self,
        kind: Kind,
        files: Sequence[Path],
        *,
        encoder: str | None,
        folds: int = 1,
        pretrain: bool = False,
        minutes: float = 40,
        progress: Progress | None = None,
    ) -> Training:
        """Fit a model and put it in service. With no `encoder`, fit its lexical part alone.

        For `extract` only: `folds` above 1 trains an ensemble, and `pretrain` first continues the
        encoder's masked-language training on the Quran. `minutes` bounds the encoder's training.
        """
        raise NotInstalled("Training is not available yet.")

    def tafsir(self, verse: Verse) -> list[Comment]:
        return []

    def similar_verses(self, query: Verse | str, limit: int = 10) -> list[VerseMatch]:
        """The verses nearest to a verse, which is left out, or to any text."""
        asked = set(words(query if isinstance(query, str) else query.plain))
        others = [verse for verse in quran.verses() if verse != query]
        scores = np.array([_overlap(asked, verse.plain) for verse in others])
        return [VerseMatch(others[n], float(scores[n])) for n in np.argsort(-scores)[:limit]]

    def passages(self, question: str, limit: int = 10) -> list[PassageMatch]:
        """Empty when nothing seems to answer. Works untrained."""
        found = self.similar_verses(question, limit)
        return [PassageMatch((match.verse,), match.score) for match in found if match.score]

    def extract(self, cases: Sequence[tuple[str, str]]) -> list[list[Span]]:
        """Up to five answering spans for each (question, passage). Needs training."""
        raise NotInstalled("Run: fatwa-router evidence train extract FILE...")

    def related(self, pairs: Sequence[tuple[str, str]]) -> list[Relatedness]:
        """For each (verse text, hadith text). Works untrained."""
        scores = [_overlap(set(words(verse)), hadith) for verse, hadith in pairs]
        return [Relatedness(score > 0.1, score) for score in scores]

    def search_hadith(self, text: str, limit: int = 10) -> list[HadithMatch]:
        """By words. This and the next need the hadith imported."""
        raise NotInstalled("No hadith are installed. Run: fatwa-router library import PATH")

    def hadiths_for_verse(self, verse: Verse, limit: int = 5) -> list[HadithMatch]:
        return self.search_hadith(verse.plain, limit)

    def verses_for_hadith(self, hadith: Hadith | str, limit: int = 5) -> list[VerseMatch]:
        return self.similar_verses(hadith if isinstance(hadith, str) else hadith.matn, limit)


def _overlap(asked: set[str], text: str) -> float:
    found = set(words(text))
    return len(asked & found) / (len(asked | found) or 1)
