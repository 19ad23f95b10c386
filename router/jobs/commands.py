"""`worker`, `scheduler`, and the hidden `jobs` that `serve` starts."""

import logging
import os

import click

from router.cli.context import open_desk, read_settings
from router.cores import share_cores
from router.jobs.catalogue import QUEUES
from router.jobs.embedded import run_jobs

log = logging.getLogger(__name__)


def _queues(_context: click.Context, _option: click.Parameter, given: str) -> str:
    names = [name.strip() for name in given.split(",")]
    if unknown := [name for name in names if name not in QUEUES]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(QUEUES)}.")
    return ",".join(names)


@click.command()
@click.option("--queues", default=",".join(QUEUES), show_default=True, callback=_queues)
@click.option(
    "--concurrency",
    # A crawl and a training run may each hold a process for hours, and routing must go on.
    default=4,
    show_default=True,
    type=click.IntRange(1),
    help="Processes. Each one that classifies loads the model; use 1 on a GPU.",
)
def worker(queues: str, concurrency: int) -> None:
    """Run a Celery worker."""
    from router.jobs.celery_app import create_worker

    share_cores(concurrency)
    settings = read_settings()
    app = create_worker(settings)
    with open_desk(settings):
        pass  # A wrong URL or schema should stop the command, not fail in every task.
    log.info("Working on %s in %d processes.", queues, concurrency)
    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--queues={queues}",
            f"--concurrency={concurrency}",
            f"--hostname={os.getpid()}@%h",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


@click.command()
def scheduler() -> None:
    """Run Celery beat, which starts the periodic jobs. A desk needs one."""
    from router.jobs.celery_app import create_celery

    app = create_celery(read_settings())
    log.info("Starting the periodic jobs on schedule.")
    app.start(["--quiet", "beat"])


@click.command()
def jobs() -> None:
    """Run every job in this process until standard input closes."""
    share_cores(2)  # With the web process.
    with open_desk() as desk:
        run_jobs(desk)
