"""The sources whose fatwas are offered beside a site's questions."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from router.evidence import sources
from router.web.access import current_user
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _
from router.web.operator.own_site import for_operators, own_site

blueprint = Blueprint("site_sources", __name__, url_prefix="/site/<int:site_id>/sources")


@blueprint.get("")
@for_operators
def show(site_id: int) -> str:
    db, site = current_db(), own_site(site_id)
    return render_template(
        "evidence/sources.html",
        site=site,
        available=sources.available_sources(db, site),
        chosen=sources.sources_of(db, site),
        has_chosen=sources.has_chosen(db, site),
    )


@blueprint.post("")
@for_operators
@refused_on(show)
def choose(site_id: int) -> Response:
    chosen = None if "default" in request.form else request.form.getlist("sources")
    sources.choose_sources(current_db(), own_site(site_id), chosen, current_user())
    return done(_("The sources are saved."), url_for(".show", site_id=site_id))
