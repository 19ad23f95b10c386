"""Fits the passage ranker, and the point below which it answers that nothing was found."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
from numpy.typing import NDArray

from evidence import quran
from evidence.examples import PassageExample
from evidence.fitting import fit_logistic, fit_ranking
from evidence.library.shelf import Library
from evidence.models import Fitted, Plan, require_examples
from evidence.passages.finder import grounds
from evidence.passages.signals import Signals
from evidence.storage import nested, packed
from evidence.terms import Floats

_FOLDS = 4
_PENALTY = 5.0
_RANKS = 10
# Saying that the Quran is silent when it is not is the worse mistake.
_MOST_REFUSED = 0.12


def train_passages(library: Library, examples: Sequence[PassageExample], plan: Plan) -> Fitted:
    require_examples(sum(bool(example.answers) for example in examples), "answered questions")
    encoder = plan.fetch_encoder()
    signals = Signals(library, examples)
    questions = [example.question for example in examples]
    lexical: list[Floats] = []
    for question in questions:
        plan.progress("Measuring the passages", len(lexical) / len(questions))
        itself = [number for number, other in enumerate(questions) if other == question]
        lexical.append(signals.of(question, hidden=itself))
    plan.progress("Measuring the passages", 1)
    variants = {"lexical": np.array(lexical)}
    arrays = {"examples": packed(list(map(astuple, examples)))}
    if encoder:
        paraphrases = list(map(library.paraphrase, quran.verses()))
        verses = encoder.embed(paraphrases, plan.step("Encoding the verses"))
        plan.progress("Encoding the verses", 1)
        # What all verses share says nothing, and in a plain BERT it is most of each vector.
        verses -= verses.mean(axis=0)
        arrays["verses"] = verses = verses / (np.linalg.norm(verses, axis=1, keepdims=True) + 1e-9)
        by_encoder = [signals.of_encoder(asked, verses) for asked in encoder.embed(questions)]
        variants["neural"] = np.concatenate([lexical, by_encoder], axis=2)
    figures: dict[str, float] = {}
    for variant, measured in variants.items():
        fitted = _fit(questions, measured, signals.relevant)
        arrays |= nested(variant, fitted.arrays)
        figures |= {f"{variant} {name}": value for name, value in fitted.figures.items()}
    return Fitted(arrays, figures, encoder)


def _fit(questions: Sequence[str], signals: Floats, relevant: NDArray[np.bool_]) -> Fitted:
    answerable = relevant.sum(axis=1) > 0
    # Runs, not a shuffle: question files keep like questions together.
    folds = (np.cumsum(answerable) - 1).clip(0) * _FOLDS // answerable.sum()
    scores = np.empty(relevant.shape, np.float32)
    for fold in range(_FOLDS):
        taught = answerable & (folds != fold)
        weights = fit_ranking(signals[taught], relevant[taught], _PENALTY)
        scores[folds == fold] = signals[folds == fold] @ weights
    precisions = average_precisions(scores, relevant)

    reasons = np.array(list(map(grounds, questions, signals, scores)))
    doubt = fit_logistic(reasons, ~answerable)
    doubts = reasons @ doubt[:-1]

    def outcome(limit: float) -> tuple[float, float]:
        earned = np.where(doubts > limit, ~answerable, precisions)
        return float(earned.mean()), float(earned[answerable].mean())

    limits = [1e9, *np.quantile(doubts, np.linspace(1, 1 - _MOST_REFUSED, 7)[1:])]
    limit = max(limits, key=lambda limit: sum(outcome(limit)))
    doubt[-1] = -limit
    weights = fit_ranking(signals[answerable], relevant[answerable], _PENALTY)
    figures = dict(zip(("MAP@10", "MAP@10 on answerable"), outcome(limit), strict=True))
    return Fitted({"weights": weights, "doubt": doubt}, figures)


def average_precisions(scores: Floats, relevant: NDArray[np.bool_]) -> Floats:
    hits = np.take_along_axis(relevant, np.argsort(-scores, axis=1)[:, :_RANKS], axis=1)
    precisions = hits * hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    averages: Floats = precisions.sum(axis=1) / np.maximum(relevant.sum(axis=1), 1)
    return averages
