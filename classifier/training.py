"""Trains the two stages of a model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from classifier.calibration import fit_slopes
from classifier.courtesy import question_words
from classifier.examples import Example
from classifier.labels import allowed_topics, hold_out, in_taxonomy, sample, weights_of
from classifier.language import detect_language
from classifier.linear import fit_linear
from classifier.model import Model
from classifier.starter.material import starter_material
from classifier.taxonomy import Taxonomy
from classifier.transformer import require_neural_extra

__all__ = ["DEFAULT_ENCODER", "Example", "Progress", "add_transformer", "train_fast"]

DEFAULT_ENCODER = "aubmindlab/bert-base-arabertv02"

Progress = Callable[[str, float], None]
"""Told what is being done and the share of it, from 0 to 1, that is done."""

_FEWEST_TO_CALIBRATE = 30
_MOST_TO_REHEARSE = 40_000


def train_fast(examples: Sequence[Example], taxonomy: Taxonomy) -> Model:
    """Train the fast stage on every example and the starter material."""
    examples = in_taxonomy(examples, taxonomy)
    material = starter_material(taxonomy)
    stage = fit_linear(examples, material, taxonomy)
    # Calibration needs unseen rows, so it is learnt from a rehearsal that goes without some.
    seen, unseen = hold_out(examples, share=0.2, most=3000)
    if len(unseen) >= _FEWEST_TO_CALIBRATE:
        rehearsal = fit_linear(sample(seen, _MOST_TO_REHEARSE), material, taxonomy)
        margins = rehearsal.read([question_words(example.text) for example in unseen]).margins
        languages = [detect_language(example.text) for example in unseen]
        slopes = fit_slopes(
            margins, languages, allowed_topics(unseen, taxonomy), weights_of(unseen)
        )
        stage = replace(stage, slopes=slopes)
    return Model(taxonomy, stage)


def add_transformer(
    model: Model,
    examples: Sequence[Example],
    *,
    encoder: str = DEFAULT_ENCODER,
    workdir: Path,
    previous: Model | None = None,
    time_budget_seconds: float = 2700,
    progress: Progress | None = None,
) -> Model:
    """Fine-tune `encoder` and join it to `model`, which `train_fast` made from `examples`.

    Tuning stops within `time_budget_seconds`; fitting the cascade takes a few minutes more. It
    starts from the weights of `previous` if they came from the same encoder, and a run that was
    killed resumes from its checkpoint in `workdir`. Raises `EncoderUnavailable`.
    """
    require_neural_extra(f"Training with the encoder '{encoder}'")
    from classifier.neural.joining import join_transformer

    return join_transformer(
        model,
        in_taxonomy(examples, model.taxonomy),
        encoder=encoder,
        checkpoint_path=workdir / "checkpoint.safetensors",
        earlier=previous.transformer if previous and previous.encoder == encoder else None,
        seconds=time_budget_seconds,
        progress=progress or (lambda _doing, _share: None),
    )
