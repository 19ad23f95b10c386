"""Serves the font that comes with the Quran's text, the only one sure to draw all its signs."""

from flask import Blueprint, send_file
from werkzeug import Response

from evidence import quran
from router.web.access import signed_in

blueprint = Blueprint("quran_font", __name__)


@blueprint.get("/fonts/quran.ttf")
@signed_in
def font() -> Response:
    return send_file(quran.FONT, "font/ttf", max_age=7 * 24 * 3600)
