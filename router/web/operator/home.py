"""A site's first page, and submitting one question."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from router.accounts.models import Role
from router.questions.access import question_of
from router.questions.intake import submit
from router.questions.site_view import newest_of
from router.questions.states import Status
from router.sites.sites import all_sites
from router.web import question_form
from router.web.access import current_user
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _
from router.web.operator.own_site import for_operators, own_site

blueprint = Blueprint("site", __name__, url_prefix="/site")

SHOWN = 8


@blueprint.get("/")
@for_operators
def choose() -> ResponseReturnValue:
    user = current_user()
    sites = all_sites(current_db()) if user.holds(Role.ADMIN) else [own_site(user.site_id or 0)]
    if len(sites) == 1:
        return redirect(url_for(".home", site_id=sites[0].id))
    return render_template("operator/choose.html", sites=sites)


@blueprint.get("/<int:site_id>/")
@for_operators
def home(site_id: int) -> str:
    db, site = current_db(), own_site(site_id)
    awaiting = newest_of(db, site, SHOWN, Status.NEEDS_CLARIFICATION)
    latest = newest_of(db, site, SHOWN)
    return render_template("operator/home.html", site=site, awaiting=awaiting, latest=latest)


@blueprint.get("/<int:site_id>/ask")
@for_operators
def form(site_id: int) -> str:
    site, follows = own_site(site_id), request.values.get("follow_up_to")
    earlier = question_of(current_db(), site, follows) if follows else None
    return render_template(
        "operator/ask.html", site=site, earlier=earlier, nonce=question_form.nonce()
    )


@blueprint.post("/<int:site_id>/ask")
@for_operators
@refused_on(form)
def ask(site_id: int) -> ResponseReturnValue:
    site, submission = own_site(site_id), question_form.entered()
    key = f"page:{question_form.mark_of(site, submission)}"
    [question] = submit(current_db(), site, [submission], idempotency_key=key, actor=current_user())
    message = _("The question has reached the desk.")
    return done(message, url_for("site_question.show", site_id=site_id, id=question.public_id))
