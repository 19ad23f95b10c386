"""Time `train --encoder none` on a large corpus, from reading it to promoting the model.

    python benchmarks/training_scale.py DATA/fatwas [--rows 200000]

Each row keeps a real title, answer and label, and joins the halves of two questions with that
label, so that lengths and vocabulary are real. The figures that `train` prints mean nothing here.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from classifier_data import read_examples
from training_gate import add_to_corpus, open_desk

from classifier.examples import Example
from router.corpus.duplicates import group_near_duplicates
from router.training.live import starter_model


def made_rows(real: list[Example], count: int) -> list[Example]:
    chance, alike = random.Random(0), defaultdict(list)
    for row in real:
        alike[row.topics].append(row.text.split())
    rows = []
    for row in chance.choices(real, k=count):
        first, second = row.text.split(), chance.choice(alike[row.topics])
        words = first[: len(first) // 2] + second[len(second) // 2 :]
        rows.append(replace(row, text=" ".join(words)))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=200_000)
    arguments = parser.parse_args()
    real = read_examples(arguments.folder, "ar-train")
    with tempfile.TemporaryDirectory() as home, open_desk(Path(home)) as desk:
        add_to_corpus(desk, "made", made_rows(real, arguments.rows))
        with desk.sessions() as db:
            group_near_duplicates(db)
        starter_model(desk)
        started = time.perf_counter()
        command = desk.child_command("train", "--encoder", "none")
        child = subprocess.Popen(command, env=desk.child_environment())
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        print(
            f"{arguments.rows:,} rows: {time.perf_counter() - started:.0f} s wall, "
            f"{usage.ru_utime + usage.ru_stime:.0f} s CPU, {usage.ru_maxrss / 1024:.0f} MiB peak, "
            f"load average {os.getloadavg()[0]:.1f}"
        )
    raise SystemExit(child.returncode)


if __name__ == "__main__":
    main()
