"""Measures the signs of distress: recall, false alarms, alarms on real questions, and speed.

python -m benchmarks.distress [FOLDER_OF_FATWA_FILES]
"""

import argparse
import gzip
import json
import time
from collections.abc import Sequence
from pathlib import Path

from classifier.distress import signs_of_distress
from classifier.distress.fit import read_cases
from classifier.distress.phrases import danger_in_phrases, slots_filled_by
from classifier.distress.vocabulary import KINDS, loose_words
from classifier.text import words

CASES = Path(__file__).with_name("distress_cases.toml")
READ_WHILE_DEVELOPING = ("ar-train", "ar-unlabelled", "en-train", "precedent-dev")
NOT_DEVELOPED_ON = ("ar-dev", "ar-wild-dev", "en-dev")


def share(raised: int, questions: Sequence[str]) -> str:
    return f"{raised} of {len(questions)} ({raised / len(questions):.2%})"


def alarms(questions: Sequence[str]) -> str:
    return share(sum(signs_of_distress(question) is not None for question in questions), questions)


def phrase_alarms(questions: Sequence[str]) -> str:
    read = ([slots_filled_by(word) for word in loose_words(question)] for question in questions)
    return share(sum(danger_in_phrases(slots) is not None for slots in read), questions)


def report_cases() -> None:
    cases = read_cases(CASES)
    in_danger = [text for text, kind in cases.items() if kind != "none"]
    groups: dict[str, list[str]] = {
        "in danger": in_danger,
        **{str(name): [text for text in in_danger if cases[text] == name] for name in KINDS},
        "Arabic": [text for text in in_danger if not text.isascii()],
        "English": [text for text in in_danger if text.isascii()],
        "harmless": [text for text, kind in cases.items() if kind == "none"],
    }
    for name, questions in groups.items():
        print(f"{name}: alarms {alarms(questions)}, phrases alone {phrase_alarms(questions)}")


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
        f"{matching / normalising:.1f} times the cost of splitting it into normalised words; "
        f"phrases alone {phrase_alarms(questions)}"
    )


def report_growth() -> None:
    # Words that begin many phrases and complete none, with cues to weigh among them.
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
    report_cases()
    if folder:
        for name in READ_WHILE_DEVELOPING + NOT_DEVELOPED_ON:
            report_real(folder, name)
    report_growth()


if __name__ == "__main__":
    main()
