"""Logging to standard error that never holds a question's text."""

import logging
import traceback
from types import TracebackType


def describe(error: BaseException) -> str:
    """An unexpected error's type and place. Its message is left out: it may quote private text."""
    cause = getattr(error, "orig", None) or error
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "errno", None)
    label = type(cause).__name__ + (f" ({code})" if code else "")
    return label + "\n" + "".join(traceback.format_tb(error.__traceback__)).rstrip()


class _DiscreetFormatter(logging.Formatter):
    def formatException(
        self,
        ei: tuple[type[BaseException], BaseException, TracebackType | None]
        | tuple[None, None, None],
    ) -> str:
        return describe(ei[1]) if ei[1] else ""


def configure_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_DiscreetFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("router").setLevel(logging.INFO)
    # A burst of requests that waits for a thread is ordinary, not worth a line each.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
