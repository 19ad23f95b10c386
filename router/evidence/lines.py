"""Turns each row of a file into the line that `evidence KIND` prints for it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy.orm import Session

from evidence.quotations import check_quotations
from router import wording
from router.desk import Desk
from router.errors import InvalidInput
from router.evidence.asking import verse_at
from router.evidence.showing import cited_fatwas
from router.files.reader import Column, Row, RowError, read_rows_at

if TYPE_CHECKING:
    from evidence.scripture import Scripture

Line = dict[str, object]
Case = tuple[str, str]

# The models that read pairs are quicker on several at once.
BATCH = 64
RESULTS = 10


@dataclass(frozen=True)
class Searcher:
    """Each method takes the rows' texts, and gives a line for each."""

    desk: Desk
    db: Session
    sources: list[str] | None
    is_quick: bool

    @property
    def _scripture(self) -> "Scripture":
        from router.evidence.finding import scripture_of

        return scripture_of(self.desk, neural=not self.is_quick)

    def precedents(self, cases: Sequence[Case]) -> Iterator[Line]:
        from router.evidence.precedents import closest_fatwas

        for question, _ in cases:
            cited = [fatwa.id for fatwa in cited_fatwas(self.db, question, self.sources)]
            closest = closest_fatwas(
                self.desk, self.db, question, self.sources, RESULTS, reread=not self.is_quick
            )
            yield {"results": list(dict.fromkeys(cited + closest))[:RESULTS]}

    def verses(self, cases: Sequence[Case]) -> Iterator[Line]:
        for reference, text in cases:
            found = self._scripture.similar_verses(verse_at(reference) if reference else text)
            yield {
                "results": [match.verse.reference for match in found],
                "scores": [round(match.score, 4) for match in found],
            }

    def passages(self, cases: Sequence[Case]) -> Iterator[Line]:
        for question, _ in cases:
            yield {"results": [match.reference for match in self._scripture.passages(question)]}

    def related(self, cases: Sequence[Case]) -> Iterator[Line]:
        for verdict in self._scripture.related(cases):
            yield {"related": verdict.related, "score": round(verdict.score, 4)}

    def extract(self, cases: Sequence[Case]) -> Iterator[Line]:
        for spans in self._scripture.extract(cases):
            yield {"results": [span.text for span in spans]}

    def quotes(self, cases: Sequence[Case]) -> Iterator[Line]:
        for text, _ in cases:
            results = [
                {
                    "reference": each.verse.reference,
                    "exact": each.exact,
                    "differences": [
                        {"written": slip.written, "expected": slip.expected}
                        for slip in each.differences
                    ],
                }
                for each in check_quotations(text)
            ]
            yield {"results": results}


@dataclass(frozen=True)
class LineKind:
    summary: str
    columns: tuple[Column, ...]
    answer: Callable[[Searcher, Sequence[Case]], Iterator[Line]]

    def case_of(self, row: Row) -> Case:
        first, second, *_ = (*(self._text(row, column) for column in self.columns), "")
        if self.answer is Searcher.verses:
            if first.strip():
                verse_at(first)
            elif not second.strip():
                raise InvalidInput("give a verse, such as 2:255, or a text")
            return first.strip(), second
        return first, second

    @staticmethod
    def _text(row: Row, column: Column) -> str:
        # A blank text finds nothing, but a row without the column is from the wrong file.
        is_blank = row.has(column.name) and row.value(column.name) is None
        text = "" if is_blank else row.text(column.name)
        return wording.storable(text, wording.MAX_ANSWER_LENGTH)

    def nothing(self) -> Line:
        return (
            {"related": False, "score": 0} if self.answer is Searcher.related else {"results": []}
        )


_QUESTION = Column("question", ("السؤال",), required=True)

KINDS = {
    "precedents": LineKind(
        "The ids of the fatwas closest to each `question`.", (_QUESTION,), Searcher.precedents
    ),
    "verses": LineKind(
        "The verses most like each `verse` (2:255) or `text`.",
        (Column("verse"), Column("text")),
        Searcher.verses,
    ),
    "passages": LineKind(
        "The passages of the Quran that answer each `question`.", (_QUESTION,), Searcher.passages
    ),
    "related": LineKind(
        "Whether the texts `verse` and `hadith` are related.",
        (Column("verse", required=True), Column("hadith", required=True)),
        Searcher.related,
    ),
    "extract": LineKind(
        "The spans of each `passage` that answer its `question`.",
        (_QUESTION, Column("passage", required=True)),
        Searcher.extract,
    ),
    "quotes": LineKind(
        "The verses that each `text` quotes, and whether exactly.",
        (Column("text", required=True),),
        Searcher.quotes,
    ),
}


def lines_for(
    kind: LineKind,
    searcher: Searcher,
    file: Path,
    encoding: str,
    prepare: Callable[[], None] | None = None,
) -> Iterator[tuple[Line, str | None]]:
    """Each row's line, and what is wrong with the row. `prepare` waits until the file is read,
    so that a wrong file is refused at once."""
    rows = read_rows_at(file, columns=kind.columns, encoding=encoding)
    batch = list(islice(rows, BATCH))
    if prepare:
        prepare()
    while batch:
        read = [_read(kind, row) for row in batch]
        cases = [case for case in read if not isinstance(case, RowError)]
        lines = kind.answer(searcher, cases)
        for case in read:
            if isinstance(case, RowError):
                yield kind.nothing() | {"error": str(case.cause)}, str(case)
            else:
                yield next(lines), None
        batch = list(islice(rows, BATCH))


def _read(kind: LineKind, row: Row) -> Case | RowError:
    try:
        return kind.case_of(row)
    except RowError as error:
        return error
    except InvalidInput as error:
        return row.error(None, error.template, **error.values)
