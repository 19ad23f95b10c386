"""Shares the processor's cores among the processes that run models side by side."""

import os

_VARIABLE = "OMP_NUM_THREADS"
_set_here = False


def share_cores(processes: int) -> None:
    """Call before torch loads. Left alone, each process takes every core, and all of them crawl."""
    global _set_here
    if _VARIABLE not in os.environ:
        os.environ[_VARIABLE] = str(max((os.cpu_count() or 1) // processes, 1))
        _set_here = True


def unshared_environment() -> dict[str, str]:
    """The variables as they were, for a training run, which should have every core."""
    return {k: v for k, v in os.environ.items() if not (_set_here and k == _VARIABLE)}
