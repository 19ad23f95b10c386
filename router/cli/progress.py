"""Shows a long command's steps on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress


@contextmanager
def watching() -> Iterator[Callable[[str, float | None], None]]:
    """Gives a function to tell the step's name, and the share of it that is done."""
    console = Console(stderr=True, markup=False)
    with Progress(
        console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    ) as progress:
        task = progress.add_task("", total=1, visible=False)
        lines = set()

        def watch(step: str, done: float | None) -> None:
            progress.update(task, completed=done, visible=done is not None)
            # A log file gets no bar, so it gets a line for each tenth.
            tenths = 0 if console.is_terminal else int((done or 0) * 10)
            if (line := f"{step}: {tenths}0%" if tenths else step) not in lines:
                lines.add(line)
                progress.console.out(line, highlight=False)

        yield watch
