"""Limits how often something may be tried. The counts live in the web process's memory."""

import math
import time
from ipaddress import ip_network

from flask import Flask, current_app, request
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from werkzeug.exceptions import TooManyRequests


def install(app: Flask) -> None:
    app.extensions["throttle"] = MovingWindowRateLimiter(MemoryStorage())


def client_address() -> str:
    """The visitor's address; for IPv6 their network, since one visitor holds all of it."""
    address = request.remote_addr or ""
    if ":" in address and "." not in address:
        return str(ip_network((address, 64), strict=False))
    return address


def throttle(rate: str, *key: str) -> None:
    """Count one try, and refuse it with 429 if over: `throttle("5/hour", "ask", address)`."""
    limiter: MovingWindowRateLimiter = current_app.extensions["throttle"]
    limit = parse(rate)
    if not limiter.hit(limit, *key):
        wait = limiter.get_window_stats(limit, *key).reset_time - time.time()
        raise TooManyRequests(retry_after=max(1, math.ceil(wait)))


def forgive(rate: str, *key: str) -> None:
    current_app.extensions["throttle"].clear(parse(rate), *key)
