"""Decides whether a candidate may replace the live model, and says why in a sentence."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from classifier.evaluation import Report, score
from classifier.model import Model, Prediction
from classifier.taxonomy import Taxonomy
from router.topics.catalogue import resolved_probabilities
from router.training.holding_out import Split
from router.training.ledger import Ledger
from router.training.material import Labelled, Origin
from router.training.sentences import Sentence, percent
from router.translatable import translatable

# Two equally good models differ by about this much on the same few hundred rows.
TIE = 0.01
# On a part of the rows, a loss counts when it is this large and so many standard errors wide.
# Branches get more room, because with nine of them one is often unlucky.
BAD_LOSS, BAD_LOSS_ERRORS = 0.02, 2.0
BAD_BRANCH_LOSS, BAD_BRANCH_ERRORS = 0.05, 2.5
RECENT = timedelta(days=30)
# A model that is right two times in three leaves two topics rightly untouched for each correction.
UNTOUCHED_PER_CORRECTION = 2
# Real labels, however noisy, agree with a model far more often than this; shuffled ones far less.
LEAST_AGREEMENT = 0.2
FEWEST_TO_DOUBT, MOST_TO_DOUBT = 20, 2000


@dataclass(frozen=True)
class Guess:
    """One model on one row: was it right, and how much probability did the label get?"""

    right: bool
    probability: float


@dataclass(frozen=True)
class Duel:
    row: Labelled
    live: Guess
    candidate: Guess
    # Whether the row came, or its label changed, after the live model was trained.
    is_new: bool


@dataclass(frozen=True)
class Tally:
    """Some duels, added up."""

    rows: int
    live: float
    candidate: float
    standard_error: float
    probability_gained: float

    @classmethod
    def of(cls, duels: Sequence[Duel]) -> "Tally":
        weighed = list(zip(_weights(duels), duels, strict=True))
        total = sum(weight for weight, _ in weighed) or 1
        return cls(
            sum(weight > 0 for weight, _ in weighed),
            sum(weight for weight, duel in weighed if duel.live.right) / total,
            sum(weight for weight, duel in weighed if duel.candidate.right) / total,
            math.hypot(*(w for w, d in weighed if d.live.right != d.candidate.right)) / total,
            sum(w * (d.candidate.probability - d.live.probability) for w, d in weighed) / total,
        )

    @property
    def loss(self) -> float:
        return self.live - self.candidate

    def is_bad(self, loss: float = BAD_LOSS, errors: float = BAD_LOSS_ERRORS) -> bool:
        return self.loss > max(loss, errors * self.standard_error)

    def told(self, template: str, **values: str) -> Sentence:
        figures = {"live": percent(self.live), "candidate": percent(self.candidate)}
        return Sentence(template, {"rows": self.rows, **figures, **values})


@dataclass(frozen=True)
class Verdict:
    # None when the candidate passes.
    objection: Sentence | None
    tally: Tally
    report: Report | None
    # No other model is worth training on these labels.
    labels_are_noise: bool


def judge(candidate: Model, live: Model, ledger: Ledger, split: Split, now: datetime) -> Verdict:
    """`ledger` is the live model's. Both models are read in the candidate's topics."""
    taxonomy, rows = candidate.taxonomy, split.held_out
    predictions = candidate.classify([row.example.text for row in rows])
    duels = [
        Duel(row, old, _guess(prediction, row, taxonomy), not met)
        for row, old, prediction, met in zip(
            rows, _guesses(live, rows, taxonomy), predictions, ledger.has_met(rows), strict=True
        )
    ]
    noise = _noise(live, ledger, split, duels, taxonomy)
    topics_changed = candidate.taxonomy.topics != live.taxonomy.topics
    objection = noise or next(objections(duels, taxonomy, now, topics_changed), None)
    counted = [at for at, weight in enumerate(_weights(duels)) if weight]
    examples = [rows[at].example for at in counted]
    report = score([predictions[at] for at in counted], examples, taxonomy) if counted else None
    return Verdict(objection, Tally.of(duels), report, noise is not None)


def objections(
    duels: Sequence[Duel], taxonomy: Taxonomy, now: datetime, topics_changed: bool = False
) -> Iterator[Sentence]:
    overall = Tally.of(duels)
    if topics_changed:
        # An admin asked for this model, and old labels cannot show what a new topic gains.
        is_worse = overall.is_bad()
    elif not overall.rows:
        yield Sentence(translatable("There are too few labels yet to judge a new model."), {})
        return
    else:
        # Routing uses the probabilities, which are steadier than the best guess: they break ties.
        is_worse = overall.loss > (TIE if overall.probability_gained >= 0 else 0)
    if is_worse:
        yield overall.told(
            translatable(
                "The new model was worse on {rows} held-out questions: "
                "{candidate} right against the live model's {live}."
            )
        )

    # Gains on new rows must not hide the harm that they did to the old.
    if (earlier := Tally.of([duel for duel in duels if not duel.is_new])).is_bad():
        yield earlier.told(
            translatable(
                "The new model was worse on the {rows} held-out questions that the desk had "
                "before: {candidate} right against the live model's {live}."
            )
        )
    recent = [d for d in duels if d.row.received_at and now - d.row.received_at < RECENT]
    if (lately := Tally.of(recent)).is_bad():
        yield lately.told(
            translatable(
                "The new model was worse on {rows} of the desk's own recent questions: "
                "{candidate} right against the live model's {live}."
            )
        )
    for branch in taxonomy.branches:
        topics = {topic.slug for topic in taxonomy.topics if topic.branch == branch.slug}
        within = Tally.of([duel for duel in duels if topics.issuperset(duel.row.example.topics)])
        if within.is_bad(BAD_BRANCH_LOSS, BAD_BRANCH_ERRORS):
            yield within.told(
                translatable(
                    "The new model was much worse in the branch {branch}, on {rows} held-out "
                    "questions: {candidate} right against the live model's {live}."
                ),
                branch=branch.slug,
            )


def _weights(duels: Sequence[Duel]) -> list[float]:
    """An untouched topic is a model's own guess, and corrections alone are only its mistakes.

    So untouched rows count just as far as corrections show that the muftis were looking.
    """
    counts = Counter(duel.row.origin for duel in duels)
    vouched = UNTOUCHED_PER_CORRECTION * counts[Origin.CORRECTED] - counts[Origin.CONFIRMED]
    untouched = min(max(vouched, 0) / max(counts[Origin.UNTOUCHED], 1), 1)
    return [untouched if duel.row.origin is Origin.UNTOUCHED else 1 for duel in duels]


def _noise(
    live: Model, ledger: Ledger, split: Split, duels: Sequence[Duel], taxonomy: Taxonomy
) -> Sentence | None:
    """Object to new corpus labels that the live model cannot foresee nor the candidate learn.

    On such labels the worse model wins the duels, by guessing the commonest topic.
    """
    rows = [*split.trained, *split.held_out]
    known = set(taxonomy.resolve_all(live.taxonomy.slugs))
    new = [
        row
        for row, met in zip(rows, ledger.has_met(rows), strict=True)
        if not met and row.origin is Origin.CORPUS and known.issuperset(row.example.topics)
    ]
    learnt = Tally.of([d for d in duels if d.is_new and d.row.origin is Origin.CORPUS])
    if len(new) < FEWEST_TO_DOUBT or learnt.candidate >= 2 * LEAST_AGREEMENT:
        return None
    sample = new[:: math.ceil(len(new) / MOST_TO_DOUBT)]
    agreement = sum(guess.right for guess in _guesses(live, sample, taxonomy)) / len(sample)
    if agreement >= LEAST_AGREEMENT:
        return None
    return Sentence(
        translatable(
            "The {rows} new corpus labels look shuffled or misaligned: the live model agrees with "
            "{agreement} of them, and training on them did not help. Import them again with the "
            "right topics."
        ),
        {"rows": len(new), "agreement": percent(agreement)},
    )


def _guesses(model: Model, rows: Sequence[Labelled], taxonomy: Taxonomy) -> list[Guess]:
    predictions = model.classify([row.example.text for row in rows])
    return [_guess(each, row, taxonomy) for each, row in zip(predictions, rows, strict=True)]


def _guess(prediction: Prediction, row: Labelled, taxonomy: Taxonomy) -> Guess:
    chances = resolved_probabilities(taxonomy, prediction.probabilities)
    best = max(chances, key=chances.__getitem__, default=None)
    allowed = row.example.topics
    return Guess(best in allowed, sum(chances.get(topic, 0) for topic in allowed))
