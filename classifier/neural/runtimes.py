"""The two ways to run a tuned network: torch on any device, and int8 ONNX Runtime on a CPU."""

import logging
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnxruntime
import torch

from classifier.features import Floats
from classifier.neural.device import choose_device, half_precision, in_halves
from classifier.neural.network import TopicNetwork
from classifier.neural.tokens import by_length, pad

logger = logging.getLogger(__name__)

_INPUTS = ["tokens", "mask"]


class TorchRuntime:
    """Takes over `network`, moving it to the best device at that device's fastest precision."""

    def __init__(self, network: TopicNetwork) -> None:
        device = choose_device()
        self.batch_tokens = 32_768 if device.type == "cuda" else 1024
        self._network = network.to(device).eval()
        self._network.encoder.to(half_precision(device) or torch.float32)

    def run(self, rows: Sequence[Sequence[int]]) -> Floats:
        with torch.inference_mode():
            scores: Floats = torch.cat(in_halves(self._network.read, rows)).cpu().numpy()
        return scores


class Int8Runtime:
    # One question at a time: int8 scales its numbers by the batch, so in a batch a question's
    # probabilities would depend on its neighbours.
    batch_tokens = 1

    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def run(self, rows: Sequence[Sequence[int]]) -> Floats:
        scores: Floats = self._session.run(None, dict(zip(_INPUTS, pad(rows), strict=True)))[0]
        return scores


def run_all(runtime: TorchRuntime | Int8Runtime, tokens: Sequence[Sequence[int]]) -> Floats:
    batches = list(by_length(tokens, range(len(tokens)), runtime.batch_tokens))
    scores = np.concatenate([runtime.run([tokens[row] for row in batch]) for batch in batches])
    return scores[np.argsort(np.concatenate(batches))]


def export_int8(network: TopicNetwork) -> bytes | None:
    """The network as a quantised ONNX graph; None for an architecture that cannot be exported."""
    from onnxruntime.quantization import QuantType, quantize_dynamic

    sample = tuple(map(torch.from_numpy, pad([[3, 4, 5, 6], [3, 4]])))
    axes = {name: {0: "rows", 1: "length"} for name in _INPUTS}
    with tempfile.TemporaryDirectory() as folder, _quietly():
        exact, quantised = Path(folder, "fp32.onnx"), Path(folder, "int8.onnx")
        try:
            torch.onnx.export(
                network.cpu().eval(),
                sample,
                exact,
                dynamo=False,
                input_names=_INPUTS,
                dynamic_axes=axes,
            )
            quantize_dynamic(exact, quantised, per_channel=True, weight_type=QuantType.QInt8)
            graph = quantised.read_bytes()
            Int8Runtime(graph).run([[3, 4, 5]])
        # An hour of training must not be lost to an optional speed-up, however that fails.
        except Exception as error:
            logger.error("The encoder will run on torch, as int8 export failed: %s", error)
            return None
    return graph


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of every traced branch, and the quantiser logs every tensor."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
