"""What every request and response of the dashboard passes through: limits, CSRF and headers."""

from flask import Flask, Response, abort, request
from flask_wtf.csrf import CSRFProtect
from werkzeug.datastructures import ImmutableMultiDict
from werkzeug.routing import IntegerConverter, Map

from router.web.access import visitor
from router.web.context import current_desk

# The longest answer is 600 kB once a browser has encoded it.
MAX_FORM_BYTES = 4 << 20
MAX_UPLOAD_BYTES = 256 << 20
MAX_ID = 2**31 - 1

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
        "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Some addresses are secrets: an invitation, an asker's tracking link.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Robots-Tag": "noindex",
}


class _Id(IntegerConverter):
    """A number too large for an id column is a missing page, not a database error."""

    def __init__(self, map: Map) -> None:
        super().__init__(map, max=MAX_ID)


def install(app: Flask) -> None:
    app.url_map.converters["int"] = _Id
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_FORM_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_FORM_BYTES,
        # An answer may take all day to write.
        WTF_CSRF_TIME_LIMIT=None,
        # It compares the referrer with the Host header, which many proxies rewrite.
        WTF_CSRF_SSL_STRICT=False,
    )
    app.before_request(_read_request)
    CSRFProtect(app)
    app.after_request(_add_headers)


def _read_request() -> None:
    if "\0" in request.path or any("\0" in value for _, value in request.args.items(multi=True)):
        abort(400)
    if request.method == "POST":
        if request.mimetype == "multipart/form-data" and visitor():
            request.max_content_length = MAX_UPLOAD_BYTES
        # Browsers send a textarea's line breaks as CRLF.
        request.form = ImmutableMultiDict(
            (name, value.replace("\r\n", "\n")) for name, value in request.form.items(multi=True)
        )


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    if request.endpoint not in ("static", "quran_font.font"):
        response.headers["Cache-Control"] = "no-store"
    if current_desk().settings.is_https:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    return response
