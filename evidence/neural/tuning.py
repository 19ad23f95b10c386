"""Trains an encoder within a time budget: on related texts, or on masked words of the Quran."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from classifier.neural.device import half_precision
from classifier.neural.tokens import by_length
from evidence.neural.encoder import BATCH_TOKENS, Encoder

Batch = TypeVar("Batch")
Share = Callable[[float], None]

_WARM_UP = 0.08
# Divided by the encoder's width: 5e-5 for a BERT-base, and more for a narrower one.
_RATE_TIMES_WIDTH = 0.04
_HEAD_RATE = 1e-3
_PAIRS_A_STEP = 24
_SHARPNESS = 20
_MASKED = 0.15
_MASKING_EPOCHS = 3


def descend(
    encoder: Encoder,
    head: nn.Module,
    batches: Sequence[Batch],
    loss: Callable[[Batch], Tensor],
    seconds: float,
    progress: Share,
) -> None:
    """The learning rate winds down with the batches or the time, whichever runs out first."""
    body = [value for value in encoder.parameters() if value.requires_grad]
    groups = [
        {"params": body, "peak": _RATE_TIMES_WIDTH / encoder.width},
        {"params": list(head.to(encoder.device).parameters()), "peak": _HEAD_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    scaled = half_precision(encoder.device) == torch.float16
    scaler = torch.amp.GradScaler(encoder.device.type, enabled=scaled)
    started = time.monotonic()
    encoder.train()
    for step, batch in enumerate(batches):
        if (done := max((step + 0.5) / len(batches), (time.monotonic() - started) / seconds)) >= 1:
            break
        progress(done)
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        scaler.scale(loss(batch)).backward()
        scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_([*body, *head.parameters()], 1.0, foreach=True)
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()
    encoder.eval()
    progress(1.0)


def shuffled_batches(tokens: Sequence[Sequence[int]], epochs: int, seed: int) -> list[list[int]]:
    random = np.random.default_rng(seed)
    batches = []
    for _ in range(epochs):
        epoch = list(by_length(tokens, random.permutation(len(tokens)).tolist(), BATCH_TOKENS))
        batches += [epoch[number] for number in random.permutation(len(epoch))]
    return batches


def draw_together(
    encoder: Encoder, pairs: Sequence[tuple[str, str]], seconds: float, progress: Share
) -> None:
    """Make each text nearer to its partner than to the others of its batch."""
    if not pairs:
        return
    torch.manual_seed(0)
    sides = [encoder.reader.tokens(texts) for texts in zip(*pairs, strict=True)]
    order = np.random.default_rng(0).permutation(len(pairs))

    def loss(rows: Sequence[int]) -> Tensor:
        left, right = (encoder.directions([side[row] for row in rows]) for side in sides)
        scores = _SHARPNESS * left @ right.T
        return -(scores.log_softmax(0) + scores.log_softmax(1)).diagonal().mean()

    batches = [rows.tolist() for rows in np.array_split(order, -(-len(order) // _PAIRS_A_STEP))]
    descend(encoder, nn.Identity(), batches, loss, seconds, progress)


def learn_masked(encoder: Encoder, texts: Sequence[str], seconds: float, progress: Share) -> None:
    """Masked-language training, through a new head that chooses among the texts' own tokens."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    tokens = [row for row in encoder.reader.tokens(texts) if len(row) > 2]
    used = np.unique(np.concatenate(tokens))
    choices = encoder.table[used]
    masks = map(encoder.reader.tokenizer.token_to_id, ("[MASK]", "<mask>"))
    mask = next((number for number in masks if number is not None), 0)
    width = encoder.width
    head = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, choices.shape[1]))

    def loss(batch: Sequence[int]) -> Tensor:
        rows = [list(tokens[row]) for row in batch]
        places = [
            (number, int(at) + 1)
            for number, row in enumerate(rows)
            for at in random.choice(len(row) - 2, max(round(_MASKED * (len(row) - 2)), 1), False)
        ]
        wanted = np.searchsorted(used, [rows[number][at] for number, at in places])
        for number, at in places:
            rows[number][at] = mask
        scores = head(encoder.states(rows)[tuple(zip(*places, strict=True))]) @ choices.T
        return nn.functional.cross_entropy(scores, torch.from_numpy(wanted).to(encoder.device))

    descend(encoder, head, shuffled_batches(tokens, _MASKING_EPOCHS, 0), loss, seconds, progress)
