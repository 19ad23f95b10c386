"""The encoder with its two heads: which branch, then which topic within it."""

import json
from collections.abc import Sequence

import safetensors.torch
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel

from classifier.errors import EncoderUnavailable
from classifier.neural.tokens import Reader, pad
from classifier.taxonomy import Taxonomy

# Far below any real score, yet finite in 16 bits.
_EXCLUDED = -1e4


class TopicNetwork(nn.Module):
    def __init__(self, encoder: PreTrainedModel, taxonomy: Taxonomy) -> None:
        super().__init__()
        self.encoder = encoder
        self.topics = taxonomy.slugs
        self.branches = tuple(dict.fromkeys(topic.branch for topic in taxonomy.topics))
        self.branch_head = nn.Linear(encoder.config.hidden_size, len(self.branches))
        self.topic_head = nn.Linear(encoder.config.hidden_size, len(self.topics))
        branch_of = torch.tensor([self.branches.index(topic.branch) for topic in taxonomy.topics])
        outside = _EXCLUDED * (branch_of != torch.arange(len(self.branches))[:, None])
        self.register_buffer("branch_of", branch_of, persistent=False)
        self.register_buffer("outside", outside, persistent=False)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """Each topic's log-probability: that of its branch plus its own within the branch."""
        states = self.encoder(input_ids=tokens, attention_mask=mask).last_hidden_state.float()
        pooled = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        branches = self.branch_head(pooled).float().log_softmax(1)
        topics = self.topic_head(pooled).float()
        branch_totals = (topics[:, None] + self.outside).logsumexp(2)
        return topics + (branches - branch_totals)[:, self.branch_of]

    def read(self, rows: Sequence[Sequence[int]]) -> Tensor:
        device = self.branch_of.device
        return self(*(torch.from_numpy(array).to(device) for array in pad(rows)))

    def for_taxonomy(self, taxonomy: Taxonomy) -> "TopicNetwork":
        """The same encoder with heads for `taxonomy`, keeping what is known of each old slug."""
        new = TopicNetwork(self.encoder, taxonomy)
        for head, slugs, old_head, old_slugs in (
            (new.topic_head, new.topics, self.topic_head, self.topics),
            (new.branch_head, new.branches, self.branch_head, self.branches),
        ):
            for row, slug in enumerate(slugs):
                if slug in old_slugs:
                    head.weight.data[row] = old_head.weight.data[old_slugs.index(slug)]
                    head.bias.data[row] = old_head.bias.data[old_slugs.index(slug)]
        return new

    def serialised(self) -> tuple[bytes, bytes]:
        """The encoder's configuration, and all weights in 16 bits."""
        weights = {
            name: tensor.to("cpu", torch.half if tensor.is_floating_point() else None, copy=True)
            for name, tensor in self.state_dict().items()
        }
        return self.encoder.config.to_json_string().encode(), safetensors.torch.save(weights)

    @classmethod
    def restored(cls, config: bytes, weights: bytes, taxonomy: Taxonomy) -> "TopicNetwork":
        encoder = AutoModel.from_config(AutoConfig.for_model(**json.loads(config)))
        network = cls(encoder.float(), taxonomy)
        network.load_state_dict(safetensors.torch.load(weights))
        network.eval()
        return network


def fetch_encoder(name: str) -> tuple[PreTrainedModel, Reader]:
    """A pre-trained encoder, by its Hugging Face name or from a folder."""
    try:
        encoder = AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
        found = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        # transformers makes up an empty tokenizer for a folder that has none.
        if len(found) <= len(found.all_special_tokens):
            raise ValueError("it comes without its tokenizer.")
        if encoder.config.is_encoder_decoder:
            raise ValueError("it is an encoder-decoder model.")
        tokenizer = found.backend_tokenizer
    # The hub, the file formats and each architecture all raise errors of their own.
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise EncoderUnavailable(
            f"Cannot load the encoder '{name}'. Give --encoder another Hugging Face model, a local "
            f"folder, or none. The cause: {reason}"
        ) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return encoder, Reader.of(tokenizer, encoder.config.to_json_string(use_diff=False).encode())
