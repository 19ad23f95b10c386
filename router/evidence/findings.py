"""What a search asks and what it finds, in the form that passes through the database."""

from enum import StrEnum

from pydantic import BaseModel

from evidence import quran
from evidence.library.sources import Hadith
from evidence.quran import Verse


class Kind(StrEnum):
    PRECEDENTS = "precedents"
    # Like the words, or the verse that they are a reference to.
    VERSES = "verses"
    PASSAGES = "passages"
    # By the words, or related to the verse that they are a reference to.
    HADITH = "hadith"
    VERSES_FOR_HADITH = "verses_for_hadith"
    RELATED = "related"
    EXTRACT = "extract"


class Inquiry(BaseModel):
    kind: Kind
    words: str
    # The hadith for `RELATED`, and the passage for `EXTRACT`.
    other: str = ""
    sources: list[str] = []
    limit: int = 10


class FoundVerses(BaseModel):
    reference: str
    score: float
    # The words that seem to answer, counted from the first word of the first verse.
    marked: tuple[int, int] | None = None

    @property
    def verses(self) -> tuple[Verse, ...]:
        return quran.passage(self.reference)


class FoundHadith(BaseModel):
    hadith: Hadith
    score: float


class FoundSpan(BaseModel):
    start: int
    end: int
    score: float


class Findings(BaseModel):
    # Ids alone: a fatwa is read when it is shown, so a retracted one never is.
    precedents: list[str] = []
    verses: list[FoundVerses] = []
    hadiths: list[FoundHadith] = []
    spans: list[FoundSpan] = []
    related: tuple[bool, float] | None = None
    # Why a part is missing, with what to run.
    lacking: str | None = None
    has_failed: bool = False
