"""Add, update, fetch and remove the corpus's fatwas."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from classifier.language import detect_language
from router import clock
from router.corpus.categories import topics_of_paths
from router.corpus.changes import note_change
from router.corpus.labels import CORPUS_LOCK, chosen_labels
from router.corpus.models import FATWA_WORDS, Fatwa, Filing, RemovedFatwa, Sketch
from router.corpus.records import FatwaRecord, key_of, source_tag
from router.corpus.wording import terms_of
from router.database import Base, is_postgres, lock
from router.errors import NotFound

__all__ = [
    "FatwaRecord",
    "Stored",
    "find_fatwa",
    "remove_fatwa",
    "store_fatwas",
    "stored_records",
]

_FIELDS = [field.name for field in fields(FatwaRecord)]
_COLUMNS = [name for name in _FIELDS if name not in ("categories", "topics")]
# Enough to tell the language.
_OPENING = 300


@dataclass(frozen=True)
class Stored:
    """How many fatwas of a batch were new, different and as before."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0

    def __add__(self, other: "Stored") -> "Stored":
        return Stored(
            self.added + other.added, self.updated + other.updated, self.unchanged + other.unchanged
        )


def store_fatwas(db: Session, records: Iterable[FatwaRecord]) -> Stored:
    """Add or update a batch of up to a few thousand, by `stable_id`. The caller commits."""
    arriving = [(record.stable_id, record) for record in records]
    before = stored_records(db, [fatwa_id for fatwa_id, _ in arriving])
    after: dict[str, FatwaRecord] = {}
    for fatwa_id, record in arriving:
        after[fatwa_id] = _merge(fatwa_id, record, after.get(fatwa_id) or before.get(fatwa_id))
    changed = [record for fatwa_id, record in after.items() if record != before.get(fatwa_id)]
    if changed:
        _write(db, changed, before)
    added = len(after) - len(before)
    return Stored(added, len(changed) - added, len(arriving) - len(changed))


def stored_records(db: Session, ids: Sequence[str]) -> dict[str, FatwaRecord]:
    """What is stored under these ids; `topics` is empty where they were mapped."""
    columns = [getattr(Fatwa, name) for name in _COLUMNS]
    query = sa.select(Filing.categories, Filing.topics, Filing.topics_given, *columns)
    rows = db.execute(query.join_from(Fatwa, Filing).where(Fatwa.id.in_(ids)))
    records = (
        FatwaRecord(
            categories=tuple(map(tuple, categories)),
            topics=tuple(topics) if given else (),
            **dict(zip(_COLUMNS, values, strict=True)),
        )
        for categories, topics, given, *values in rows
    )
    return {record.stable_id: record for record in records}


def find_fatwa(db: Session, fatwa_id: str) -> Fatwa:
    # Postgres fails on a NUL, where SQLite finds nothing.
    query = sa.select(Fatwa).where(Fatwa.id == fatwa_id)
    fatwa = None if "\0" in fatwa_id else db.scalar(query)
    if fatwa is None:
        raise NotFound("There is no fatwa {id} in the corpus.", id=fatwa_id)
    return fatwa


def remove_fatwa(db: Session, fatwa_id: str) -> bool:
    """Take a fatwa out of the corpus, its search and future training; False if it is not there.

    To erase one, follow with `FATWA_WORDS.purge`, once for all that were removed.
    """
    lock(db, CORPUS_LOCK)
    number = db.scalar(sa.delete(Fatwa).where(Fatwa.id == fatwa_id).returning(Fatwa.number))
    if number is None:
        return False
    FATWA_WORDS.remove(db, [number])
    note_change(db, [number])
    db.merge(RemovedFatwa(id=fatwa_id))
    db.flush()
    return True


def _merge(fatwa_id: str, record: FatwaRecord, known: FatwaRecord | None) -> FatwaRecord:
    """A file with fewer columns, or a page that lost a field, must not blank what is stored."""
    values: dict[str, Any] = {name: value for name in _FIELDS if (value := getattr(record, name))}
    values["id"] = fatwa_id
    if record.categories:
        values["categories"] = tuple(dict.fromkeys(filter(None, map(tuple, record.categories))))
    if record.topics:
        values["topics"] = tuple(dict.fromkeys(record.topics))
    if known is not None:
        return replace(known, **values)
    if not record.language:
        values["language"] = detect_language(record.question[:_OPENING])
    return FatwaRecord(**values)


def _write(db: Session, records: list[FatwaRecord], before: Mapping[str, FatwaRecord]) -> None:
    from router.corpus.minhash import sketch

    # What takes time is done before the lock, which on SQLite stops the whole desk's writes.
    keys, filings = _filings(db, records)
    now = clock.now()
    rows = [
        {name: getattr(record, name) for name in _COLUMNS} | {"filing_key": key, "stored_at": now}
        for record, key in zip(records, keys, strict=True)
    ]
    asked = {record.stable_id: terms_of(record.question) for record in records}
    searched = [
        [source_tag(record.source), *terms_of(record.title or ""), *asked[record.stable_id]]
        for record in records
    ]
    reworded = [
        record
        for record in records
        if (known := before.get(record.stable_id)) is None or known.question != record.question
    ]
    sketches = sketch([asked[record.stable_id] for record in reworded])

    lock(db, CORPUS_LOCK)
    _upsert(db, Filing, "key", filings)
    _upsert(db, Fatwa, "id", rows)
    stored = sa.select(Fatwa.id, Fatwa.number).where(Fatwa.id.in_([row["id"] for row in rows]))
    numbers = dict(db.execute(stored).all())
    sketch_rows = [
        {
            "number": numbers[record.stable_id],
            # From the text alone, so that copies share a group before they are compared.
            "group_key": key_of(minhash.hex()),
            "compared": False,
            "minhash": minhash,
        }
        for record, minhash in zip(reworded, sketches, strict=True)
    ]
    _upsert(db, Sketch, "number", sketch_rows)
    FATWA_WORDS.put_terms(db, zip(map(numbers.__getitem__, asked), searched, strict=True))
    note_change(db, numbers.values())


def _filings(db: Session, records: list[FatwaRecord]) -> tuple[list[int], list[dict[str, Any]]]:
    """Each record's filing key, and the filings that the database lacks."""
    filed = [(record.source, record.categories, record.topics) for record in records]
    keys = {filing: key_of(*filing) for filing in dict.fromkeys(filed)}
    known = set(db.scalars(sa.select(Filing.key).where(Filing.key.in_(keys.values()))))
    chosen = chosen_labels(db) if len(known) < len(keys) else {}
    new = [
        {
            "key": key,
            "source": source,
            "categories": categories,
            "topics": topics or topics_of_paths(categories, chosen.get(source)),
            "topics_given": bool(topics),
        }
        for (source, categories, topics), key in keys.items()
        if key not in known
    ]
    return [keys[filing] for filing in filed], new


def _upsert(db: Session, model: type[Base], key: str, rows: list[dict[str, Any]]) -> None:
    if not rows:
        return
    table, names = model.metadata.tables[model.__tablename__], list(rows[0])
    insert: postgresql.Insert | sqlite.Insert = sqlite.insert(table)
    if is_postgres(db):
        # One array a column is a third faster than a list of rows.
        arrays = (
            sa.literal([row[name] for row in rows], sa.ARRAY(table.c[name].type, dimensions=1))
            for name in names
        )
        insert = postgresql.insert(table).from_select(
            names, sa.select(*map(sa.func.unnest, arrays))
        )
    others = {name: insert.excluded[name] for name in names if name != key}
    statement = insert.on_conflict_do_update(index_elements=[key], set_=others)
    db.execute(statement, None if is_postgres(db) else rows)
