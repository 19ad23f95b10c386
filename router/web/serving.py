"""Serves a desk with a production WSGI server, and its jobs when there is no broker."""

import gc
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import waitress

from router.desk import Desk
from router.errors import InvalidInput
from router.jobs.embedded import supervised_jobs
from router.web.app import create_app
from router.web.protection import MAX_UPLOAD_BYTES

THREADS = 8


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InvalidInput(
            "Cannot listen on {host} port {port}: {cause}. Choose another with --port.",
            host=host,
            port=port,
            cause=os.strerror(error.errno) if error.errno and error.errno > 0 else error,
        ) from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _proxy_options(proxies: int) -> dict[str, Any]:
    """Without these, waitress drops X-Forwarded-* and every visitor has the proxy's address."""
    if not proxies:
        return {}
    return {
        "trusted_proxy": "*",
        "trusted_proxy_count": proxies,
        "trusted_proxy_headers": {"x-forwarded-for"},
    }


def calm_garbage_collector() -> None:
    """Otherwise some request pays, every so often, for a collection that walks every module."""
    gc.freeze()
    # More than a page makes, so that its objects die before they are counted as long-lived.
    gc.set_threshold(50_000)


def serve_desk(desk: Desk, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """Serve until interrupted or terminated."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with nullcontext() if desk.settings.broker_url else supervised_jobs(desk):
        server = waitress.create_server(
            create_app(desk),
            sockets=[listener],
            threads=THREADS,
            connection_limit=1000,
            asyncore_use_poll=True,
            # Waitress stores a body before the application sees it, so it needs a limit too.
            max_request_body_size=MAX_UPLOAD_BYTES,
            ident=None,
            **_proxy_options(desk.settings.trusted_proxies),
        )
        calm_garbage_collector()
        on_ready()
        server.run()
