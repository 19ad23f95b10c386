"""Measures a model on labelled examples. Every figure is a share, from 0 to 1."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from classifier.errors import InvalidExamples
from classifier.examples import Example
from classifier.model import Model, Prediction
from classifier.taxonomy import Taxonomy

_BINS = 10


@dataclass(frozen=True)
class TopicFigures:
    topic: str
    support: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class BranchFigures:
    """Of the rows whose label lies within one branch, the share given a topic that it allows."""

    branch: str
    support: int
    accuracy: float


@dataclass(frozen=True)
class Confusion:
    truth: str
    guess: str
    count: int


@dataclass(frozen=True)
class CalibrationBin:
    """The guesses whose confidence fell in one tenth of the range."""

    count: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Report:
    """Topic figures use the rows that allow exactly one topic, and are 0 when there are none.

    `branch_accuracy` and `allowed_accuracy` use every labelled row. Precision, recall and F1 are
    averaged over the topics that occur in the labels.
    """

    rows: int
    single_topic_rows: int
    accuracy: float
    precision: float
    recall: float
    macro_f1: float
    branch_accuracy: float
    allowed_accuracy: float
    calibration_error: float
    topics: tuple[TopicFigures, ...]
    branches: tuple[BranchFigures, ...]
    confusions: tuple[Confusion, ...]
    calibration: tuple[CalibrationBin, ...]


def evaluate(model: Model, examples: Sequence[Example]) -> Report:
    """Classify the examples' questions and score the guesses; unlabelled rows are left out."""
    labelled = [example for example in examples if model.taxonomy.resolve_all(example.topics)]
    return score(model.classify([example.text for example in labelled]), labelled, model.taxonomy)


def score(
    predictions: Sequence[Prediction], examples: Sequence[Example], taxonomy: Taxonomy
) -> Report:
    """Score guesses already made, perhaps by a model that is older than `taxonomy`."""
    rows = [
        (allowed, taxonomy.resolve(prediction.topic) or prediction.topic, prediction.confidence)
        for prediction, example in zip(predictions, examples, strict=True)
        if (allowed := taxonomy.resolve_all(example.topics))
    ]
    if not rows:
        raise InvalidExamples("No example is labelled with a topic of the taxonomy.")
    single = [(allowed[0], guess, sure) for allowed, guess, sure in rows if len(allowed) == 1]
    outcomes = Counter((truth, guess) for truth, guess, _ in single)
    topics = _topic_figures(outcomes, taxonomy)
    bins = _calibration([(sure, truth == guess) for truth, guess, sure in single])

    branch_of = {topic.slug: topic.branch for topic in taxonomy.topics}
    in_branch = []
    by_branch = defaultdict(list)
    for allowed, guess, _ in rows:
        branches = {branch_of[topic] for topic in allowed}
        in_branch.append(branch_of.get(guess) in branches)
        if len(branches) == 1:
            by_branch[branches.pop()].append(guess in allowed)

    return Report(
        rows=len(rows),
        single_topic_rows=len(single),
        accuracy=_mean([truth == guess for truth, guess, _ in single]),
        precision=_mean([topic.precision for topic in topics]),
        recall=_mean([topic.recall for topic in topics]),
        macro_f1=_mean([topic.f1 for topic in topics]),
        branch_accuracy=_mean(in_branch),
        allowed_accuracy=_mean([guess in allowed for allowed, guess, _ in rows]),
        calibration_error=sum(b.count * abs(b.confidence - b.accuracy) / len(single) for b in bins),
        topics=topics,
        branches=tuple(
            BranchFigures(branch.slug, len(hits), _mean(hits))
            for branch in taxonomy.branches
            if (hits := by_branch[branch.slug])
        ),
        confusions=tuple(
            Confusion(truth, guess, count)
            for (truth, guess), count in outcomes.most_common()
            if truth != guess
        ),
        calibration=bins,
    )


def _topic_figures(
    outcomes: Counter[tuple[str, str]], taxonomy: Taxonomy
) -> tuple[TopicFigures, ...]:
    truths = Counter(truth for truth, _ in outcomes.elements())
    guesses = Counter(guess for _, guess in outcomes.elements())
    return tuple(
        TopicFigures(
            topic,
            support=truths[topic],
            precision=outcomes[topic, topic] / max(guesses[topic], 1),
            recall=outcomes[topic, topic] / truths[topic],
            f1=2 * outcomes[topic, topic] / (truths[topic] + guesses[topic]),
        )
        for topic in taxonomy.slugs
        if truths[topic]
    )


def _calibration(guesses: Sequence[tuple[float, bool]]) -> tuple[CalibrationBin, ...]:
    bins = defaultdict(list)
    for confidence, right in guesses:
        bins[min(int(confidence * _BINS), _BINS - 1)].append((confidence, right))
    return tuple(
        CalibrationBin(len(found), _mean([c for c, _ in found]), _mean([r for _, r in found]))
        for _, found in sorted(bins.items())
    )


def _mean(values: Sequence[float]) -> float:
    return fmean(values) if values else 0.0
