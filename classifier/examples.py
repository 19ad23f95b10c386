"""What models are trained and evaluated on."""

import math
from dataclasses import dataclass

from classifier.errors import InvalidExamples


@dataclass(frozen=True)
class Example:
    """A question and what is known of its topic.

    `topics` lists every topic that the label allows: none when it is unlabelled, several when the
    label is partial. Examples that share a `group` are near-duplicates and are held out together.
    """

    text: str
    topics: tuple[str, ...] = ()
    title: str | None = None
    answer: str | None = None
    weight: float = 1.0
    group: str | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.weight < math.inf:
            raise InvalidExamples(f"An example's weight must be 0 or more, not {self.weight}.")
