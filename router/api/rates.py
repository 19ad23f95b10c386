"""Holds a site to its calls a minute, if an admin has set any."""

import math
import time

from flask import Flask, current_app
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from router.errors import QuotaExceeded
from router.sites.models import Site


def install(app: Flask) -> None:
    # In memory, so that submission does not come to depend on Redis.
    app.extensions["site_rates"] = FixedWindowRateLimiter(MemoryStorage())


def count_call(site: Site) -> None:
    if site.rate_limit is None:
        return
    limiter, rate = current_app.extensions["site_rates"], RateLimitItemPerMinute(site.rate_limit)
    if not limiter.hit(rate, str(site.id)):
        wait = limiter.get_window_stats(rate, str(site.id)).reset_time - time.time()
        raise QuotaExceeded(
            "The site's limit is {limit} calls a minute.",
            retry_after=max(math.ceil(wait), 1),
            limit=site.rate_limit,
        )
