"""What the searches and the training return. Every text in them is verbatim."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from evidence.library.sources import Hadith, range_reference
from evidence.quran import Verse

Kind = Literal["related", "extract", "passages"]
Progress = Callable[[str, float], None]
"""Told the step's name and the share of it that is done."""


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
