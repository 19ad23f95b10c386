"""How a form that the desk has taken ends."""

from flask import flash, redirect
from werkzeug import Response

from router.web.context import current_db


def done(news: str, address: str) -> Response:
    """Commit the change, and give the news on the page at this address."""
    current_db().commit()
    flash(news)
    return redirect(address, 303)
