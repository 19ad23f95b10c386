"""A pre-trained encoder with its tokenizer, which is stored inside the model that uses it."""

import copy
import json
from collections.abc import Callable, Sequence

import numpy as np
import safetensors.torch
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers.initialization import no_init_weights

from classifier.errors import EncoderUnavailable
from classifier.neural.device import choose_device, mixed_precision
from classifier.neural.network import fetch_encoder
from classifier.neural.tokens import Reader, by_length, pad
from evidence.errors import NotInstalled
from evidence.storage import Arrays
from evidence.terms import Floats

BATCH_TOKENS = 1024


class Encoder(nn.Module):
    """Its table of token vectors never trains, so that copies can share that largest part."""

    def __init__(self, network: PreTrainedModel, reader: Reader) -> None:
        super().__init__()
        self.device = choose_device()
        self.network = network.to(self.device)
        self.reader = reader
        self.width: int = network.config.hidden_size
        self.table: Tensor = network.get_input_embeddings().weight.requires_grad_(False)
        if self.device.type == "cpu":
            # On a CPU, the fused attention kernel is the slower one to differentiate.
            network.set_attn_implementation("eager")
        self.eval()

    @classmethod
    def fetch(cls, name: str) -> "Encoder":
        try:
            return cls(*fetch_encoder(name))
        except EncoderUnavailable as error:
            raise NotInstalled(str(error)) from error

    def twin(self) -> "Encoder":
        """A copy that can be trained without changing this one."""
        return Encoder(copy.deepcopy(self.network, {id(self.table): self.table}), self.reader)

    def states(
        self, tokens: Sequence[Sequence[int]], segments: Sequence[Sequence[int]] | None = None
    ) -> Tensor:
        """Rows by tokens by width; zero at the padding."""
        numbers, mask = (torch.from_numpy(array).to(self.device) for array in pad(tokens))
        inputs = {"input_ids": numbers, "attention_mask": mask}
        if segments and getattr(self.network.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = torch.from_numpy(pad(segments)[0]).to(self.device)
        with mixed_precision(self.device):
            return self.network(**inputs).last_hidden_state.float() * mask[..., None]

    def directions(self, tokens: Sequence[Sequence[int]]) -> Tensor:
        """Each row's mean state, of length one."""
        batches = list(by_length(tokens, range(len(tokens)), BATCH_TOKENS))
        sums = [self.states([tokens[row] for row in batch]).sum(1) for batch in batches]
        return nn.functional.normalize(torch.cat(sums)[np.argsort(np.concatenate(batches))])

    def embed(
        self, texts: Sequence[str], progress: Callable[[float], None] = lambda done: None
    ) -> Floats:
        vectors = np.empty((len(texts), self.width), np.float32)
        for start in range(0, len(texts), 1000):
            progress(start / len(texts))
            with torch.inference_mode():
                tokens = self.reader.tokens(texts[start : start + 1000])
                vectors[start : start + 1000] = self.directions(tokens).cpu().numpy()
        return vectors

    def arrays(self) -> Arrays:
        parts = {
            "config": self.network.config.to_json_string(use_diff=False).encode(),
            "tokenizer": self.reader.tokenizer.to_str().encode(),
            "weights": _in_half(self.network.state_dict()),
        }
        return {name: np.frombuffer(content, np.uint8) for name, content in parts.items()}

    @classmethod
    def restored(cls, arrays: Arrays) -> "Encoder":
        config = AutoConfig.for_model(**json.loads(arrays["config"].tobytes()))
        # The weights are about to be overwritten, so drawing random ones would be seconds lost.
        with no_init_weights():
            network = AutoModel.from_config(config).float()
        network.load_state_dict(safetensors.torch.load(arrays["weights"].tobytes()))
        tokenizer = Tokenizer.from_buffer(arrays["tokenizer"].tobytes())
        return cls(network, Reader.of(tokenizer, arrays["config"].tobytes()))


def trained_weights(module: nn.Module) -> bytes:
    return _in_half({name: v for name, v in module.named_parameters() if v.requires_grad})


def _in_half(weights: dict[str, Tensor]) -> bytes:
    halved = {
        name: value.detach().to("cpu", torch.half if value.is_floating_point() else None, copy=True)
        for name, value in weights.items()
    }
    content: bytes = safetensors.torch.save(halved)
    return content
