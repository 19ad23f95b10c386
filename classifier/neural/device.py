"""Chooses where and at what precision torch runs, and copes with running out of memory."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")


def choose_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that this device computes natively; emulation is slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else None


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    half = half_precision(device)
    context: AbstractContextManager[object] = torch.autocast(device.type, half, half is not None)
    return context


def in_halves(work: Callable[[Sequence[Item]], Result], batch: Sequence[Item]) -> list[Result]:
    """The results of `work` on the batch, halved as often as memory demands."""
    try:
        return [work(batch)]
    except torch.OutOfMemoryError:
        if len(batch) == 1:
            raise
    # Outside the handler, whose traceback would keep the failed batch's tensors alive.
    torch.cuda.empty_cache()
    middle = len(batch) // 2
    return in_halves(work, batch[:middle]) + in_halves(work, batch[middle:])
