"""What every page for the public has in common."""

from contextlib import suppress

from flask import Blueprint, Response, render_template, request, session
from flask_wtf.csrf import CSRFError

from classifier.distress import signs_of_distress
from classifier.language import detect_language
from router.errors import NotFound
from router.questions.distress import help_from
from router.questions.tracking import tracked
from router.sites.access import site_with_form
from router.sites.models import Site
from router.translation import LOCALES
from router.web.context import current_db, current_desk
from router.web.language import _, explain
from router.wording import MAX_QUESTION_LENGTH


def public_blueprint(name: str, url_prefix: str) -> Blueprint:
    blueprint = Blueprint(name, __name__, url_prefix=url_prefix)
    blueprint.before_request(_remember_language)
    blueprint.after_request(_leave_no_trail)
    for kind in (NotFound, CSRFError):
        blueprint.register_error_handler(kind, _dead_end)
    return blueprint


def full_address(path: str) -> str:
    """For its reader to copy. Without FATWA_BASE_URL, the address that they came by is the one
    known to work; it is never mailed or stored."""
    settings = current_desk().settings
    root = settings.base_url if "base_url" in settings.model_fields_set else request.host_url
    return root.rstrip("/") + path


def help_for_typed(site: Site) -> str | None:
    """The help text, if what was just sent calls for it, whether or not the desk took it."""
    text = request.form.get("text", "")[: 2 * MAX_QUESTION_LENGTH]
    return help_from(site, detect_language(text)) if signs_of_distress(text) else None


def _dead_end(error: NotFound | CSRFError) -> tuple[str, int]:
    """Unlike the staff's error page, this gives the help text and leads to no sign-in."""
    db, arguments, site = current_db(), request.view_args or {}, None
    db.rollback()
    if "site_id" in arguments:
        with suppress(NotFound):
            site = site_with_form(db, arguments["site_id"])
    elif question := tracked(db, arguments["token"]):
        site = question.site
    if isinstance(error, NotFound):
        cause, status = explain(error), 404
    else:
        cause, status = (
            _("The page was out of date, or cookies are blocked. Nothing was sent."),
            400,
        )
    help_text = help_for_typed(site or Site())
    page = render_template("asker/dead_end.html", site=site, cause=cause, help_text=help_text)
    return page, status


def _remember_language() -> None:
    """A site links to `?lang=en`, and the pages after that one must follow."""
    if (locale := request.args.get("lang")) in LOCALES:
        session["locale"] = locale


def _leave_no_trail(response: Response) -> Response:
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["X-Robots-Tag"] = "noindex, nofollow, noarchive"
    return response
