"""Reads the training files: verse pairs, questions with passages, and questions with spans."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from classifier.text import words
from evidence.errors import InvalidSource
from evidence.library.sources import verses_at
from evidence.quran import Verse
from evidence.reading import numbered_lines, read_table, read_text

Row = TypeVar("Row", bound=BaseModel)

_LABELS = {"1": True, "true": True, "0": False, "false": False}


@dataclass(frozen=True, slots=True)
class VersePair:
    first: Verse
    second: Verse
    related: bool


@dataclass(frozen=True, slots=True)
class PassageExample:
    question: str
    answers: list[list[int]]
    """The verses of each answering passage, by index. Empty when the Quran has no answer."""


@dataclass(frozen=True, slots=True)
class SpanExample:
    question: str
    passage: str
    answers: list[tuple[int, int]]
    """Where each starts and ends in the passage."""
    source: int = 0
    """Which of the files it came from."""


class _PassageRow(BaseModel):
    question: str = Field(pattern=r"\w")
    relevant: list[str]


class _Answer(BaseModel):
    text: str
    start: int = Field(0, validation_alias=AliasChoices("start_char", "answer_start"))


class _Asked(BaseModel):
    question: str = Field(pattern=r"\w")
    answers: list[_Answer]


class _SpanRow(_Asked):
    passage: str


class _Paragraph(BaseModel):
    context: str
    qas: list[_Asked]


class _Article(BaseModel):
    paragraphs: list[_Paragraph]


class _Squad(BaseModel):
    data: list[_Article]


def read_verse_pairs(files: Sequence[Path]) -> list[VersePair]:
    pairs = []
    for path in files:
        for place, row in read_table(path, ("SS", "SV", "TS", "TV", "Label")):
            cells = {name: cell.strip().lower().removesuffix(".0") for name, cell in row.items()}
            if cells["label"] not in _LABELS:
                raise InvalidSource(f"{place}: the label is {row['label'][:20]!r}, not 0 or 1.")
            first, second = (
                verses_at(f"{cells[sura]}:{cells[verse]}", place)[0]
                for sura, verse in (("ss", "sv"), ("ts", "tv"))
            )
            pairs.append(VersePair(first, second, _LABELS[cells["label"]]))
    return pairs


def read_passage_examples(files: Sequence[Path]) -> list[PassageExample]:
    return [
        PassageExample(row.question, [[v.index for v in verses_at(r, place)] for r in row.relevant])
        for path in files
        for place, value in _json_values(path)
        for row in [_checked(_PassageRow, value, place)]
    ]


def read_span_examples(files: Sequence[Path]) -> list[SpanExample]:
    """From JSON Lines as in QRCD, or SQuAD's JSON. A question with no answer is left out."""
    examples = []
    for source, path in enumerate(files):
        for place, value in _json_values(path):
            if isinstance(value, dict) and "data" in value:
                paragraphs = [p for a in _checked(_Squad, value, place).data for p in a.paragraphs]
            else:
                row = _checked(_SpanRow, value, place)
                paragraphs = [_Paragraph(context=row.passage, qas=[row])]
            for paragraph in paragraphs:
                for asked in paragraph.qas:
                    worded = [answer for answer in asked.answers if words(answer.text)]
                    if spans := [_span(answer, paragraph.context, place) for answer in worded]:
                        examples.append(
                            SpanExample(asked.question, paragraph.context, spans, source)
                        )
    return examples


def _span(answer: _Answer, passage: str, place: str) -> tuple[int, int]:
    """The occurrence nearest to the stated start, which real files often miss by a little."""
    text = answer.text.strip()
    after = passage.find(text, max(answer.start, 0))
    before = passage.rfind(text, 0, max(answer.start, 0) + len(text))
    if not (starts := [start for start in (after, before) if start >= 0]):
        raise InvalidSource(f"{place}: the answer {text[:40]!r} is not in its passage.")
    start = min(starts, key=lambda start: abs(start - answer.start))
    return start, start + len(text)


def _json_values(path: Path) -> Iterator[tuple[str, object]]:
    """The values of a JSON Lines file, the items of a JSON list, or one JSON object."""
    text = read_text(path)
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError):
        for number, line in numbered_lines(text):
            try:
                yield f"{path}, line {number}", json.loads(line)
            except (ValueError, RecursionError):
                raise InvalidSource(f"{path}, line {number}: is not JSON.") from None
    else:
        for number, item in enumerate(whole if isinstance(whole, list) else [whole], 1):
            yield f"{path}, item {number}", item


def _checked(shape: type[Row], value: object, place: str) -> Row:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "the row"
        reason = "Has no words" if first["type"] == "string_pattern_mismatch" else first["msg"]
        raise InvalidSource(f"{place}: {field}: {reason}.") from None
