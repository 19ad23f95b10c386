"""Trains the span model: its committees of scorers, the encoder's readers, and their blend."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from evidence import quran
from evidence.examples import SpanExample
from evidence.fitting import folds_by
from evidence.library.shelf import Library
from evidence.models import Fitted, Plan, require_examples
from evidence.spans.choosing import choose, partial_reciprocal_rank
from evidence.spans.clues import Passage, clues_for
from evidence.spans.extractor import COMMITTEE, blended
from evidence.spans.meanings import Meanings
from evidence.spans.memory import Memory
from evidence.spans.scorer import Lesson, fit, span_scores
from evidence.storage import Arrays, nested, packed
from evidence.terms import Floats

if TYPE_CHECKING:
    from evidence.neural.encoder import Encoder
    from evidence.neural.tuning import Share

_OWN_WEIGHT, _FOREIGN_WEIGHT = 2.0, 0.5
# With one reader, one question in this many is held out to weigh it.
_HELD_OUT = 5
_MASKING_SHARE = 0.25
_BLENDS = list(product(np.arange(0.3, 1.05, 0.1), np.arange(0, 1.05, 0.1)))


def train_spans(library: Library, examples: Sequence[SpanExample], plan: Plan) -> Fitted:
    """The first file sets the manner of marking answers; the others add to what is known."""
    own = [number for number, example in enumerate(examples) if not example.source]
    fold_count = plan.folds if plan.folds > 1 else _HELD_OUT
    require_examples(len({examples[n].question for n in own}), "questions in the first file")
    encoder = plan.fetch_encoder()
    passages = [Passage.of(library, example.passage) for example in examples]
    memory, lessons = _lessons(library, examples, passages, plan)
    folds = np.full(len(examples), -1)
    folds[own] = folds_by([examples[number].question for number in own], fold_count)
    # The smallest groups are dealt last, so the last fold is the least ruled by one question.
    splits = [folds == fold for fold in range(fold_count - plan.folds, fold_count)]

    committee, scored = _committee(lessons, splits, plan.step("Fitting the lexical scorers"))
    arrays = nested("lexical", committee) | {"memory": packed([memory.questions, memory.marks])}
    tests = [lesson for held in splits for lesson in compress(lessons, held)]
    figures = {"lexical pRR": _quality(tests, scored)}
    if encoder is None:
        return Fitted(arrays, figures)

    if plan.pretrain:
        from evidence.neural.tuning import learn_masked

        texts = [verse.plain for verse in quran.verses()]
        learn_masked(encoder, texts, _MASKING_SHARE * plan.seconds, plan.step("Learning the Quran"))
        plan = replace(plan, seconds=(1 - _MASKING_SHARE) * plan.seconds)
    step = plan.step("Fitting the scorers with word meanings")
    step(0)
    meanings = Meanings.around(encoder, passages)
    cases = [(e.question, passage) for e, passage in zip(examples, passages, strict=True)]
    lessons = [
        replace(lesson, clues=meanings.added_to(lesson.clues, *case))
        for lesson, case in zip(lessons, cases, strict=True)
    ]
    committee, scored = _committee(lessons, splits, step)
    readers, read = _readers(encoder, cases, lessons, splits, plan)
    powers = min(_BLENDS, key=lambda powers: _surprise(tests, powers, scored, read))
    together = [blended(powers, *scores) for scores in zip(scored, read, strict=True)]
    for name, scores in {"with meanings": scored, "reader": read, "blended": together}.items():
        figures[f"{name} pRR"] = _quality(tests, scores)
    arrays |= nested("neural", committee) | nested("readers", readers)
    arrays |= {"centre": meanings.centre, "blend": np.array(powers, np.float32)}
    return Fitted(arrays, figures, encoder)


def _committee(
    lessons: Sequence[Lesson], splits: Sequence[NDArray[np.bool_]], progress: "Share"
) -> tuple[Arrays, list[Floats]]:
    """Scorers taught everything, and each held-out example's scores by one that was not."""
    committee: dict[str, Floats] = {}
    for seed in range(COMMITTEE):
        progress(seed / (COMMITTEE + 1))
        committee |= nested(str(seed), fit(lessons, seed))
    scores = []
    for held in splits:
        weights = fit(list(compress(lessons, ~held)), 0)
        scores += [span_scores([weights], lesson.clues) for lesson in compress(lessons, held)]
    progress(1)
    return committee, scores


def _lessons(
    library: Library, examples: Sequence[SpanExample], passages: Sequence[Passage], plan: Plan
) -> tuple[Memory, list[Lesson]]:
    answered = [
        (example.question, passage, [passage.words_between(*span) for span in example.answers])
        for example, passage in zip(examples, passages, strict=True)
    ]
    memory = Memory.of(library, answered)
    asked = Counter(example.question for example in examples)
    lessons: list[Lesson] = []
    for example, (question, passage, answers) in zip(examples, answered, strict=True):
        plan.progress("Reading the passages", len(lessons) / len(examples))
        remembered = memory.recall(question, passage, training=True)
        clues = clues_for(library, question, passage, remembered)
        # One question may come with seventy passages, and must not teach seventy times as much.
        weight = (_FOREIGN_WEIGHT if example.source else _OWN_WEIGHT) / asked[question] ** 0.5
        lessons.append(Lesson(clues, answers, weight, bool(example.source)))
    plan.progress("Reading the passages", 1)
    return memory, lessons


def _readers(
    encoder: "Encoder",
    cases: Sequence[tuple[str, Passage]],
    lessons: Sequence[Lesson],
    splits: Sequence[NDArray[np.bool_]],
    plan: Plan,
) -> tuple[Arrays, list[Floats]]:
    """A reader's weights for each split, and the scores of the examples that each did not see."""
    from evidence.neural.reader import SpanReader, windows_for

    windows = [windows_for(encoder, question, passage.spellings) for question, passage in cases]
    readers, scores = {}, []
    for number, held in enumerate(splits):
        reader = SpanReader(encoder)
        reader.fit(
            list(compress(windows, ~held)),
            list(compress(lessons, ~held)),
            number,
            plan.seconds / len(splits),
            plan.step(f"Fine-tuning reader {number + 1} of {len(splits)}"),
        )
        scores += reader.scores(list(compress(windows, held)))
        readers[str(number)] = reader.array()
    return readers, scores


def _quality(lessons: Sequence[Lesson], scores: Sequence[Floats]) -> float:
    pairs = zip(lessons, scores, strict=True)
    return float(np.mean([partial_reciprocal_rank(choose(s), each.answers) for each, s in pairs]))


def _surprise(
    lessons: Sequence[Lesson],
    powers: Sequence[float],
    scored: Sequence[Floats],
    read: Sequence[Floats],
) -> float:
    """The blend's cross-entropy, which is steadier on a few questions than their pRR."""
    total = 0.0
    for lesson, *scores in zip(lessons, scored, read, strict=True):
        wanted = lesson.target > 0
        logs = log_softmax(blended(powers, *scores))
        total -= lesson.weight * float(logs[wanted] @ lesson.target[wanted])
    return total
