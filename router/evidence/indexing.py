"""Keeps this host's index of precedents in step with the corpus."""

import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from filelock import FileLock, Timeout
from pydantic import BaseModel
from sqlalchemy.orm import Session

from evidence.precedents.index import Entry, Index, Writer, open_index
from evidence.precedents.keys import Precedent
from router.corpus.changes import changes_since, latest_change
from router.corpus.models import Change, Fatwa
from router.desk import Desk

BATCH = 4000
# The lexicon learns from at most this many fatwas, and again each time the corpus grows this much.
SAMPLE = 20_000
GROWTH = 1.25
# More work than this goes to a process of its own, so that it cannot slow routing.
MOST_IN_PLACE = 500

_opened: WeakKeyDictionary[Desk, Index | None] = WeakKeyDictionary()
_indexers: WeakKeyDictionary[Desk, threading.Thread] = WeakKeyDictionary()


class Mark(BaseModel):
    """How far an index has got."""

    change: str
    learnt_at_size: int


def current_index(desk: Desk) -> Index | None:
    index = _opened[desk] = open_index(_folder(desk), _opened.get(desk))
    return index


def unindexed(db: Session, index: Index | None) -> sa.Select[Change] | None:
    """The changes that the index lacks; None if it must be built afresh."""
    if index is None:
        return None
    return changes_since(db, Mark.model_validate_json(index.mark).change)


def follow_corpus(desk: Desk) -> bool:
    """The job."""
    with desk.sessions() as db:
        work = _work_left(db, current_index(desk))
    if work is None or (desk in _indexers and _indexers[desk].is_alive()):
        return False
    try:
        with _lock(desk).acquire(blocking=False):
            if work <= MOST_IN_PLACE:
                _catch_up(desk, lambda done: None)
                return False
    except Timeout:
        return False
    indexer = subprocess.Popen(
        desk.child_command("evidence", "index"),
        env=desk.child_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )
    _indexers[desk] = threading.Thread(target=indexer.wait, daemon=True)
    _indexers[desk].start()
    return False


def update_index(
    desk: Desk, progress: Callable[[float], None] = lambda done: None, *, afresh: bool = False
) -> int:
    """Bring the index up to date, however long that takes, and return its number of fatwas."""
    with _lock(desk):
        _catch_up(desk, progress, afresh)
    return len(current_index(desk) or ())


def _work_left(db: Session, index: Index | None) -> int | None:
    """About how many fatwas must be read; None if the index is up to date."""
    changes = unindexed(db, index)
    if index is None or changes is None:
        return db.scalar(sa.select(sa.func.max(Fatwa.number))) or 0
    changed: int | None = db.scalar(changes.with_only_columns(sa.func.sum(Change.size)))
    if changed and _has_outgrown(index, len(index) + changed):
        return len(index) + changed
    return changed


def _has_outgrown(index: Index, size: int) -> bool:
    return size > GROWTH * Mark.model_validate_json(index.mark).learnt_at_size


def _catch_up(desk: Desk, progress: Callable[[float], None], afresh: bool = False) -> None:
    index = None if afresh else current_index(desk)
    with desk.sessions() as db:
        # Read first: whatever changes from here on is read again next time, which is harmless.
        reached = latest_change(db)
        changes = unindexed(db, index)
        if changes is None:
            index, numbers = None, _every_number(db)
        else:
            numbers = sorted({number for each in db.scalars(changes) for number in each.numbers})
        if index is not None and not numbers:
            return
        writer = Writer(_folder(desk), index)
        writer.remove(numbers)
        for batch, entries in enumerate(_entries(db, numbers)):
            progress(0.9 * batch * BATCH / len(numbers))
            writer.add(entries)
        if index is None or _has_outgrown(index, len(writer)):
            every = _every_number(db)
            sample = _entries(db, every[:: len(every) // SAMPLE + 1])
            writer.learn([entry.words for entries in sample for entry in entries])
            size = len(every)
        else:
            size = Mark.model_validate_json(index.mark).learnt_at_size
    writer.commit(Mark(change=reached, learnt_at_size=size).model_dump_json())
    progress(1)


def _every_number(db: Session) -> list[int]:
    return sorted(db.scalars(sa.select(Fatwa.number)))


def _entries(db: Session, numbers: Sequence[int]) -> Iterator[list[Entry]]:
    """Those of the fatwas that still exist."""
    query = sa.select(Fatwa.number, Fatwa.source, Fatwa.title, Fatwa.question, Fatwa.answer)
    for start in range(0, len(numbers), BATCH):
        rows = db.execute(query.where(Fatwa.number.in_(numbers[start : start + BATCH]))).all()
        # No transaction stays open through minutes of indexing.
        db.rollback()
        yield [
            Entry(row.number, row.source, Precedent(row.title, row.question, row.answer))
            for row in rows
        ]


def _folder(desk: Desk) -> Path:
    return desk.settings.home / "precedents"


def _lock(desk: Desk) -> FileLock:
    # Not the database's lock: every host has an index of its own.
    return FileLock(desk.settings.home / "precedents.lock")
