"""Prepares questions for an encoder: cleaned, tokenised, cut to length and batched."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from classifier.courtesy import after_courtesies

LONGEST = 128
# Encoders were pre-trained on undiacritised text, but with hamza and ta marbuta as written.
_UNSEEN = re.compile("[\u0640\u064b-\u065f\u0670\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_NOT_TEXT = re.compile("_x000D_|[\x00-\x1f\ud800-\udfff]")


@dataclass(frozen=True)
class Reader:
    tokenizer: Tokenizer
    longest: int

    @classmethod
    def of(cls, tokenizer: Tokenizer, config: bytes) -> "Reader":
        # The RoBERTa family keeps two positions for itself.
        positions = json.loads(config).get("max_position_embeddings", math.inf) - 2
        return cls(tokenizer, min(LONGEST, positions))

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """A long question keeps both ends: the story opens it and the asking closes it."""
        rows = [found.ids for found in self.tokenizer.encode_batch_fast(list(map(_clean, texts)))]
        half = self.longest // 2
        return [(row if len(row) <= 2 * half else row[:half] + row[-half:]) or [0] for row in rows]


def _clean(text: str) -> str:
    plain = _UNSEEN.sub("", unicodedata.normalize("NFKC", _NOT_TEXT.sub(" ", text)))
    return after_courtesies(" ".join(plain.split())) or plain


def by_length(
    tokens: Sequence[Sequence[int]], rows: Sequence[int], batch_tokens: int
) -> Iterator[list[int]]:
    """Batches of rows of like length, each at most `batch_tokens` when padded."""
    batch: list[int] = []
    for row in sorted(rows, key=lambda row: len(tokens[row])):
        if batch and (len(batch) + 1) * len(tokens[row]) > batch_tokens:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


def pad(rows: Sequence[Sequence[int]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Token numbers and the attention mask, which makes the padding's own number irrelevant."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    numbers = np.zeros(mask.shape, np.int64)
    numbers[mask] = np.concatenate(rows)
    return numbers, mask.astype(np.int64)
