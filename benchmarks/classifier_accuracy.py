"""Trains a model with the default settings and scores it on every dev file.

python benchmarks/classifier_accuracy.py FATWAS [--train NAME...] [--encoder NAME] [--save FOLDER]
"""

import argparse
import logging
import tempfile
import time
from pathlib import Path

from classifier_data import read_examples

from classifier.evaluation import evaluate
from classifier.model import Model
from classifier.taxonomy import default_taxonomy
from classifier.training import add_transformer, train_fast


def report(stage: str, model: Model, fatwas: Path) -> None:
    for name in ("ar-dev", "ar-wild-dev", "en-dev"):
        found = evaluate(model, read_examples(fatwas, name))
        figures = (found.accuracy, found.macro_f1, found.branch_accuracy, found.calibration_error)
        print(
            "|", stage, "|", name, *(f"| {100 * share:.1f}" for share in figures), "|", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("fatwas", type=Path, help="the folder of the train and dev files")
    parser.add_argument("--train", nargs="*", default=[], help="none gives the starter model")
    parser.add_argument("--encoder", help="add a transformer stage")
    parser.add_argument("--minutes", type=float, default=45, help="the budget for fine-tuning")
    parser.add_argument("--save", type=Path)
    options = parser.parse_args()

    logging.basicConfig()
    logging.getLogger("classifier").setLevel(logging.INFO)
    examples = read_examples(options.fatwas, *options.train)
    started, cpu_started = time.monotonic(), time.process_time()
    print("| model | file | accuracy | macro-F1 | branch | calibration error |")
    model = train_fast(examples, default_taxonomy())
    report("fast", model, options.fatwas)
    if options.encoder:
        with tempfile.TemporaryDirectory() as workdir:
            model = add_transformer(
                model,
                examples,
                encoder=options.encoder,
                workdir=Path(workdir),
                time_budget_seconds=60 * options.minutes,
            )
        report("cascade", model, options.fatwas)
        print(model.blends)
    print(f"{time.monotonic() - started:.0f} s, {time.process_time() - cpu_started:.0f} s of CPU")
    if options.save:
        model.save(options.save)


if __name__ == "__main__":
    main()
