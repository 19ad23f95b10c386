"""Runs one job, and keeps the record of when each last ran."""

import logging
import socket
import time
from datetime import datetime
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.database import lock
from router.desk import Desk
from router.jobs.catalogue import JOBS
from router.jobs.models import Heartbeat
from router.logs import describe

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 15

_last_beats: WeakKeyDictionary[Desk, dict[str, tuple[float, str | None]]] = WeakKeyDictionary()


def run_job(desk: Desk, name: str) -> bool:
    """True when the job has more to do. A failure is logged and left for the next run."""
    more, failure = False, None
    try:
        more = JOBS[name].run(desk)
    except Exception as error:
        failure = type(error).__name__
        log.error("The job %s failed: %s", name, describe(error))
    try:
        _beat(desk, name, failure)
    except sa.exc.DBAPIError as error:
        log.error("The database is out of reach: %s", type(error.orig).__name__)
    return more


def _beat(desk: Desk, name: str, failure: str | None) -> None:
    beats = _last_beats.setdefault(desk, {})
    last = beats.get(name)
    if last and last[1] == failure and time.monotonic() - last[0] < HEARTBEAT_SECONDS:
        return
    with desk.transaction() as db:
        lock(db, "heartbeats")
        db.merge(Heartbeat(job=name, host=socket.gethostname(), at=clock.now(), failure=failure))
    beats[name] = (time.monotonic(), failure)


def heartbeats(db: Session) -> dict[str, Heartbeat | None]:
    """Each job's last run, or None if it has never run."""
    beats = {beat.job: beat for beat in db.scalars(sa.select(Heartbeat))}
    return {name: beats.get(name) for name in JOBS}


def is_late(beat: Heartbeat, now: datetime) -> bool:
    allowed = 3 * max(JOBS[beat.job].every_seconds, HEARTBEAT_SECONDS)
    return (now - beat.at).total_seconds() > allowed
