"""Trains the transformer stage and joins it to a fast stage, on the evidence of held-out rows."""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from classifier.cascade import Blend, accuracy, fit_blend
from classifier.courtesy import question_words
from classifier.examples import Example
from classifier.fast import FastStage
from classifier.features import Floats
from classifier.labels import allowed_topics, balanced, hold_out, sample, weights_of
from classifier.language import Language, detect_language
from classifier.linear import fit_linear
from classifier.model import Model
from classifier.neural.network import TopicNetwork, fetch_encoder
from classifier.neural.runtimes import Int8Runtime, export_int8, run_all
from classifier.neural.tokens import Reader
from classifier.neural.tuning import Syllabus, fine_tune
from classifier.starter.material import Material, starter_material
from classifier.taxonomy import Taxonomy
from classifier.transformer import CONFIG, INT8, TOKENIZER, WEIGHTS, TransformerStage

logger = logging.getLogger(__name__)

_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 3000
_MOST_UNLABELLED = 30_000
_GUESS_WEIGHT = 0.5
_GUESS_CHANCE = 0.35
_SHORT_TEXT_CHANCE = 0.5
_RARE_LANGUAGE = 0.01
_RARE_LANGUAGE_CHANCE = 0.1
_BALANCE = 0.3
_INT8_MAY_COST = 0.003


def join_transformer(
    model: Model,
    examples: Sequence[Example],
    *,
    encoder: str,
    checkpoint_path: Path,
    earlier: TransformerStage | None,
    seconds: float,
    progress: Callable[[str, float], None],
) -> Model:
    taxonomy = model.taxonomy
    progress("Loading the encoder", 0.0)
    torch.manual_seed(0)
    if earlier:
        network, reader = earlier.network().for_taxonomy(taxonomy), earlier.reader
        origin = hashlib.sha256(earlier.files[WEIGHTS]).hexdigest()
    else:
        pretrained, reader = fetch_encoder(encoder)
        network, origin = TopicNetwork(pretrained, taxonomy), encoder

    # Some starter questions are held out too. They stand for askers' own words and for rare
    # topics, on which a blend fitted to an edited corpus alone would lose.
    material = starter_material(taxonomy)
    seen, unseen = hold_out(examples, _HELD_OUT_SHARE, _MOST_HELD_OUT)
    seen_starter, unseen_starter = hold_out(material.questions, _HELD_OUT_SHARE, _MOST_HELD_OUT)
    material, unseen = replace(material, questions=seen_starter), unseen + unseen_starter
    rehearsal = replace(fit_linear(seen, material, taxonomy), slopes=model.fast.slopes)

    fine_tune(
        network,
        _syllabus(seen, material, rehearsal, reader, taxonomy),
        origin=f"{origin} {taxonomy.slugs}",
        checkpoint_path=checkpoint_path,
        seconds=seconds,
        progress=partial(progress, "Fine-tuning"),
    )

    progress("Fitting the cascade", 0.0)
    config, weights = network.serialised()
    files = {CONFIG: config, WEIGHTS: weights, TOKENIZER: reader.tokenizer.to_str().encode()}
    stage = TransformerStage(encoder, taxonomy, files)
    trials = _trials(unseen, rehearsal, taxonomy)
    scores = {language: stage.log_probabilities(trial.texts) for language, trial in trials.items()}
    blends = {
        language: blend
        for language, trial in trials.items()
        if (blend := fit_blend(trial.fast, scores[language], trial.allowed, trial.weights))
    }
    if not blends:
        logger.warning(
            "The encoder '%s' adds nothing yet, so the fast stage decides alone.", encoder
        )
    elif graph := export_int8(network):
        int8, lost = Int8Runtime(graph), 0.0
        for language, blend in blends.items():
            trial = trials[language]
            rough = run_all(int8, reader.tokens(trial.texts))
            lost += trial.hits(blend, scores[language]) - trial.hits(blend, rough)
        cost = lost / sum(trials[language].weights.sum() for language in blends)
        logger.info("Running the encoder in int8 costs %.2f points.", 100 * cost)
        if cost < _INT8_MAY_COST:
            files = {**files, INT8: graph}
    checkpoint_path.unlink()
    progress("Fitting the cascade", 1.0)
    return Model(taxonomy, model.fast, TransformerStage(encoder, taxonomy, files), blends)


class _Trial:
    """The held-out rows of one language. An encoder may know one language and not another."""

    def __init__(self, rows: Sequence[Example], fast: FastStage, taxonomy: Taxonomy) -> None:
        self.texts = [row.text for row in rows]
        self.allowed, self.weights = allowed_topics(rows, taxonomy), weights_of(rows)
        self.fast = _fast_scores(fast, self.texts)

    def hits(self, blend: Blend, transformer: Floats) -> float:
        joined = blend.cascade(self.fast, transformer)
        return accuracy(joined, self.allowed, self.weights) * float(self.weights.sum())


def _trials(
    unseen: Sequence[Example], fast: FastStage, taxonomy: Taxonomy
) -> dict[Language, _Trial]:
    by_language: dict[Language, list[Example]] = {}
    for example in unseen:
        by_language.setdefault(detect_language(example.text), []).append(example)
    return {language: _Trial(rows, fast, taxonomy) for language, rows in by_language.items()}


def _fast_scores(fast: FastStage, texts: Sequence[str]) -> Floats:
    reading = fast.read([question_words(text) for text in texts])
    return fast.log_probabilities(reading, [detect_language(text) for text in texts])


def _syllabus(
    examples: Sequence[Example],
    material: Material,
    teacher: FastStage,
    reader: Reader,
    taxonomy: Taxonomy,
) -> Syllabus:
    """Labelled questions in every epoch; titles, terms and unlabelled questions in some.

    The fast stage labels the last, with the advantage of seeing their titles and answers.
    """
    questions = [example for example in examples if example.topics]
    titles = [replace(example, text=example.title) for example in questions if example.title]
    labelled = [*material.questions, *material.terms, *questions, *titles]
    allowed = allowed_topics(labelled, taxonomy)
    weights = balanced(weights_of(labelled), allowed, _BALANCE)

    unlabelled = sample([example for example in examples if not example.topics], _MOST_UNLABELLED)
    if unlabelled:
        whole = [f"{e.text} {e.title or ''} {(e.answer or '')[:600]}" for e in unlabelled]
        guesses = _fast_scores(teacher, whole)
        best = guesses.max(axis=1, keepdims=True)
        allowed = np.concatenate([allowed, np.exp(2 * (guesses - best))])
        weights = np.concatenate(
            [weights, _GUESS_WEIGHT * weights_of(unlabelled) * np.exp(best[:, 0])]
        )

    chances = np.repeat(
        np.array([1, _SHORT_TEXT_CHANCE, 1, _SHORT_TEXT_CHANCE, _GUESS_CHANCE], np.float32),
        [len(part) for part in (material.questions, material.terms, questions, titles, unlabelled)],
    )
    # Little time goes on starter material in a language that the desk's own examples lack.
    spoken = Counter(detect_language(example.text) for example in sample(examples, 2000))
    for row, example in enumerate((*material.questions, *material.terms)):
        if spoken[detect_language(example.text)] < _RARE_LANGUAGE * spoken.total():
            chances[row] *= _RARE_LANGUAGE_CHANCE
    tokens = reader.tokens([example.text for example in (*labelled, *unlabelled)])
    return Syllabus(tokens, allowed, weights, chances)
