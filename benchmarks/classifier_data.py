"""Reads the fatwa files that the classifier's benchmarks run on."""

import gzip
import json
from pathlib import Path

from classifier.examples import Example


def read_examples(folder: Path, *names: str) -> list[Example]:
    examples = []
    for name in names:
        with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            examples += [
                Example(row["question"], tuple(row["topics"]), row.get("title"), row.get("answer"))
                for row in map(json.loads, lines)
            ]
    return examples
