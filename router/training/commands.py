"""`train`, and `model` for the versions that it makes."""

import logging
import os
import signal
import sys
import threading
from contextlib import suppress

import click

from router.cli.context import open_desk
from router.cli.progress import watching
from router.desk import Desk
from router.errors import Conflict
from router.training import insights
from router.training.models import Run, RunStatus
from router.training.sentences import percent

log = logging.getLogger(__name__)

NICENESS = 10


@click.command()
@click.option(
    "--encoder",
    metavar="NAME|PATH|none",
    help="The transformer to fine-tune; none for the fast stage alone.  [default: FATWA_ENCODER]",
)
@click.option(
    "--time-budget",
    "minutes",
    metavar="MINUTES",
    type=click.FloatRange(0, min_open=True),
    help="For the transformer stage.  [default: the desk's option, at first 45]",
)
@click.option("--force", is_flag=True, help="Train even if nothing has changed. The gate holds.")
@click.option("--run", "run_id", type=int, hidden=True)
def train(encoder: str | None, minutes: float | None, force: bool, run_id: int | None) -> None:
    """Train on the corpus and the muftis' corrections, and promote the model unless it is worse."""
    with open_desk() as desk:
        if run_id:
            _for_worker(desk, run_id)
            return
        run = _watched(desk, encoder or desk.settings.encoder, minutes, force)
    sentences = run.sentences
    failure = sentences.pop() if run.status is RunStatus.FAILED else None
    for sentence in sentences:
        click.echo(str(sentence))
    if failure:
        raise click.ClickException(str(failure))


def _watched(desk: Desk, encoder: str, minutes: float | None, force: bool) -> Run:
    from router.training.retraining import retrain

    with watching() as watch:
        return retrain(desk, encoder, force=force, time_budget_minutes=minutes, watch=watch)


def _for_worker(desk: Desk, run_id: int) -> None:
    """The outcome is in the run's row, so a status other than 0 means that this process died."""

    def follow_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    # Routing comes first. Threads inherit this, so it goes before any library starts some.
    os.nice(NICENESS)
    threading.Thread(target=follow_parent, daemon=True).start()
    from router.training.retraining import retrain

    # The job was delivered twice, and the other process has the run.
    with suppress(Conflict):
        for sentence in retrain(desk, desk.settings.encoder, run_id=run_id).sentences:
            log.info("Training run %d: %s", run_id, sentence)


@click.group()
def model() -> None:
    """List the trained models, and go back to an earlier one."""


@model.command("list")
def list_versions() -> None:
    """Show each version's state, training rows and held-out accuracy."""
    with open_desk() as desk, desk.sessions() as db:
        click.echo(f"{insights.live_version(db)} is live.")
        for each in insights.versions(db):
            accuracy = "" if each.accuracy is None else percent(each.accuracy)
            click.echo(
                f"{each.name:6}{'damaged' if each.is_damaged else each.state:10}"
                f"{each.trained_at:%Y-%m-%d %H:%M} UTC{each.labelled_rows:>10,} rows"
                f"{accuracy:>8}  {each.encoder or 'fast stage'}"
            )


@model.command()
@click.argument("version", required=False)
def rollback(version: str | None) -> None:
    """Make VERSION live, such as v3 or starter; by default, the one before the live model."""
    with open_desk() as desk, desk.transaction() as db:
        if version:
            insights.make_live(db, version, None)
        else:
            version = insights.roll_back(db, None)
    click.echo(f"{version} is live.")
