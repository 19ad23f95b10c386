"""What every page for the public has in common."""

from flask import Blueprint, Response, request, session

from classifier.distress import signs_of_distress
from classifier.language import detect_language
from router.questions.distress import help_from
from router.sites.models import Site
from router.translation import LOCALES
from router.wording import MAX_QUESTION_LENGTH


def public_blueprint(name: str, url_prefix: str) -> Blueprint:
    blueprint = Blueprint(name, __name__, url_prefix=url_prefix)
    blueprint.before_request(_remember_language)
    blueprint.after_request(_leave_no_trail)
    return blueprint


def help_for_typed(site: Site) -> str | None:
    """The help text, if what was just sent calls for it, whether or not the desk took it."""
    text = request.form.get("text", "")[: 2 * MAX_QUESTION_LENGTH]
    return help_from(site, detect_language(text)) if signs_of_distress(text) else None


def _remember_language() -> None:
    """A site links to `?lang=en`, and the pages after that one must follow."""
    if (locale := request.args.get("lang")) in LOCALES:
        session["locale"] = locale


def _leave_no_trail(response: Response) -> Response:
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["X-Robots-Tag"] = "noindex, nofollow, noarchive"
    return response
