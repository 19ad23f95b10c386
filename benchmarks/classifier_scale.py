"""Times training the fast stage on a large corpus, made by varying the real rows.

    OMP_NUM_THREADS=1 python benchmarks/classifier_scale.py FATWAS [--rows 200000]

One word in ten is misspelt in each copy, so that the vocabulary grows faster than a real one.
"""

import argparse
import random
import resource
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from classifier_data import read_examples

from classifier.evaluation import evaluate
from classifier.taxonomy import default_taxonomy
from classifier.training import train_fast


def misspelt(text: str, draw: random.Random) -> str:
    words = text.split()
    for place in draw.sample(range(len(words)), len(words) // 10):
        at = draw.randrange(len(words[place]))
        words[place] = words[place][:at] + draw.choice(text) + words[place][at + 1 :]
    return " ".join(words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("fatwas", type=Path, help="the folder of the train and dev files")
    parser.add_argument("--rows", type=int, default=200_000)
    options = parser.parse_args()
    draw = random.Random(0)
    real = read_examples(options.fatwas, "ar-train", "en-train")
    examples = [
        replace(example, text=misspelt(example.text, draw), group=str(number))
        for number, example in islice(cycle(enumerate(real)), options.rows)
    ]

    started, cpu_started = time.monotonic(), time.process_time()
    model = train_fast(examples, default_taxonomy())
    print(f"{time.monotonic() - started:.0f} s, {time.process_time() - cpu_started:.0f} s of CPU")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB")
    accuracy = evaluate(model, read_examples(options.fatwas, "ar-dev")).accuracy
    print(f"ar-dev accuracy: {100 * accuracy:.1f}")


if __name__ == "__main__":
    main()
