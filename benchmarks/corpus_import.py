"""Time `corpus import` on a large archive, then the commands and queries that read it.

    python benchmarks/corpus_import.py DATA/fatwas [--rows 850000]

The rows are made from the real ones: each keeps a real answer and category path, and joins the
halves of two questions, so that lengths and vocabulary are real and few questions repeat.
With FATWA_DATABASE_URL set, that database is used; it must be empty and upgraded.
"""

import argparse
import gzip
import json
import os
import random
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from router.corpus.counts import corpus_counts
from router.corpus.labels import map_path, unmapped_paths
from router.corpus.search import search_fatwas
from router.database import lock
from router.desk import Desk
from router.settings import Settings


def read_lines(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_archive(path: Path, folder: Path, count: int) -> None:
    real = read_lines(folder / "ar-train.jsonl.gz") + read_lines(folder / "ar-unlabelled.jsonl.gz")
    chance = random.Random(0)
    with path.open("w", encoding="utf-8") as archive:
        for number in chance.sample(range(count), count):
            row, other = chance.choice(real), chance.choice(real)
            first, second = row["question"].split(), other["question"].split()
            question = " ".join(first[: len(first) // 2] + second[len(second) // 2 :])
            made = row | {"id": f"{row['source']}:{number}", "question": question, "topics": None}
            archive.write(json.dumps(made, ensure_ascii=False) + "\n")


def bare_insert_seconds(archive: Path) -> float:
    """The floor: parse the lines and insert them, with no check, label, index or grouping."""
    started = time.perf_counter()
    path = archive.with_name("bare.sqlite3")
    with closing(sqlite3.connect(path)) as bare, bare, archive.open(encoding="utf-8") as lines:
        bare.execute("CREATE TABLE bare (id PRIMARY KEY, title, question, answer, url)")
        bare.executemany(
            "INSERT INTO bare VALUES (:id, :title, :question, :answer, :url)",
            map(json.loads, lines),
        )
    path.unlink()
    return time.perf_counter() - started


def run_import(desk: Desk, archive: Path, label: str) -> float:
    """Runs the command, while asking for the write lock as a stream of new questions would."""
    started = time.perf_counter()
    command = desk.child_command("corpus", "import", str(archive))
    child = subprocess.Popen(command, env=desk.child_environment())
    waits = []
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        with desk.transaction() as db:
            waits.append(milliseconds(partial(lock, db, "benchmark")))
        time.sleep(0.2)
    seconds = time.perf_counter() - started
    _, status, usage = ended
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit("The import failed.")
    print(
        f"{label}: {seconds:.0f} s wall, {usage.ru_utime + usage.ru_stime:.0f} s CPU, "
        f"{usage.ru_maxrss / 1024:.0f} MiB peak, load average {os.getloadavg()[0]:.1f}; "
        f"another writer waited {spread(waits)}"
    )
    return seconds


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def spread(times: list[float]) -> str:
    return f"{statistics.median(times):.0f} ms at the median, {max(times):.0f} ms at most"


def time_queries(desk: Desk, folder: Path) -> None:
    questions = [row["question"] for row in read_lines(folder / "ar-wild-dev.jsonl.gz")[:40]]
    phrases = ["زكاة الذهب", "الصلاة", "المسح على الجوارب", "طلاق الغضبان", "حكم صلاة الجمعة"]
    with desk.sessions() as db:
        for label, queries, sources in (
            ("a few words", phrases, None),
            ("a whole question", questions, None),
            ("a whole question, in one source", questions, ["binbaz"]),
        ):
            times = [milliseconds(partial(search_fatwas, db, q, sources=sources)) for q in queries]
            print(f"search for {label}: {spread(times)}")
        print(f"counts: {milliseconds(partial(corpus_counts, db)):.0f} ms")
        print(f"unmapped paths: {milliseconds(partial(unmapped_paths, db)):.0f} ms")
        path = unmapped_paths(db)[0]
        mapping = partial(map_path, db, path.source, path.path, ["manners"])
        print(f"mapping a path of {path.fatwas:,} fatwas: {milliseconds(mapping):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=850_000)
    parser.add_argument("--again", action="store_true", help="also time a second import")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Desk.open(Settings(home=Path(scratch, "home")))) as desk,
    ):
        archive = Path(scratch, "archive.jsonl")
        write_archive(archive, arguments.folder, arguments.rows)
        print(f"{arguments.rows:,} rows, {archive.stat().st_size / 2**20:,.0f} MiB")
        floor = bare_insert_seconds(archive)
        seconds = run_import(desk, archive, "import")
        print(f"{seconds / floor:.1f} times a bare parse and insert, which took {floor:.0f} s")
        if arguments.again:
            run_import(desk, archive, "second import")
        time_queries(desk, arguments.folder)


if __name__ == "__main__":
    main()
