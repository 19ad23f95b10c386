"""Fine-tunes the network within a time budget."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from classifier.features import Floats
from classifier.neural.checkpoint import Checkpoint, Position
from classifier.neural.device import choose_device, half_precision, in_halves, mixed_precision
from classifier.neural.network import TopicNetwork
from classifier.neural.tokens import by_length

EPOCHS = 5
CHECKPOINT_SECONDS = 120.0
_BATCH_TOKENS = 640
_BATCHES_A_STEP = 2
_WARM_UP = 0.06
_SMOOTHING = 0.05
# Divided by the encoder's width: 5e-5 for a BERT-base, and more for a narrower one.
_RATE_TIMES_WIDTH = 0.04
_EMBEDDING_RATE = 5e-4
_HEAD_RATE = 2e-3


@dataclass(frozen=True)
class Syllabus:
    """Texts, how far each one's label allows each topic, and its chance of being in an epoch."""

    tokens: list[list[int]]
    allowed: Floats
    weights: Floats
    chances: Floats

    def fingerprint(self) -> str:
        # Of the labels, only the best topic: a teacher's last digits vary with the thread count.
        facts = (self.tokens, self.allowed.argmax(axis=1).tolist(), self.weights.round(2).tolist())
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def steps(self) -> list[list[list[int]]]:
        """The batches of every step. A step mixes lengths, since length says much of a source."""
        random = np.random.default_rng(0)
        batches = []
        for _ in range(EPOCHS):
            drawn = np.flatnonzero(random.random(len(self.tokens)) < self.chances)
            epoch = list(by_length(self.tokens, random.permutation(drawn).tolist(), _BATCH_TOKENS))
            batches += [epoch[number] for number in random.permutation(len(epoch))]
        return [
            batches[at : at + _BATCHES_A_STEP] for at in range(0, len(batches), _BATCHES_A_STEP)
        ]


def fine_tune(
    network: TopicNetwork,
    syllabus: Syllabus,
    *,
    origin: str,
    checkpoint_path: Path,
    seconds: float,
    progress: Callable[[float], None],
) -> None:
    """Train in place. The learning rate winds down with the steps or the time, whichever is short.

    `origin` names the starting weights.
    """
    device = choose_device()
    steps = syllabus.steps()
    if device.type == "cpu":
        _suit_a_cpu(network)
    with _only_used_embeddings(network.to(device), syllabus.tokens):
        optimiser = _optimiser(network)
        scaler = torch.amp.GradScaler(device.type, enabled=half_precision(device) == torch.float16)
        checkpoint = Checkpoint(
            checkpoint_path, origin + syllabus.fingerprint(), network, optimiser
        )
        at = saved = checkpoint.resume()
        started = time.monotonic() - at.seconds
        usual_weight = float(syllabus.weights @ syllabus.chances) * EPOCHS / len(steps)

        def learn(rows: Sequence[int]) -> None:
            with mixed_precision(device):
                scores = network.read([syllabus.tokens[row] for row in rows])
            allowed, weights = (
                torch.from_numpy(values[list(rows)]).to(device)
                for values in (syllabus.allowed, syllabus.weights)
            )
            scaler.scale(label_loss(scores, allowed) @ weights / usual_weight).backward()

        network.train()
        while (done := max(at.steps / len(steps), at.seconds / max(seconds, 1e-9))) < 1:
            progress(done)
            torch.manual_seed(at.steps)
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            for batch in steps[at.steps]:
                in_halves(learn, batch)
            scaler.unscale_(optimiser)
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            scaler.step(optimiser)
            scaler.update()
            optimiser.zero_grad()
            at = Position(at.steps + 1, time.monotonic() - started)
            if at.seconds - saved.seconds >= CHECKPOINT_SECONDS:
                checkpoint.save(saved := at)
        checkpoint.save(at)
    network.eval()
    progress(1.0)


def label_loss(log_probabilities: Tensor, allowed: Tensor) -> Tensor:
    """The negative log of the probability on all the topics that a label allows, smoothed."""
    marginal = (log_probabilities + allowed.log()).logsumexp(1)
    return -(1 - _SMOOTHING) * marginal - _SMOOTHING * log_probabilities.mean(1)


def _suit_a_cpu(network: TopicNetwork) -> None:
    """There, fused attention is slow to differentiate and its dropout mask is slow to draw."""
    network.encoder.set_attn_implementation("eager")
    for name, module in network.named_modules():
        if name.endswith("attention.self.dropout"):
            module.p = 0.0


def _optimiser(network: TopicNetwork) -> torch.optim.Optimizer:
    embeddings = network.encoder.get_input_embeddings().weight
    body = [value for value in network.encoder.parameters() if value is not embeddings]
    heads = [*network.branch_head.parameters(), *network.topic_head.parameters()]
    groups = [
        {"params": body, "peak": _RATE_TIMES_WIDTH / network.encoder.config.hidden_size},
        {"params": [embeddings], "peak": _EMBEDDING_RATE},
        {"params": heads, "peak": _HEAD_RATE},
    ]
    return torch.optim.AdamW(groups, weight_decay=0.01, fused=True)


@contextmanager
def _only_used_embeddings(network: TopicNetwork, tokens: list[list[int]]) -> Iterator[None]:
    """Most of a multilingual encoder is embeddings of other languages; spare the optimiser them."""
    layer = network.encoder.get_input_embeddings()
    whole, padding = layer.weight, layer.padding_idx
    used = torch.tensor(sorted({0, *chain.from_iterable(tokens)}), device=whole.device)
    layer.weight, layer.padding_idx = nn.Parameter(whole.data[used]), None
    try:
        with layer.register_forward_pre_hook(lambda _, given: torch.searchsorted(used, given[0])):
            yield
    finally:
        whole.data[used] = layer.weight.data
        layer.weight, layer.padding_idx = whole, padding
