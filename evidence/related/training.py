"""Fits the pair classifier on verse pairs, each seen again through every tafsir."""

from collections.abc import Sequence

import numpy as np

from evidence.examples import VersePair
from evidence.fitting import fit_logistic, folds_by
from evidence.library.shelf import Library
from evidence.models import Fitted, Plan, require_examples
from evidence.related.judge import extent, threshold
from evidence.related.sides import Sides

_FOLDS = 5


def train_related(library: Library, pairs: Sequence[VersePair], plan: Plan) -> Fitted:
    links = [(pair.first.index, pair.second.index) for pair in pairs if pair.related]
    require_examples(len(links), "related pairs")
    require_examples(len(pairs) - len(links), "unrelated pairs")
    encoder = plan.fetch_encoder()
    # A tafsir's prose stands in for the hadith, which no training pair has.
    rows = [
        (pair, text)
        for pair in pairs
        for text in (pair.second.plain, *library.comments(pair.second))
    ]
    labels = np.array([pair.related for pair, _ in rows])
    held_out = np.zeros(len(rows), bool)
    for label in (True, False):
        firsts = [pair.first.index for pair, _ in rows if pair.related == label]
        held_out[labels == label] = folds_by(firsts, _FOLDS) == 0

    arrays = {"links": np.array(links), "library": np.array(extent(library))}
    figures = {}
    # The weights are fitted on pairs that the encoder is not taught, or they would overrate it.
    chosen = [rows[number] for number in np.flatnonzero(held_out)]

    def blend(variant: str, sides: Sides) -> None:
        plan.progress(f"Weighing the {variant} signals", 0)
        verses = sides.verses([pair.first for pair, _ in chosen])
        signals = verses.paired(sides.prose([text for _, text in chosen]))
        fitted = fit_logistic(signals, labels[held_out])
        arrays[f"{variant}/weights"] = fitted[:-1]
        arrays[f"{variant}/threshold"] = np.array([threshold(sides, fitted[:-1])], np.float32)
        guesses = signals @ fitted[:-1] + fitted[-1] > 0
        figures[f"{variant} accuracy on verse pairs"] = float(np.mean(guesses == labels[held_out]))
        plan.progress(f"Weighing the {variant} signals", 1)

    blend("lexical", Sides(library))
    if encoder:
        from evidence.neural.tuning import draw_together

        taught = [rows[number] for number in np.flatnonzero(labels & ~held_out)]
        # A hadith is always new to the encoder, so the texts that stand in for one must be too.
        unseen = {pair.second for pair, _ in chosen if pair.related}
        texts = [(p.first.plain, text) for p, text in taught if not unseen & {p.first, p.second}]
        draw_together(encoder, texts, plan.seconds, plan.step("Fine-tuning the encoder"))
        blend("neural", Sides(library, encoder))
    return Fitted(arrays, figures, encoder)
