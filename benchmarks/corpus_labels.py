"""Compare the topics that the rules give each row's category paths with the row's own topics.

python benchmarks/corpus_labels.py DATA/fatwas
"""

import sys
from pathlib import Path

from corpus_import import read_lines

from router.corpus.categories import topics_of_paths


def main(folder: Path) -> None:
    for name in ("ar-train", "en-train"):
        rows = read_lines(folder / f"{name}.jsonl.gz")
        pairs = [(set(topics_of_paths(row["categories"])), set(row["topics"])) for row in rows]
        mapped = [(found, given) for found, given in pairs if found]
        same = sum(found == given for found, given in mapped)
        shared = sum(bool(found & given) for found, given in mapped)
        print(
            f"{name}: maps {len(mapped) / len(rows):.1%}; of those, the same topics "
            f"{same / len(mapped):.1%}, a topic in common {shared / len(mapped):.1%}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
