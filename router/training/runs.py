"""The life of a run's row: requested, started, ended."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import Role, User
from router.database import lock
from router.errors import Conflict
from router.jobs.waking import wake
from router.oversight.alerts import clear_alert, raise_alert
from router.oversight.audit import audit
from router.questions.access import require
from router.training.models import UNFINISHED, Run, RunStatus, Trigger
from router.training.sentences import Sentence
from router.translatable import translatable

# Held by the one process that may train, for as long as it does.
TRAINER_LOCK = "training"
# Held for one transaction, by whatever changes a run's status or the live version.
REGISTRY_LOCK = "model registry"
FAILURE_ALERT = "training.failed"

INTERRUPTED = Sentence(
    translatable("Training was stopped before it finished. The live model is unharmed."), {}
)


def request_run(db: Session, actor: User) -> int:
    """Ask a worker to train now, and return the run's id."""
    require(actor.holds(Role.ADMIN))
    lock(db, REGISTRY_LOCK)
    if runs_with(db, *UNFINISHED):
        raise Conflict("A training run is already waiting or under way.")
    run = Run(trigger=Trigger.DASHBOARD, requested_by_id=actor.id, status=RunStatus.REQUESTED)
    db.add(run)
    db.flush()
    audit(db, actor, "training.requested", run=run.id)
    wake(db, "train")
    return run.id


def runs_with(db: Session, *statuses: RunStatus) -> list[Run]:
    found = sa.select(Run).where(Run.status.in_(statuses)).order_by(Run.id)
    return list(db.scalars(found.execution_options(populate_existing=True)))


def end_abandoned(db: Session) -> None:
    """For the holder of `TRAINER_LOCK`: a run still marked as running has lost its process."""
    lock(db, REGISTRY_LOCK)
    for run in runs_with(db, RunStatus.RUNNING):
        end(db, run.id, RunStatus.FAILED, INTERRUPTED)


def begin(db: Session, run_id: int | None) -> Run | None:
    """Start the requested run, or a new one; None if it has been started before."""
    end_abandoned(db)
    run = db.get(Run, run_id) if run_id else Run(trigger=Trigger.COMMAND)
    if run is None or (run_id and run.status is not RunStatus.REQUESTED):
        return None
    run.status, run.started_at = RunStatus.RUNNING, clock.now()
    db.add(run)
    db.flush()
    return run


def say(db: Session, run_id: int, sentence: Sentence) -> None:
    run = db.get_one(Run, run_id)
    run.said = [*run.said, list(sentence)]


def end(db: Session, run_id: int, status: RunStatus, sentence: Sentence | None = None) -> None:
    """Close the run, unless that has been done. A failure needs its sentence, and is mailed."""
    lock(db, REGISTRY_LOCK)
    run = db.get_one(Run, run_id, populate_existing=True)
    if run.status not in UNFINISHED:
        return
    run.status, run.finished_at, run.step, run.progress = status, clock.now(), None, None
    if sentence:
        say(db, run_id, sentence)
    if sentence and status is RunStatus.FAILED:
        raise_alert(db, FAILURE_ALERT, sentence.template, **sentence.values)  # type: ignore[arg-type]
    else:
        clear_alert(db, FAILURE_ALERT)
