"""The transformer stage as a model holds it: files that are put to work on first use."""

import mmap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from classifier.errors import NeuralExtraMissing
from classifier.features import Floats
from classifier.taxonomy import Taxonomy

if TYPE_CHECKING:
    from classifier.neural.network import TopicNetwork
    from classifier.neural.runtimes import Int8Runtime, TorchRuntime
    from classifier.neural.tokens import Reader

CONFIG, WEIGHTS, TOKENIZER, INT8 = (
    "config.json",
    "weights.safetensors",
    "tokenizer.json",
    "int8.onnx",
)


def require_neural_extra(needed_for: str) -> None:
    if not all(map(find_spec, ("torch", "transformers", "onnxruntime"))):
        raise NeuralExtraMissing(needed_for)


@dataclass(frozen=True, eq=False)
class TransformerStage:
    """Nothing touches torch until a question arrives, so a worker may load a model, then fork."""

    encoder: str
    taxonomy: Taxonomy
    files: Mapping[str, bytes | mmap.mmap]

    def log_probabilities(self, texts: Sequence[str]) -> Floats:
        from classifier.neural.runtimes import run_all

        return run_all(self._runtime, self.reader.tokens(texts))

    def network(self) -> "TopicNetwork":
        from classifier.neural.network import TopicNetwork

        return TopicNetwork.restored(self.files[CONFIG][:], self.files[WEIGHTS][:], self.taxonomy)

    @cached_property
    def reader(self) -> "Reader":
        from tokenizers import Tokenizer

        from classifier.neural.tokens import Reader

        return Reader.of(Tokenizer.from_buffer(self.files[TOKENIZER][:]), self.files[CONFIG][:])

    @cached_property
    def on_gpu(self) -> bool:
        from classifier.neural.device import choose_device

        return bool(choose_device().type == "cuda")

    @cached_property
    def _runtime(self) -> "TorchRuntime | Int8Runtime":
        from classifier.neural.runtimes import Int8Runtime, TorchRuntime

        if INT8 in self.files and not self.on_gpu:
            return Int8Runtime(self.files[INT8][:])
        return TorchRuntime(self.network())

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for name, content in self.files.items():
            (folder / name).write_bytes(content)

    @classmethod
    def load(cls, folder: Path, encoder: str, taxonomy: Taxonomy) -> "TransformerStage":
        require_neural_extra(f"The model in {folder.parent} has a transformer stage, which")
        files = {}
        for name in (CONFIG, WEIGHTS, TOKENIZER, INT8):
            # Mapped, so that they cost nothing until read and outlive the folder being pruned.
            if (folder / name).exists():
                with (folder / name).open("rb") as file:
                    files[name] = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return cls(encoder, taxonomy, files)
