"""Fits the fast stage: chooses features, weighs them by how much they tell, and fits margins."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from classifier.calibration import STARTER_SLOPES
from classifier.courtesy import question_words
from classifier.examples import Example
from classifier.fast import Design, FastStage
from classifier.features import Bags, Floats, Hashes, Kind, bag, kinds_of
from classifier.labels import allowed_topics, balanced, sample, weights_of
from classifier.optimise import minimise
from classifier.starter.material import Material
from classifier.taxonomy import Taxonomy
from classifier.themes import FEWEST_FATWAS, theme_weights

_TITLE_WEIGHT = 0.5
_ANSWER_WEIGHT = 0.45
_QUESTION_WORDS = 400
_ANSWER_WORDS = 150
# Answers add vocabulary while questions are few; past this many they only cost time.
_MOST_ANSWERS = 25_000
_MOST_FEATURES = 400_000
_KIND_IMPORTANCE = {Kind.NGRAM: 1, Kind.WORD: 0.8, Kind.STEM: 1.2, Kind.ROOT: 1.2, Kind.PAIR: 1.2}
_EVERYDAY = 6
_BALANCE = 0.4
_PENALTY = 1.0
_STEPS = 18
_THEME_SHARE = 0.03


def fit_linear(examples: Sequence[Example], material: Material, taxonomy: Taxonomy) -> FastStage:
    """A fast stage with the starter's calibration. Labels must already be in the taxonomy."""
    labelled = [example for example in examples if example.topics]
    starter = [*material.terms, *material.questions]
    titles = [
        Example(example.title, example.topics, weight=example.weight * _TITLE_WEIGHT)
        for example in labelled
        if example.title
    ]
    answers = [
        Example(example.answer, example.topics, weight=example.weight * _ANSWER_WEIGHT)
        for example in sample([example for example in labelled if example.answer], _MOST_ANSWERS)
        if example.answer
    ]
    rows = [*starter, *labelled, *titles, *answers]
    bags = bag(
        chain(
            _chatter(material),
            (question_words(row.text)[:_QUESTION_WORDS] for row in (*starter, *labelled, *titles)),
            (_opening_words(row.text) for row in answers),
        )
    )
    # Text that is no question has the first rows and the last column.
    others = len(material.not_questions)
    allowed = np.pad(allowed_topics(rows, taxonomy), ((others, 0), (0, 1)))
    allowed[:others, -1] = 1
    weights = np.pad(weights_of(rows), (others, 0), constant_values=1)
    weights = balanced(weights, allowed, _BALANCE)

    features = _choose_features(bags, starter_rows=others + len(starter))
    found = Design.of(bags, features)
    importance = _importance(found, features, allowed, weights)
    design = found.scaled(importance).unit_rows()
    fitted = _fit_margins(design, allowed, weights)

    if len(examples) >= FEWEST_FATWAS:
        fatwas = bag(
            _opening_words(example.text)
            + _opening_words(f"{example.title or ''} {example.answer or ''}")
            for example in sample(examples, _MOST_ANSWERS)
        )
        usual_margin = design.times(fitted).max(axis=1).mean()
        fitted += _THEME_SHARE * theme_weights(
            fatwas, features, importance, design, allowed, weights
        )
        # Back to the same scale, so that a margin means the same with and without themes.
        fitted *= usual_margin / design.times(fitted).max(axis=1).mean()
    return FastStage(features, importance, fitted, STARTER_SLOPES)


def _chatter(material: Material) -> list[list[str]]:
    """The texts that are no question, less the everyday words that real questions use too."""
    usage = Counter(word for row in material.questions for word in set(question_words(row.text)))
    return [
        [word for word in question_words(text) if usage[word] < _EVERYDAY]
        for text in material.not_questions
    ]


def _opening_words(text: str) -> list[str]:
    return question_words(text[: _ANSWER_WORDS * 12])[:_ANSWER_WORDS]


def _choose_features(bags: Bags, starter_rows: int) -> Hashes:
    """Those of the starter material, and the commonest of those that recur in the examples."""
    votes = np.ones(bags.counts.shape[0], np.float32)
    votes[:starter_rows] = 3
    in_words, word_places = np.unique(bags.in_words.hashes, return_inverse=True)
    pairs, pair_places = np.unique(bags.pairs.hashes, return_inverse=True)
    word_votes = np.bincount(word_places, (votes @ bags.counts.sign())[bags.in_words.rows])
    # Pairs are so many that each needs one more sighting.
    pair_votes = np.bincount(pair_places, votes[bags.pairs.rows]) - 1
    features, totals = np.concatenate([in_words, pairs]), np.concatenate([word_votes, pair_votes])
    commonest = np.argsort(-totals, kind="stable")[:_MOST_FEATURES]
    return np.sort(features[commonest[totals[commonest] >= 2]])


def _importance(found: Design, features: Hashes, allowed: Floats, weights: Floats) -> Floats:
    """Rarity, times how far a feature moves the odds of the topics.

    The second factor is what lets the few telling words of a long story outweigh the rest.
    """
    presence = Design(found.counts.sign(), found.in_words, found.pairs)
    frequency = presence.transposed_times(np.ones(len(allowed), np.float32))
    rarity = 1 + np.log((len(allowed) + 1) / (frequency.clip(max=len(allowed)) + 1))

    breadth = allowed.sum(axis=1, keepdims=True)
    votes = allowed * (weights[:, None] * (breadth <= 2) / breadth)
    totals = votes.sum(axis=0) + np.float32(1e-3)
    sightings = presence.transposed_times(votes / np.sqrt(totals / totals.mean()))
    usual = sightings.sum(axis=0) + np.float32(1e-3)
    usual /= usual.sum()
    sightings += 2 * usual
    sightings /= sightings.sum(axis=1, keepdims=True)
    divergence = np.einsum("ft,ft->f", sightings, np.log(sightings / usual))

    by_kind = np.array([_KIND_IMPORTANCE[kind] for kind in Kind])[kinds_of(features)]
    importance: Floats = (by_kind * rarity * (0.1 + divergence) ** 0.75).astype(np.float32)
    return importance


def _fit_margins(design: Design, allowed: Floats, weights: Floats) -> Floats:
    """One topic against the rest, by squared hinge loss, with no intercept to favour common topics.

    A partial label pushes down the topics that it rules out and lifts the best that it allows.
    """
    # Scaling each feature by its curvature lets a few steps do the work of a hundred.
    scale = (_PENALTY + design.squared().transposed_times(weights)) ** np.float32(-0.5)
    scaled, penalty = design.scaled(scale), _PENALTY * scale[:, None] ** 2
    rows, ruled_out = np.arange(len(allowed)), 1 - allowed

    def objective(point: Floats) -> tuple[float, Floats]:
        margins = scaled.times(point)
        best = (margins - 100 * ruled_out).argmax(axis=1)
        errors = margins.clip(min=0) * ruled_out
        errors[rows, best] = (margins[rows, best] - 1).clip(max=0)
        weighted, shrinkage = errors * weights[:, None], penalty * point
        gradient = scaled.transposed_times(weighted)
        gradient += shrinkage
        return float(np.vdot(weighted, errors) + np.vdot(shrinkage, point)) / 2, gradient

    start = np.zeros((len(scale), allowed.shape[1]), np.float32)
    return minimise(objective, start, _STEPS) * scale[:, None]
