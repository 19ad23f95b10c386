"""Import an archive of fatwas from a file."""

import ast
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path, PurePath
from typing import IO

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.taxonomy import Taxonomy
from classifier.text import words
from router.corpus.categories import CategoryPath, topics_of_paths
from router.corpus.duplicates import group_near_duplicates
from router.corpus.models import Fatwa, RemovedFatwa
from router.corpus.records import FatwaRecord, text_id
from router.corpus.store import Stored, store_fatwas, stored_records
from router.errors import InvalidInput
from router.files.reader import Column, FileError, Row, RowError, read_rows
from router.files.rows import spelling_key
from router.topics.catalogue import current_taxonomy

COLUMNS = (
    Column("id", ("fatwa id", "fatwa number", "number", "المعرف", "رقم الفتوى", "الرقم", "رقم")),
    Column("source", ("site", "المصدر", "الموقع")),
    Column("site_id"),
    Column("language", ("lang", "اللغة")),
    Column("title", ("العنوان", "عنوان الفتوى", "عنوان")),
    Column(
        "question",
        ("questions", "question text", "السؤال", "نص السؤال", "سؤال", "الأسئلة", "text"),
        required=True,
    ),
    Column(
        "answer",
        ("answers", "الجواب", "الإجابة", "نص الجواب", "نص الإجابة", "جواب", "نص الفتوى", "الفتوى"),
    ),
    Column(
        "categories",
        ("category", "التصنيفات", "التصنيف", "الباب", "القسم", "الفئة", "الموضوع", "subject"),
    ),
    Column("topics", ("topic", "المواضيع", "الموضوعات")),
    Column("topics_from"),
    Column("url", ("link", "الرابط", "رابط")),
    Column("mufti", ("scholar", "المفتي", "الشيخ")),
    Column("madhhab", ("madhab", "المذهب")),
    Column("date", ("التاريخ", "تاريخ الفتوى")),
)
BATCH_ROWS = 1000
PROBLEMS_KEPT = 100

_PATHS = re.compile(r"[;|\n؛]")
_STEPS = re.compile(r">+|»|›| / ")
_LANGUAGES = {"arabic": "ar", "العربيه": "ar", "عربي": "ar", "english": "en", "الانجليزيه": "en"}


@dataclass
class ImportReport:
    stored: Stored = field(default_factory=Stored)
    # Fatwas that were retracted or erased here, and are not brought back.
    removed: int = 0
    rejected: int = 0
    # The first of the rejected rows' errors.
    problems: list[RowError] = field(default_factory=list)
    # Why reading stopped early. The rows before that point are stored.
    failure: FileError | None = None


def import_fatwas(
    db: Session,
    file: Path | IO[bytes],
    *,
    name: str,
    source: str | None = None,
    id_prefix: str = "",
    encoding: str = "utf-8",
    on_problem: Callable[[RowError], None] = lambda _: None,
    group: bool = True,
) -> ImportReport:
    """Store a file's good rows and report the others, committing batch by batch.

    `source` is for rows that name none, and defaults to the file's name. Pass `group=False` for
    all but the last of several files.
    """
    report = ImportReport()

    def reject(problem: RowError) -> None:
        report.rejected += 1
        if len(report.problems) < PROBLEMS_KEPT:
            report.problems.append(problem)
        on_problem(problem)

    def rows() -> Iterator[Row]:
        try:
            yield from read_rows(file, name=name, columns=COLUMNS, encoding=encoding)
        except FileError as error:
            report.failure = error

    parser = _Parser(current_taxonomy(db), name, source, id_prefix)
    parsed = parser.parse_all(rows(), reject)
    while batch := list(islice(parsed, BATCH_ROWS)):
        ids = [record.stable_id for _, record in batch]
        removed = set(db.scalars(sa.select(RemovedFatwa.id).where(RemovedFatwa.id.in_(ids))))
        kept = [(row, record) for row, record in batch if record.stable_id not in removed]
        report.removed += len(batch) - len(kept)
        report.stored += store_fatwas(db, _without_clashes(db, kept, source, reject))
        db.commit()
    if group:
        group_near_duplicates(db)
    return report


def _without_clashes(
    db: Session,
    batch: list[tuple[Row, FatwaRecord]],
    named_source: str | None,
    reject: Callable[[RowError], None],
) -> Iterator[FatwaRecord]:
    """Two archives that both count from 1 must not overwrite each other."""
    arriving = {record.stable_id: record.source for _, record in batch}
    stored = db.execute(sa.select(Fatwa.id, Fatwa.source).where(Fatwa.id.in_(arriving)))
    others = stored_records(db, [key for key, source in stored if source != arriving[key]])
    for row, record in batch:
        other = others.get(record.stable_id)
        if other is None:
            yield record
        elif words(other.question) == words(record.question):
            is_named = named_source or row.text("source")
            yield record if is_named else replace(record, source=other.source)
        else:
            reject(
                row.error(
                    "id",
                    "{id} is the id of a different fatwa, from {source}; keep both with "
                    "--id-prefix, or replace that one by giving this row the source {source}",
                    id=record.stable_id,
                    source=other.source,
                )
            )


class _Parser:
    """Turns one file's rows into records."""

    def __init__(self, taxonomy: Taxonomy, name: str, source: str | None, id_prefix: str) -> None:
        self._source = source
        self._file_stem = PurePath(name.removesuffix(".gz")).stem
        self._id_prefix = id_prefix
        self._topics = _topics_by_name(taxonomy)

    def parse_all(
        self, rows: Iterable[Row], reject: Callable[[RowError], None]
    ) -> Iterator[tuple[Row, FatwaRecord]]:
        # Hashes, not text, to stay small over a million rows.
        seen: dict[int, int] = {}
        for row in rows:
            try:
                record = self._parse(row)
                content = hash(record)
                if seen.setdefault(hash(record.stable_id), content) != content:
                    cause = (
                        "has the id of an earlier row, but other content"
                        if row.text("id")
                        else "has the question and answer of an earlier row, but other details"
                    )
                    raise row.error(None, cause)
            except RowError as problem:
                reject(problem)
            except InvalidInput as problem:
                reject(RowError(row, None, problem))
            else:
                yield row, record

    def _parse(self, row: Row) -> FatwaRecord:
        question, answer = row.text("question"), row.text("answer")
        source, fatwa_id = row.text("source") or self._source, row.text("id")
        if fatwa_id:
            fatwa_id = self._id_prefix + fatwa_id
        elif not source:
            # The file's name stays out of the id, so that a renamed copy adds nothing.
            fatwa_id = text_id(question, answer)
        categories = _categories(row)
        topics = self._given_topics(row)
        # An export's mapped topics stay mapped, unless someone has changed them.
        if row.text("topics_from") == "mapped" and sorted(topics) == topics_of_paths(categories):
            topics = ()
        language = row.text("language").lower()
        return FatwaRecord(
            id=fatwa_id or None,
            source=source or self._file_stem,
            question=question,
            answer=answer or None,
            categories=categories,
            topics=topics,
            language=_LANGUAGES.get(spelling_key(language), language) or None,
            site_id=row.text("site_id") or None,
            url=row.text("url") or None,
            title=row.text("title") or None,
            mufti=row.text("mufti") or None,
            madhhab=row.text("madhhab") or None,
            date=row.text("date") or None,
        )

    def _given_topics(self, row: Row) -> tuple[str, ...]:
        whole = row.value("topics")
        # Some topics' English names contain a comma.
        is_one = isinstance(whole, str) and spelling_key(whole[:200]) in self._topics
        slugs: list[str] = []
        for name in [row.text("topics")] if is_one else row.list("topics"):
            if (known := self._topics.get(spelling_key(name[:200]))) is None:
                raise row.error(
                    "topics",
                    "{name} is not a topic or a branch; an archive's own headings belong in a "
                    "column named categories",
                    name=repr(name[:60]),
                )
            slugs += known
        return tuple(dict.fromkeys(slugs))


def _topics_by_name(taxonomy: Taxonomy) -> dict[str, tuple[str, ...]]:
    known = {spelling_key(slug): taxonomy.resolve_all([slug]) for slug in taxonomy.merged}
    for branch in taxonomy.branches:
        inside = tuple(topic.slug for topic in taxonomy.topics if topic.branch == branch.slug)
        for name in (branch.slug, branch.name_ar, branch.name_en):
            known[spelling_key(name)] = inside
    for topic in taxonomy.topics:
        for name in (topic.slug, topic.name_ar, topic.name_en):
            known[spelling_key(name)] = (topic.slug,)
    return known


def _categories(row: Row) -> tuple[CategoryPath, ...]:
    """Read [["a", "b"], ["c"]], as a list or as text, or else "a > b; c"."""
    value = row.value("categories")
    if not isinstance(value, list):
        text = row.text("categories")
        value = _listed(row, text) if text.startswith("[") else _PATHS.split(text)
    paths = (
        path if isinstance(path, list) else _STEPS.split(row.as_text("categories", path))
        for path in value
    )
    cleaned = (
        tuple(name for step in path if (name := row.as_text("categories", step))) for path in paths
    )
    return tuple(filter(None, cleaned))


def _listed(row: Row, text: str) -> list[object]:
    # JSON from an export, or Python's own spelling from pandas.
    for parse in (json.loads, ast.literal_eval):
        try:
            if isinstance(value := parse(text), list):
                return value
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    raise row.error("categories", "begins with [ but is not a list")
