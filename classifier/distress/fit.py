"""Fits weights.tsv to the model-written cases: python -m classifier.distress.fit"""

import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from classifier.distress.cues import WEIGHTS, cues_in, read_word
from classifier.distress.vocabulary import FOLDER, KINDS, loose_words
from classifier.starter.material import starter_material
from classifier.taxonomy import default_taxonomy

_PENALTY = 4.0
# Family and feelings fill harmless letters too, so an idea counts for less apart from its harm.
_LONE_IDEA_SCALE = 0.4
_SMALLEST_WEIGHT = 0.03
_HEAD = """\
# Written by python -m classifier.distress.fit. The features of a word of harm:
# =itself  *stem  ^first letter  $ending  -previous word  +next word  @word beside it
# <idea just before  >idea just after  ~idea around; with a harm in front, only for that harm.
"""

# The features of each cue in one question.
_Cues = list[list[str]]


def read_cases(*paths: Path) -> dict[str, str]:
    """Each question of the files with its kind of danger, or "none"."""
    return {
        question: kind
        for path in paths
        for kind, lines in tomllib.loads(path.read_text(encoding="utf-8")).items()
        for question in lines.splitlines()
    }


def training_cases() -> dict[str, str]:
    ordinary = {example.text: "none" for example in starter_material(default_taxonomy()).questions}
    return ordinary | read_cases(*sorted(FOLDER.glob("cases/*.toml")))


def fit(cases: Mapping[str, str]) -> dict[str, dict[str, float]]:
    labelled = [
        (cues, kind)
        for text, kind in cases.items()
        if (cues := [features for _, features in cues_in(list(map(read_word, loose_words(text))))])
    ]
    in_danger = [(cues, kind) for cues, kind in labelled if kind != "none"]
    return {"danger": _regress([(cues, kind != "none") for cues, kind in labelled])} | {
        name: _regress([(cues, kind == name) for cues, kind in in_danger], 3 * _SMALLEST_WEIGHT)
        for name in KINDS
    }


def _regress(
    questions: Sequence[tuple[_Cues, bool]], smallest: float = _SMALLEST_WEIGHT
) -> dict[str, float]:
    """Logistic regression in which a question's odds are the sum of its cues' odds.

    No case says which of its words is the telling one; this lets the fit find it.
    """
    cues = [features for own, _ in questions for features in own]
    owner = np.repeat(np.arange(len(questions)), [len(own) for own, _ in questions])
    truth = np.array([label for _, label in questions], dtype=float)
    seen = Counter(name for own, _ in questions for name in set().union(*own))
    names = sorted(name for name, count in seen.items() if count > 1)
    column = {name: number for number, name in enumerate(names)}
    cells = [(row, column[name]) for row, own in enumerate(cues) for name in own if name in column]
    scale = np.array([_LONE_IDEA_SCALE if name[0] in "<>~" else 1.0 for name in names])
    rows, columns = np.array(sorted(cells)).T
    matrix = csr_array((scale[columns], (rows, columns)), shape=(len(cues), len(names)))

    def loss(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights, bias = point[:-1], point[-1]
        cue_odds = np.exp(matrix @ weights + bias)
        odds = np.bincount(owner, cue_odds)
        slope = (1 / (1 + odds) - truth / odds)[owner] * cue_odds
        value = np.sum(np.log1p(odds) - truth * np.log(odds)) + _PENALTY / 2 * weights @ weights
        return float(value), np.append(matrix.T @ slope + _PENALTY * weights, slope.sum())

    point = minimize(loss, np.zeros(len(names) + 1), jac=True, method="L-BFGS-B").x
    fitted = zip([*names, "bias"], [*point[:-1] * scale, point[-1]], strict=True)
    return {name: round(float(weight), 2) for name, weight in fitted if abs(weight) >= smallest}


def main() -> None:
    fitted = fit(training_cases())
    rows = [["feature", *fitted]] + [
        [name, *(str(weights.get(name, "")) for weights in fitted.values())]
        for name in sorted(set().union(*fitted.values()))
    ]
    WEIGHTS.write_text(_HEAD + "".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main()
