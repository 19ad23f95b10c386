"""The job process of a desk with no broker, and the thread that keeps it alive."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from router.desk import Desk
from router.jobs.catalogue import JOBS
from router.jobs.running import run_job
from router.jobs.waking import LONGEST_PAUSE_SECONDS, FolderWaker

log = logging.getLogger(__name__)

POLL_SECONDS = 0.01
RESTART_SECONDS = 1


def run_jobs(desk: Desk) -> NoReturn:
    """Run each job in a thread of its own until the parent closes standard input."""
    assert isinstance(desk.waker, FolderWaker)
    woken = {name: threading.Event() for name in JOBS}

    def repeat(name: str) -> None:
        while True:
            woken[name].clear()
            began = time.monotonic()
            if run_job(desk, name):
                continue
            if woken[name].is_set():
                # Woken again already, so this is a rush: leave the processor to intake awhile.
                time.sleep(min(5 * (time.monotonic() - began), LONGEST_PAUSE_SECONDS))
            woken[name].wait(JOBS[name].every_seconds)

    def follow_parent() -> None:
        # The pipe closes however the parent ends. Stopping mid-job is safe: work is
        # transactional, and leases lapse.
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    for name in JOBS:
        threading.Thread(target=repeat, args=(name,), name=name, daemon=True).start()
    while True:
        for name in desk.waker.collect():
            woken[name].set()
        time.sleep(POLL_SECONDS)


@contextmanager
def supervised_jobs(desk: Desk) -> Iterator[None]:
    """Keep one job process running for the length of the block."""
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            with subprocess.Popen(
                desk.child_command("jobs"), env=desk.child_environment(), stdin=subprocess.PIPE
            ) as child:
                log.info("The job process is %d.", child.pid)
                while child.poll() is None and not stopping.wait(0.2):
                    pass
            if not stopping.wait(RESTART_SECONDS):
                log.error("The job process ended with status %d; restarting.", child.returncode)

    supervisor = threading.Thread(target=supervise, name="supervisor", daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
