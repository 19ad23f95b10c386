"""Offer the gate few, lopsided and shuffled labels, and measure the model that it leaves live.

python benchmarks/training_gate.py DATA/fatwas
"""

import argparse
import random
import shutil
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from classifier_data import read_examples

from classifier.evaluation import evaluate
from classifier.examples import Example
from router.corpus.store import FatwaRecord, store_fatwas
from router.desk import Desk
from router.settings import Settings
from router.training.live import load_live
from router.training.retraining import retrain


def open_desk(home: Path) -> closing[Desk]:
    settings = Settings(home=home, database_url=None, broker_url=None, model_store=None)
    return closing(Desk.open(settings))


def add_to_corpus(desk: Desk, source: str, rows: list[Example]) -> None:
    records = [
        FatwaRecord(
            source=source,
            site_id=str(number),
            question=row.text,
            title=row.title,
            answer=row.answer,
            topics=row.topics,
        )
        for number, row in enumerate(rows)
    ]
    for start in range(0, len(records), 1000):
        with desk.transaction() as db:
            store_fatwas(db, records[start : start + 1000])


def shuffled(rows: list[Example]) -> list[Example]:
    labels = random.Random(1).sample([row.topics for row in rows], len(rows))
    return [replace(row, topics=label) for row, label in zip(rows, labels, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    rows, unseen = read_examples(folder, "ar-train"), read_examples(folder, "ar-dev")
    random.Random(0).shuffle(rows)
    fasting = [row for row in rows if row.topics == ("fasting",)]
    # name: (the desk that it starts from, the rows imported)
    cases = {
        "no labels": (None, []),
        "50 labels": ("no labels", rows[:50]),
        "50 other labels": ("no labels", rows[50:100]),
        "50 labels, all of one topic": ("no labels", fasting[:50]),
        "50 shuffled labels": ("no labels", shuffled(rows[:50])),
        "ar-train": ("no labels", rows),
        "ar-train, then 10,000 shuffled": ("ar-train", shuffled(rows[:10_000])),
        "10,000 shuffled": ("no labels", shuffled(rows[:10_000])),
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name, (before, imported) in cases.items():
            if before:
                shutil.copytree(Path(scratch, before), Path(scratch, name))
            with open_desk(Path(scratch, name)) as desk:
                add_to_corpus(desk, name, imported)
                run = retrain(desk, "none")
                accuracy = evaluate(load_live(desk).model, unseen).accuracy
            print(f"{name:32}{100 * accuracy:.1f} ", *run.sentences, flush=True)


if __name__ == "__main__":
    main()
