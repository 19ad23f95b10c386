"""What the three trained models share: their training plan, their file and their encoder."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from classifier.errors import NeuralExtraMissing
from classifier.transformer import require_neural_extra
from evidence.errors import InvalidSource, NotInstalled
from evidence.results import Progress
from evidence.storage import Arrays, nested, packed, under, unpacked

if TYPE_CHECKING:
    from evidence.neural.encoder import Encoder
    from evidence.neural.tuning import Share

FEWEST_EXAMPLES = 10


@dataclass(frozen=True)
class Plan:
    encoder: str | None
    seconds: float
    """For all of the encoder's training."""
    progress: Progress
    folds: int = 1
    pretrain: bool = False

    def step(self, name: str) -> "Share":
        return partial(self.progress, name)

    def fetch_encoder(self) -> "Encoder | None":
        if self.encoder is None:
            return None
        _require_torch(f"Training with the encoder '{self.encoder}'")
        from evidence.neural.encoder import Encoder

        return Encoder.fetch(self.encoder)


@dataclass(frozen=True)
class Fitted:
    arrays: dict[str, NDArray[Any]]
    figures: dict[str, float] = field(default_factory=dict)
    encoder: "Encoder | None" = None

    def stored(self, plan: Plan) -> Arrays:
        encoder = nested("encoder", self.encoder.arrays()) if self.encoder else {}
        return {**self.arrays, **encoder, "encoder name": packed(plan.encoder)}


class Stored:
    """A model's file, which is empty before training."""

    def __init__(self, arrays: Arrays, *, neural: bool) -> None:
        self.arrays = arrays
        self.encoder_name: str | None = unpacked(arrays["encoder name"]) if arrays else None
        self.neural = neural and "encoder/config" in arrays
        # Every model keeps a lexical variant, for processes that may not import torch.
        self.variant = under("neural" if self.neural else "lexical", arrays)

    @cached_property
    def encoder(self) -> "Encoder":
        _require_torch(f"The model trained with '{self.encoder_name}'")
        from evidence.neural.encoder import Encoder

        return Encoder.restored(under("encoder", self.arrays))


def require_examples(count: int, what: str) -> None:
    if count < FEWEST_EXAMPLES:
        raise InvalidSource(
            f"Training needs at least {FEWEST_EXAMPLES} {what}, and the files hold {count}."
        )


def _require_torch(needed_for: str) -> None:
    try:
        require_neural_extra(needed_for)
    except NeuralExtraMissing as error:
        raise NotInstalled(str(error)) from error
