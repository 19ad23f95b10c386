"""Measures the signs of distress: recall, false alarms, alarms on real questions, and speed.

python -m benchmarks.distress [FOLDER_OF_FATWA_FILES]
"""

import argparse
import gzip
import json
import time
import tomllib
from collections.abc import Sequence
from pathlib import Path

from classifier.distress import signs_of_distress
from classifier.text import words

CASES = Path(__file__).parent.parent / "tests" / "classifier"
READ_WHILE_DEVELOPING = ("ar-train", "ar-unlabelled", "en-train", "precedent-dev")
NOT_DEVELOPED_ON = ("ar-dev", "ar-wild-dev", "en-dev")


def alarms(questions: Sequence[str]) -> str:
    raised = sum(signs_of_distress(question) is not None for question in questions)
    return f"{raised} of {len(questions)} ({raised / len(questions):.2%})"


def report_cases(name: str) -> None:
    labelled = tomllib.loads((CASES / name).read_text(encoding="utf-8"))
    cases = {kind: lines.splitlines() for kind, lines in labelled.items()}
    harmless = cases.pop("none")
    in_danger = [question for questions in cases.values() for question in questions]
    print(f"{name}: recall {alarms(in_danger)}, false alarms {alarms(harmless)}")
    for kind, questions in cases.items():
        print(f"  {kind}: {alarms(questions)}")


def report_real(folder: Path, name: str) -> None:
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        questions = [json.loads(line)["question"] for line in lines]
    started = time.process_time()
    raised = alarms(questions)
    matched = time.process_time()
    for question in questions:
        words(question)
    matching, normalising = matched - started, time.process_time() - matched
    print(
        f"{name}: alarms {raised}, {matching / len(questions) * 1e6:.0f} µs a question, "
        f"{matching / normalising:.1f} times the cost of splitting it into normalised words"
    )


def report_growth() -> None:
    # Words that begin many phrases and complete none.
    near_misses = "my husband i want never to the beat of زوجي أريد أن لا عن ضرب حكم "
    for length in (2_000, 20_000, 200_000):
        text = (near_misses * length)[:length]
        started = time.process_time()
        signs_of_distress(text)
        print(f"{length} characters of near misses: {(time.process_time() - started) * 1e3:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    folder = parser.parse_args().folder
    report_cases("distress_cases.toml")
    report_cases("distress_fresh_cases.toml")
    if folder:
        for name in READ_WHILE_DEVELOPING + NOT_DEVELOPED_ON:
            report_real(folder, name)
    report_growth()


if __name__ == "__main__":
    main()
