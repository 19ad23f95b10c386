"""Logging to standard error that never holds a question's text."""

import json
import logging
import traceback
from datetime import UTC, datetime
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


class _JsonFormatter(_DiscreetFormatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["error"] = self.formatException(record.exc_info)
        return json.dumps(line, ensure_ascii=False)


def configure_logging(*, as_json: bool = False) -> None:
    handler = logging.StreamHandler()
    formatter = _JsonFormatter if as_json else _DiscreetFormatter
    handler.setFormatter(formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("router").setLevel(logging.INFO)
    # A burst of requests that waits for a thread is ordinary, not worth a line each.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
