"""An encoder fine-tuned to score the spans of a passage as answers to a question."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from classifier.neural.tokens import by_length
from evidence.neural.encoder import BATCH_TOKENS, Encoder, trained_weights
from evidence.neural.tuning import Share, descend, shuffled_batches
from evidence.spans.scorer import LONGEST, POOLING, Lesson
from evidence.terms import Floats

EPOCHS = 3
_QUESTION_TOKENS = 48
_PASSAGE_TOKENS = 400


@dataclass(frozen=True)
class Window:
    """The question, and as much of the passage as the encoder can take."""

    tokens: list[int]
    segments: list[int]
    firsts: list[int]
    """The first token of each of the passage's words."""
    lasts: list[int]


def windows_for(encoder: Encoder, question: str, spellings: Sequence[str]) -> list[Window]:
    tokenizer = encoder.reader.tokenizer
    *asked, separator = encoder.reader.tokens([question])[0]
    opening = [*asked[:_QUESTION_TOKENS], separator]
    runs: list[list[list[int]]] = [[]]
    room = _PASSAGE_TOKENS
    for word in tokenizer.encode_batch_fast(list(spellings), add_special_tokens=False):
        pieces = word.ids[:12] or [separator]
        if (room := room - len(pieces)) < 0:
            runs.append([])
            room = _PASSAGE_TOKENS - len(pieces)
        runs[-1].append(pieces)
    windows = []
    for run in runs:
        edges = np.cumsum([len(opening), *map(len, run)])
        tokens = [*opening, *(token for pieces in run for token in pieces), separator]
        segments = [int(at >= len(opening)) for at in range(len(tokens))]
        windows.append(Window(tokens, segments, edges[:-1].tolist(), (edges[1:] - 1).tolist()))
    return windows


class SpanReader(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder.twin()
        self.head = nn.Linear(2 * encoder.width, 2 + len(POOLING), device=encoder.device)
        nn.init.zeros_(self.head.weight)
        self._pooling = torch.from_numpy(POOLING).to(encoder.device)

    def scores(self, cases: Sequence[Sequence[Window]]) -> list[Floats]:
        """For each case, starts by lengths, as the lexical scorer lays them out."""
        found: dict[int, Floats] = {}
        with torch.inference_mode():
            for batch in by_length(_joined(cases), range(len(cases)), BATCH_TOKENS):
                for row, scores in zip(batch, self._read([cases[r] for r in batch]), strict=True):
                    found[row] = scores.cpu().numpy()
        return [found[row] for row in range(len(cases))]

    def fit(
        self,
        cases: Sequence[Sequence[Window]],
        lessons: Sequence[Lesson],
        seed: int,
        seconds: float,
        progress: Share,
    ) -> None:
        """The last epoch sees only the first file, whose way of marking answers is to be kept."""
        torch.manual_seed(seed)
        tokens = _joined(cases)
        own = [row for row, lesson in enumerate(lessons) if not lesson.foreign]
        batches = shuffled_batches(tokens, EPOCHS - 1, seed)
        last = shuffled_batches([tokens[row] for row in own], 1, seed)
        batches += [[own[number] for number in batch] for batch in last]

        def loss(batch: Sequence[int]) -> Tensor:
            total = torch.zeros((), device=self.encoder.device)
            for row, scores in zip(batch, self._read([cases[r] for r in batch]), strict=True):
                target = torch.from_numpy(lessons[row].target).to(scores.device).flatten()
                total = total - lessons[row].weight * scores.flatten().log_softmax(0) @ target
            return total / len(batch)

        descend(self.encoder, self.head, batches, loss, seconds, progress)

    def array(self) -> NDArray[np.uint8]:
        return np.frombuffer(trained_weights(self), np.uint8)

    @classmethod
    def restored(cls, encoder: Encoder, array: NDArray[np.uint8]) -> "SpanReader":
        reader = cls(encoder)
        reader.load_state_dict(safetensors.torch.load(array.tobytes()), strict=False)
        return reader

    def _read(self, cases: Sequence[Sequence[Window]]) -> list[Tensor]:
        windows = [window for case in cases for window in case]
        states = self.encoder.states([w.tokens for w in windows], [w.segments for w in windows])
        roles = (
            self.head(torch.cat([row[window.firsts], row[window.lasts]], 1))
            for row, window in zip(states, windows, strict=True)
        )
        return [self._spans(torch.cat([next(roles) for _ in case])) for case in cases]

    def _spans(self, roles: Tensor) -> Tensor:
        size = len(roles)
        ends = (torch.arange(size)[:, None] + torch.arange(LONGEST)).to(roles.device)
        last = ends.clamp(max=size - 1)
        sums = nn.functional.pad(roles[:, 2:].T.cumsum(1), (1, 0))
        inside = ((sums[:, last + 1] - sums[:, :-1, None]) * self._pooling[:, None]).sum(0)
        return (roles[:, :1] + roles[last, 1] + inside).masked_fill(ends >= size, -1e4)


def _joined(cases: Sequence[Sequence[Window]]) -> list[list[int]]:
    return [[token for window in case for token in window.tokens] for case in cases]
