"""Prepares examples for training: their labels as arrays, their weights, and what is held out."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from classifier.examples import Example
from classifier.features import Floats
from classifier.taxonomy import Taxonomy
from classifier.text import words


def in_taxonomy(examples: Sequence[Example], taxonomy: Taxonomy) -> list[Example]:
    """The examples that count, relabelled after merges; a retired topic leaves one unlabelled."""
    return [
        replace(example, topics=taxonomy.resolve_all(example.topics))
        for example in examples
        if example.weight > 0
    ]


def allowed_topics(examples: Sequence[Example], taxonomy: Taxonomy) -> Floats:
    """Examples by topics: 1 where the label allows the topic."""
    allowed = np.zeros((len(examples), len(taxonomy.topics)), np.float32)
    for row, example in enumerate(examples):
        for topic in example.topics:
            allowed[row, taxonomy.positions[topic]] = 1
    return allowed


def weights_of(examples: Sequence[Example]) -> Floats:
    return np.array([example.weight for example in examples], np.float32)


def balanced(weights: Floats, allowed: Floats, power: float) -> Floats:
    """The weights shifted towards rare topics, with the same total; a power of 1 evens them."""
    shares = allowed / allowed.sum(axis=1, keepdims=True)
    shifted: Floats = weights * (shares @ (weights @ shares + 1) ** -power)
    shifted *= weights.sum() / shifted.sum()
    return shifted


def _lot(example: Example) -> float:
    """A number from 0 to 1 that an example and its near-duplicates draw alike in every run."""
    key = example.group or " ".join(words(example.text))
    digest = hashlib.blake2b(key.encode(errors="replace"), digest_size=6, person=b"held out")
    return int(digest.hexdigest(), 16) / 2**48


def sample(examples: Sequence[Example], most: int) -> Sequence[Example]:
    """At most so many, evenly spread."""
    if len(examples) <= most:
        return examples
    return [examples[number * len(examples) // most] for number in range(most)]


def hold_out(
    examples: Sequence[Example], share: float, most: int
) -> tuple[list[Example], list[Example]]:
    """Split into rows to train on and labelled rows to hold out.

    As examples are added, a row may leave the held-out side but never joins it, so weights carried
    over from an earlier run have not seen what is held out now.
    """
    lots = [_lot(example) for example in examples]
    labelled = sorted(drawn for drawn, e in zip(lots, examples, strict=True) if e.topics)
    cut = min([share, *labelled[most : most + 1]])
    drawn = list(zip(lots, examples, strict=True))
    return (
        [example for number, example in drawn if number >= cut],
        [example for number, example in drawn if number < cut and example.topics],
    )
