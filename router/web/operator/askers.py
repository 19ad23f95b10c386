"""What a site does for its askers: the public form, the help text, and erasing one of them."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from router.errors import NotFound
from router.questions.erasure import erase_asker
from router.questions.sheet_rows import label
from router.questions.site_view import count_asked_by
from router.sites.sites import MAX_HELP_LENGTH, SiteTerms, configure_site
from router.web.access import current_user
from router.web.asker.public_pages import full_address
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _, ngettext
from router.web.operator.own_site import for_operators, own_site

blueprint = Blueprint("site_askers", __name__, url_prefix="/site/<int:site_id>/askers")


@blueprint.get("")
@for_operators
def show(site_id: int) -> str:
    return render_template(
        "operator/askers.html",
        site=own_site(site_id),
        form_address=full_address(url_for("ask.form", site_id=site_id)),
        max_help=MAX_HELP_LENGTH,
    )


@blueprint.post("")
@for_operators
@refused_on(show)
def save(site_id: int) -> Response:
    site = own_site(site_id)
    # The quota, review and retention stay as an admin set them.
    changes = {
        "help_text": request.form.get("help_text", "").strip() or None,
        "public_form": "public_form" in request.form,
    }
    terms = SiteTerms.model_validate(site).model_copy(update=changes)
    configure_site(current_db(), site, terms, current_user())
    return done(_("The site's settings are saved."), url_for(".show", site_id=site_id))


@blueprint.post("/erase")
@for_operators
@refused_on(show)
def erase(site_id: int) -> ResponseReturnValue:
    """Says first how many questions would go, since a mistyped id may be someone else's."""
    db, site, asker_id = current_db(), own_site(site_id), label(request.form.get("asker_id", ""))
    if not (count := count_asked_by(db, site, asker_id)):
        raise NotFound("This site has no question from an asker with that id.")
    if "confirmed" not in request.form:
        return render_template("operator/erase.html", site=site, asker_id=asker_id, count=count)
    count = erase_asker(db, site, asker_id, current_user())
    message = ngettext("{count} question was erased.", "{count} questions were erased.", count)
    return done(message, url_for(".show", site_id=site_id))
