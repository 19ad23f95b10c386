"""Turns every failure of an API call into an RFC 9457 problem document."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from itertools import islice

import sqlalchemy as sa
from apiflask import HTTPError
from flask import Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from router.api.blueprint import MAX_BODY_BYTES
from router.api.schemas import Problem
from router.database import is_disk_full
from router.errors import Conflict, DeskError, Forbidden, NotFound, QuotaExceeded, Unavailable
from router.logs import describe

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
MAX_FIELDS_SHOWN = 20

_STATUSES = {NotFound: 404, Forbidden: 403, Conflict: 409, QuotaExceeded: 429, Unavailable: 503}


def status_of(error: DeskError) -> int:
    return next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 422)


def problem_for(error: Exception) -> Response:
    match error:
        case QuotaExceeded():
            return _problem(429, str(error), {"Retry-After": str(error.retry_after)})
        case DeskError():
            return _problem(status_of(error), str(error))
        case HTTPError(status_code=401):
            detail = "Send a valid API key in the header `Authorization: Bearer KEY`."
            return _problem(401, detail, {"WWW-Authenticate": "Bearer"})
        case HTTPError(detail=dict(by_place)) if by_place:
            [by_field] = by_place.values()
            return _invalid(by_field)
        case RequestEntityTooLarge():
            return _problem(413, f"The body is too large: the limit is {MAX_BODY_BYTES >> 20} MiB.")
        case HTTPException(code=int(code)):
            headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
            return _problem(code, error.description or "", headers)
    log.error("An API call failed: %s", describe(error))
    if isinstance(error, sa.exc.OperationalError | sa.exc.InterfaceError | sa.exc.TimeoutError):
        trouble = "disk is full" if is_disk_full(error) else "database is out of reach or busy"
        detail = f"The desk's {trouble}. Try again; an Idempotency-Key makes that safe."
        return _problem(503, detail, {"Retry-After": "5"})
    return _problem(500, "The desk failed unexpectedly; its log says where.")


def _invalid(by_field: Mapping[str, list[str]]) -> Response:
    errors = {
        # A field's name is the sender's text too, and may be long or hold half a character.
        "body" if field == "_schema" else field[:100].encode(errors="replace").decode(): causes
        for field, causes in islice(by_field.items(), MAX_FIELDS_SHOWN)
    }
    detail = " ".join(f"{field}: {causes[0].rstrip('.')}." for field, causes in errors.items())
    return _problem(422, detail, errors=errors)


def _problem(
    status: int,
    detail: str,
    headers: Mapping[str, str] | None = None,
    errors: dict[str, list[str]] | None = None,
) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=errors)
    return Response(body.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)
