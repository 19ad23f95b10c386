"""The sites that send questions, and the terms on which the desk serves each."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from router.errors import InvalidInput
from router.sites.access import site_for
from router.sites.sites import SiteTerms, add_site, all_sites, configure_site
from router.translatable import translatable
from router.web.access import current_user
from router.web.admin.model_forms import Field, ModelForm
from router.web.admin.views import admin_only
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _

blueprint = Blueprint("sites", __name__, url_prefix="/sites")

TERMS_FORM = ModelForm(
    SiteTerms,
    (
        Field(
            "answer_within_hours",
            translatable("Deadline, in working hours"),
            translatable("Counted from intake. Questions already received keep theirs."),
        ),
        Field(
            "daily_quota",
            translatable("Questions a day"),
            translatable("Leave it empty for no limit."),
        ),
        Field(
            "rate_limit",
            translatable("API calls a minute"),
            translatable("Leave it empty for no limit."),
        ),
        Field(
            "retention_days",
            translatable("Days to keep a closed question"),
            translatable("After this it is erased for good. Leave it empty to keep questions."),
        ),
        Field("needs_review", translatable("Every answer is reviewed before it is sent")),
        Field(
            "public_form",
            translatable("Offer a public form"),
            translatable("Anyone with its address can ask a question."),
        ),
        Field(
            "help_text",
            translatable("Help for an asker in danger"),
            translatable(
                "Shown at once when a question carries signs of distress. Give local emergency "
                "and help-line numbers."
            ),
        ),
    ),
)


@blueprint.get("")
@admin_only
def sites() -> str:
    return render_template("admin/sites.html", sites=all_sites(current_db()))


@blueprint.post("")
@admin_only
@refused_on(sites)
def add() -> Response:
    site = add_site(current_db(), request.form["name"], current_user())
    return done(_("The site is added."), url_for(".terms", site_id=site.id))


@blueprint.get("/<int:site_id>")
@admin_only
def terms(site_id: int) -> str:
    site = site_for(current_db(), current_user(), site_id)
    return render_template("admin/site.html", site=site, controls=TERMS_FORM.controls(site))


@blueprint.post("/<int:site_id>")
@admin_only
@refused_on(terms)
def change(site_id: int) -> Response:
    site, chosen = site_for(current_db(), current_user(), site_id), TERMS_FORM.read()
    days = chosen.retention_days
    keeps_less = days and (site.retention_days is None or days < site.retention_days)
    if keeps_less and "erase" not in request.form:
        raise InvalidInput(
            "A shorter retention erases older questions for good, within minutes. If you mean "
            "that, tick the box above the button and save again."
        )
    configure_site(current_db(), site, chosen, current_user())
    return done(_("Saved."), url_for(".terms", site_id=site_id))
