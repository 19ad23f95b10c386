"""Times a saved model on ar-dev, against a fp32 BERT-base pipeline fed one question at a time.

    OMP_NUM_THREADS=1 python benchmarks/classifier_speed.py FATWAS MODEL [--baseline NAME]

Times are CPU time, so that other work on the machine disturbs them less.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from classifier_data import read_examples

from classifier.model import Model


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def baseline_rate(name: str, texts: Sequence[str]) -> float:
    from transformers import pipeline

    classify = pipeline("text-classification", name, num_labels=52, dtype="float32", device="cpu")
    classify(texts[0])
    return len(texts) / seconds(lambda: [classify(text, truncation=True) for text in texts])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("fatwas", type=Path, help="the folder of ar-dev")
    parser.add_argument("model", type=Path)
    parser.add_argument("--baseline", default="google-bert/bert-base-multilingual-cased")
    options = parser.parse_args()
    texts = [example.text for example in read_examples(options.fatwas, "ar-dev")]

    print(f"load: {1000 * seconds(lambda: Model.load(options.model)):.0f} ms")
    model = Model.load(options.model)
    fast = replace(model, transformer=None, blends={})
    # One pass only: a second would find every word in the caches.
    print(
        f"fast stage, one batch: {len(texts) / seconds(lambda: fast.classify(texts)):.0f} a second"
    )
    single = median(seconds(partial(fast.classify, [text])) for text in texts[::4])
    print(f"fast stage, one question: {1000 * single:.2f} ms")
    deciding = median(seconds(partial(fast.deciding_words, text, "zakat")) for text in texts[::4])
    print(f"deciding words: {1000 * deciding:.2f} ms")

    if model.transformer:
        model.transformer.log_probabilities(texts[:2])
        rate = len(texts) / seconds(lambda: model.classify(texts))
        baseline = baseline_rate(options.baseline, texts[::12])
        print(
            f"cascade: {rate:.0f} a second; baseline: {baseline:.1f}; ratio {rate / baseline:.1f}"
        )


if __name__ == "__main__":
    main()
