"""The job that asks for the nightly run, and gives each requested run a process of its own."""

import logging
import subprocess
import threading
from datetime import date, datetime, time, timedelta
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.database import lock
from router.desk import Desk
from router.locks import try_lock
from router.training import runs
from router.training.models import UNFINISHED, Run, RunStatus, Trigger
from router.training.options import TrainingOptions
from router.training.sentences import Sentence
from router.translatable import translatable
from router.working_hours import WorkingHours

log = logging.getLogger(__name__)

# A desk that was down at the hour still trains if it is back within this time, and not at midday.
LATEST_START = timedelta(hours=4)
# Beyond twice its time budget and this, a run has hung and would block every later one.
GRACE = timedelta(hours=3)

_watchers: WeakKeyDictionary[Desk, threading.Thread] = WeakKeyDictionary()


def start_due_run(desk: Desk) -> bool:
    """The job. It does not wait for the run, so its worker and its heartbeat carry on."""
    with desk.sessions() as db:
        is_running = bool(runs.runs_with(db, RunStatus.RUNNING))
    if is_running:
        with try_lock(desk, runs.TRAINER_LOCK) as is_sole, desk.transaction() as db:
            if not is_sole:
                return False
            runs.end_abandoned(db)
    with desk.transaction() as db:
        request_nightly_run(db)
        waiting = runs.runs_with(db, RunStatus.REQUESTED)
        limit = GRACE + 2 * timedelta(minutes=TrainingOptions.load(db).time_budget_minutes)
    if waiting and not (desk in _watchers and _watchers[desk].is_alive()):
        _watchers[desk] = threading.Thread(
            target=run_apart, args=(desk, waiting[0].id, limit), name="training", daemon=True
        )
        _watchers[desk].start()
    return False


def request_nightly_run(db: Session) -> None:
    if _due_night(db) is None:
        return
    lock(db, runs.REGISTRY_LOCK)
    if (night := _due_night(db)) and not runs.runs_with(db, *UNFINISHED):
        db.add(Run(trigger=Trigger.SCHEDULE, night=night, status=RunStatus.REQUESTED))


def next_run_at(db: Session) -> datetime | None:
    """When the next nightly run is due, in local time; None if they are switched off."""
    if not TrainingOptions.load(db).nightly:
        return None
    last = _last_hour(db)
    return last if _due_night(db) else last + timedelta(days=1)


def _due_night(db: Session) -> date | None:
    last = _last_hour(db)
    if not TrainingOptions.load(db).nightly or clock.now() - last > LATEST_START:
        return None
    return None if db.scalar(sa.select(Run.id).where(Run.night == last.date())) else last.date()


def _last_hour(db: Session) -> datetime:
    """The latest time that the local clock struck the training hour."""
    zone = WorkingHours.load(db).time_zone
    now = clock.now()
    today = datetime.combine(now.astimezone(zone), time(TrainingOptions.load(db).hour), zone)
    return today if today <= now else today - timedelta(days=1)


def run_apart(desk: Desk, run_id: int, limit: timedelta) -> None:
    """Carry out a run in a child process, whose memory goes when it ends, and report its death."""
    command = desk.child_command("train", "--run", str(run_id))
    # The child stops when this pipe closes, however its parent ends.
    with subprocess.Popen(command, env=desk.child_environment(), stdin=subprocess.PIPE) as child:
        log.info("Training run %d is process %d.", run_id, child.pid)
        try:
            status = child.wait(limit.total_seconds())
        except subprocess.TimeoutExpired:
            child.kill()
            status = child.wait()
    if status:
        died = translatable(
            "The training process ended with status {status}: it ran out of memory or time, or "
            "was stopped. The live model is unharmed."
        )
        with desk.transaction() as db:
            runs.end(db, run_id, RunStatus.FAILED, Sentence(died, {"status": status}))
