"""`/healthz`, `/readyz` and `/metrics`, for load balancers and monitoring."""

import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from apiflask import APIBlueprint
from flask import Response, request
from werkzeug.exceptions import Forbidden, ServiceUnavailable

from router.schema import is_current
from router.settings import Settings
from router.web.context import current_db, current_desk

PATHS = ("/healthz", "/readyz", "/metrics")

blueprint = APIBlueprint("health", __name__, enable_openapi=False)


@blueprint.get("/healthz")
def healthz() -> dict[str, str]:
    """The process is alive."""
    return {"status": "ok"}


@blueprint.get("/readyz")
def readyz() -> dict[str, str]:
    """It can take questions, for which it needs the database but neither broker nor workers."""
    if not is_current(current_db().connection()):
        raise ServiceUnavailable("The database is not of this release.")
    return {"status": "ready"}


@blueprint.get("/metrics")
def metrics() -> Response:
    from router.operations.metrics import CONTENT_TYPE, exposition

    if not _may_read_metrics(current_desk().settings):
        raise Forbidden("Set FATWA_METRICS_TOKEN, and send it as a bearer token.")
    return Response(exposition(current_db()), content_type=CONTENT_TYPE)


def _may_read_metrics(settings: Settings) -> bool:
    if settings.metrics_token:
        expected = f"Bearer {settings.metrics_token.get_secret_value()}"
        return hmac.compare_digest(
            request.headers.get("Authorization", "").encode(), expected.encode()
        )
    # Behind a proxy on the same host every visitor comes from loopback, so the desk's own
    # address must be a loopback one too.
    return all(map(_is_loopback, (request.remote_addr, urlsplit(settings.base_url).hostname)))


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False
