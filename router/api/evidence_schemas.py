"""The request and response bodies of the calls on evidence."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from evidence.quotations import Quotation
from evidence.quran import Verse
from router import wording
from router.api.schemas import Input
from router.corpus.models import Fatwa
from router.evidence.asking import verse_at
from router.evidence.credits import Credit
from router.evidence.findings import FoundHadith, FoundVerses
from router.questions.submission import QuestionText, checked

Reference = Annotated[
    str, Field(max_length=20, examples=["2:255"]), checked(lambda text: verse_at(text).reference)
]


class _Search(Input):
    limit: int = Field(10, ge=1, le=50)


class QuestionSearch(_Search):
    question: QuestionText


class HadithSearch(_Search):
    verse: Reference | None = None
    text: QuestionText | None = None

    def _given(self) -> list[str]:
        return [value for _, value in self if isinstance(value, str)]

    @property
    def words(self) -> str:
        return self._given()[0]

    @model_validator(mode="after")
    def _only_one(self) -> Self:
        if len(self._given()) != 1:
            names = [name for name in type(self).model_fields if name != "limit"]
            raise ValueError(f"Give exactly one of {', '.join(names)}")
        return self


class VerseSearch(HadithSearch):
    hadith: QuestionText | None = None


class Pair(Input):
    verse: QuestionText
    hadith: QuestionText


class Reading(Input):
    question: QuestionText
    passage: QuestionText


class Draft(Input):
    text: Annotated[str, checked(lambda text: wording.storable(text, wording.MAX_ANSWER_LENGTH))]


class Choice(Input):
    sources: list[str] | None = Field(
        max_length=1000, description="Null for the default: the archives and your own fatwas."
    )


class Sources(BaseModel):
    sources: list[str]
    available: list[str]
    is_default: bool


class PrecedentOut(BaseModel):
    id: str
    cited: bool = Field(description="The question names this fatwa by its number.")
    title: str | None
    question: str
    answer: str | None
    mufti: str | None
    source: str
    madhhab: str | None
    date: str | None
    url: str | None

    @classmethod
    def of(cls, fatwa: Fatwa, credit: Credit, *, cited: bool) -> Self:
        stored = {name: getattr(fatwa, name) for name in cls.model_fields if name != "cited"}
        return cls(cited=cited, **stored | {"mufti": credit.scholar, "madhhab": credit.school})


class VerseOut(BaseModel):
    reference: str
    sura: str
    revelation: Literal["makki", "madani"] = Field(description="The traditional attribution.")
    text: str = Field(description="In the mushaf's spelling.")
    plain: str = Field(description="Unvowelled, in modern spelling.")

    @classmethod
    def of(cls, verse: Verse) -> Self:
        return cls(
            reference=verse.reference,
            sura=verse.sura.name,
            revelation="madani" if verse.sura.madani else "makki",
            text=verse.text,
            plain=verse.plain,
        )


class PassageOut(BaseModel):
    reference: str
    score: float
    verses: list[VerseOut]
    answer: str | None = Field(description="The words that seem to answer, if a model marked any.")

    @classmethod
    def of(cls, found: FoundVerses) -> Self:
        words = [word for verse in found.verses for word in verse.uthmani_words]
        return cls(
            reference=found.reference,
            score=found.score,
            verses=list(map(VerseOut.of, found.verses)),
            answer=" ".join(words[slice(*found.marked)]) if found.marked else None,
        )


class HadithOut(BaseModel):
    book: str
    number: str
    grade: str | None
    text: str
    english: str | None
    score: float

    @classmethod
    def of(cls, found: FoundHadith) -> Self:
        hadith = found.hadith
        return cls(
            book=hadith.book_name,
            number=hadith.number,
            grade=hadith.grade or hadith.english_grade or None,
            text=hadith.text,
            english=hadith.english or None,
            score=found.score,
        )


class DifferenceOut(BaseModel):
    start: int
    end: int
    written: str = Field(description="Empty where words were dropped.")
    expected: str = Field(description="Empty where words were added.")


class QuotationOut(BaseModel):
    reference: str
    exact: bool
    start: int = Field(description="Places in the text count Unicode code points.")
    end: int
    differences: list[DifferenceOut]

    @classmethod
    def of(cls, found: Quotation) -> Self:
        return cls(
            reference=found.verse.reference,
            exact=found.exact,
            start=found.start,
            end=found.end,
            differences=[
                DifferenceOut.model_validate(each, from_attributes=True)
                for each in found.differences
            ],
        )


class SpanOut(BaseModel):
    text: str
    start: int
    end: int
    score: float


class Evidence(BaseModel):
    finished: bool
    precedents: list[PrecedentOut]
    passages: list[PassageOut]
    hadith: list[HadithOut]
    lacking: str | None = Field(description="Why a part is missing, with what to run.")


class Precedents(BaseModel):
    results: list[PrecedentOut]


class Passages(BaseModel):
    results: list[PassageOut]


class Hadiths(BaseModel):
    results: list[HadithOut]


class Relatedness(BaseModel):
    related: bool
    score: float


class Spans(BaseModel):
    results: list[SpanOut]


class Quotations(BaseModel):
    results: list[QuotationOut]
