"""Tells workers, once a transaction has committed, that a job has work to do."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import event
from sqlalchemy.orm import Session, SessionTransaction, sessionmaker

from router.jobs.catalogue import JOBS
from router.settings import Settings

if TYPE_CHECKING:
    from celery import Celery

log = logging.getLogger(__name__)

# A lone wake is acted on at once. In a rush, waiting up to this long makes fewer, larger batches,
# which cost far less a question.
LONGEST_PAUSE_SECONDS = 0.25
_PAUSE_PER_WAKE_SECONDS = 0.01


def wake(db: Session, job: str) -> None:
    """Run the job soon after this transaction commits."""
    assert job in JOBS, job
    db.info.setdefault("wake", set()).add(job)


class FolderWaker:
    """Leaves a file for the embedded job process, so any process on the host can wake it."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "wake"
        self._folder.mkdir(exist_ok=True)

    def send(self, jobs: Collection[str]) -> None:
        for job in jobs:
            # The work is committed, and the periodic run will find it.
            with suppress(OSError):
                (self._folder / job).touch()

    def collect(self) -> list[str]:
        """The jobs woken since the last call."""
        woken = [path for path in self._folder.iterdir() if path.name in JOBS]
        for path in woken:
            path.unlink(missing_ok=True)
        return [path.name for path in woken]

    def flush(self) -> None:
        """Nothing is ever in flight."""


class BrokerWaker:
    """Sends Celery messages from a thread, so that a slow or dead broker delays no request."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pending: Counter[str] = Counter()
        self._guard = threading.Lock()
        self._sender = ThreadPoolExecutor(1, "waker")

    @cached_property
    def _celery(self) -> "Celery":
        from router.jobs.celery_app import create_celery

        return create_celery(self._settings)

    def send(self, jobs: Collection[str]) -> None:
        with self._guard:
            if not self._pending:
                self._sender.submit(self._send_pending)
            self._pending.update(jobs)

    def flush(self) -> None:
        self._sender.submit(int).result()

    def _send_pending(self) -> None:
        with self._guard:
            jobs, self._pending = self._pending, Counter()
        try:
            for job in jobs:
                self._celery.send_task(job, queue=JOBS[job].queue, retry=False)
        except Exception as error:
            log.warning("The broker took no message (%s); the scheduler will catch up.", error)
        time.sleep(min(max(jobs.values()) * _PAUSE_PER_WAKE_SECONDS, LONGEST_PAUSE_SECONDS))


def send_after_commit(sessions: sessionmaker[Session], waker: FolderWaker | BrokerWaker) -> None:
    @event.listens_for(sessions, "after_commit")
    def send(db: Session) -> None:
        if jobs := db.info.get("wake"):
            waker.send(jobs)

    @event.listens_for(sessions, "after_transaction_end")
    def forget(db: Session, transaction: SessionTransaction) -> None:
        # `info` holds only what is true of one transaction: its wakes, locks and look-ups.
        if transaction.parent is None:
            db.info.clear()
