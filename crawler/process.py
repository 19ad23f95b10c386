"""Starts a crawl in a process of its own, since Scrapy's reactor cannot be run twice."""

import queue
import subprocess
import sys
import threading
import time
from collections.abc import Generator
from contextlib import suppress
from typing import IO

from crawler.messages import MESSAGE, Order, Report, Visit

BATCH_PAGES = 200
BATCH_SECONDS = 2.0


def crawl(order: Order) -> Generator[list[Visit] | Report]:
    """Visits in batches, then the report; no report means that the process was killed.

    A batch comes every two seconds even if it is empty. Closing the generator ends the crawl.
    """
    # -P: a folder named `crawler` in the working directory must not be imported.
    command = [sys.executable, "-P", "-m", "crawler"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin is not None and child.stdout is not None
        lines: queue.Queue[bytes] = queue.Queue(maxsize=BATCH_PAGES)
        reader = threading.Thread(target=_forward, args=(child.stdout, lines), daemon=True)
        reader.start()
        try:
            with suppress(BrokenPipeError):
                child.stdin.write(order.model_dump_json().encode() + b"\n")
                child.stdin.flush()
            yield from _batches(lines)
        finally:
            child.kill()
            while reader.is_alive():
                with suppress(queue.Empty):
                    lines.get(timeout=0.01)
            with suppress(BrokenPipeError):
                child.stdin.close()


def _forward(output: IO[bytes], lines: queue.Queue[bytes]) -> None:
    for line in output:
        lines.put(line)
    lines.put(b"")


def _batches(lines: queue.Queue[bytes]) -> Generator[list[Visit] | Report]:
    while True:
        visits: list[Visit] = []
        deadline = time.monotonic() + BATCH_SECONDS
        with suppress(queue.Empty):
            while len(visits) < BATCH_PAGES:
                line = lines.get(timeout=max(0, deadline - time.monotonic()))
                # A kill can cut the last line short.
                message = MESSAGE.validate_json(line) if line.endswith(b"\n") else None
                if not isinstance(message, Visit):
                    yield visits
                    if message is not None:
                        yield message
                    return
                visits.append(message)
        yield visits
