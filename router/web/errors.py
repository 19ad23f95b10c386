"""Shows what went wrong: above the refused form, or else on a page of its own."""

import logging
from collections.abc import Callable
from functools import wraps
from urllib.parse import urlsplit

import sqlalchemy as sa
from flask import Flask, current_app, g, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, generate_csrf
from markupsafe import escape
from werkzeug.exceptions import HTTPException

from router.api.problems import status_of
from router.errors import DeskError
from router.logs import describe
from router.translatable import translatable
from router.web.context import current_db
from router.web.forms import local_path
from router.web.language import _, explain

log = logging.getLogger(__name__)

Page = Callable[..., ResponseReturnValue]

_PROSE_FIELDS = ("text", "note", "question_text", "answer_text", "help_text")

_CAUSES = {
    400: translatable("The request could not be understood."),
    401: translatable("Your sign-in has ended, so nothing was sent. Sign in again to go on."),
    403: translatable("Your role does not open this page."),
    404: translatable("There is no such page."),
    405: translatable("This address cannot be opened directly."),
    413: translatable("What you sent is too large."),
    429: translatable("There have been too many tries. Please wait a little and try again."),
    500: translatable("The desk failed unexpectedly. Its log says where."),
    503: translatable("The desk's database is out of reach or busy. Please try again shortly."),
}


def refused_on(page: Page) -> Callable[[Page], Page]:
    """For a view that takes a form: if the desk refuses it, undo its changes and show `page`
    again, with the cause and with what was typed. `page` gets the view's own arguments."""

    def decorate(view: Page) -> Page:
        @wraps(view)
        def attempt(**arguments: object) -> ResponseReturnValue:
            try:
                return view(**arguments)
            except DeskError as error:
                status = refuse(error)
                try:
                    again = make_response(page(**arguments), status)
                except DeskError:
                    raise error from None
                # When the question has moved on, the page may no longer have this form.
                if any(escape(text) not in again.get_data(as_text=True) for text in _unsent()):
                    raise
                return again

        return attempt

    return decorate


def refuse(error: DeskError) -> int:
    """Undo the request's changes and put the cause atop the next page drawn; returns its status."""
    current_db().rollback()
    g.refusal = explain(error)
    return status_of(error)


def install(app: Flask) -> None:
    app.register_error_handler(Exception, _error_page)


def _error_page(error: Exception) -> ResponseReturnValue:
    headers: list[tuple[str, str]] = []
    match error:
        case DeskError():
            current_db().rollback()
            status, cause = status_of(error), explain(error)
        case CSRFError():
            status, cause = 400, _("This page was out of date, so nothing was sent. Open it again.")
        case HTTPException(code=401) if request.method != "POST":
            return redirect(url_for("security.login", next=request.full_path.rstrip("?")))
        case HTTPException(code=int(status)):
            cause = _(_CAUSES.get(status, _CAUSES[400]))
            headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
        case _:
            log.error("A page failed: %s", describe(error))
            is_outage = isinstance(
                error, sa.exc.OperationalError | sa.exc.InterfaceError | sa.exc.TimeoutError
            )
            # The page must be drawn without the database.
            g.setdefault("locale", "ar")
            status = 503 if is_outage else 500
            cause = _(_CAUSES[status])
    if request.accept_mimetypes.best == "application/json":
        # With a fresh token, a page that outlived its sign-in can go on after the next one.
        return {"cause": cause, "csrf_token": generate_csrf()}, status, headers
    g.pop("refusal", None)
    # Not `render_template`, whose context processors ask the database who is signed in.
    page = current_app.jinja_env.get_template("error.html").render(
        status=status, cause=cause, unsent=[] if status == 413 else _unsent(), back=_came_from()
    )
    return page, status, headers


def _unsent() -> list[str]:
    """The prose in the form that was sent, which its writer must be able to copy."""
    if request.headers.get("Sec-Fetch-Site") == "cross-site":
        return []
    try:
        fields = [text for name in _PROSE_FIELDS for text in request.form.getlist(name)]
    except HTTPException:
        return []
    return [text for text in fields if text.strip()]


def _came_from() -> str:
    return local_path(urlsplit(request.referrer or "").path) or "/"
