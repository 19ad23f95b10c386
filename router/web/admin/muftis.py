"""A mufti's specialities, capacity and leave, and the upload of a whole roster."""

from flask import Blueprint, make_response, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from classifier.taxonomy import Taxonomy
from router import clock
from router.assignment import roster
from router.assignment.candidates import load_candidates
from router.assignment.models import Mufti
from router.assignment.roster_file import BadRoster, import_roster, read_roster
from router.errors import InvalidInput
from router.sites.sites import all_sites
from router.topics.catalogue import current_taxonomy
from router.translatable import translatable
from router.web.access import current_user
from router.web.admin.model_forms import Field, ModelForm
from router.web.admin.views import admin_only, uploaded_file
from router.web.context import current_db
from router.web.errors import refuse, refused_on
from router.web.finishing import done
from router.web.language import _
from router.web.profile import chosen_leave

blueprint = Blueprint("muftis", __name__, url_prefix="/people")

# A roster is read inside the request, and under the desk's lock.
MAX_ROSTER_ROWS = 250

_LANGUAGES = ("ar", "en", "fr", "ur", "fa", "tr", "id", "other")
PROFILE_FORM = ModelForm(
    roster.Profile,
    (
        Field(
            "capacity",
            translatable("Capacity"),
            translatable("The most questions in their queue at once."),
        ),
        Field(
            "is_woman",
            translatable("A woman scholar"),
            translatable("She is given the questions that ask for one."),
        ),
        Field("needs_review", translatable("Their answers are reviewed before they are sent")),
    ),
)


@blueprint.get("/<int:user_id>/specialities")
@admin_only
def profile(user_id: int) -> str:
    db = current_db()
    mufti = roster.mufti_with_id(db, user_id)
    return render_template(
        "admin/mufti.html",
        person=mufti.user,
        mufti=mufti,
        controls=PROFILE_FORM.controls(mufti),
        taxonomy=current_taxonomy(db),
        strengths=_strengths(mufti, current_taxonomy(db)),
        languages=dict.fromkeys((*_LANGUAGES, *mufti.languages)),
        sites=all_sites(db),
    )


def _strengths(mufti: Mufti, taxonomy: Taxonomy) -> dict[str, str]:
    listed = (("secondary", mufti.secondary_specialities), ("primary", mufti.specialities))
    return {taxonomy.resolve(slug) or slug: name for name, slugs in listed for slug in slugs}


@blueprint.post("/<int:user_id>/specialities")
@admin_only
@refused_on(profile)
def change(user_id: int) -> Response:
    db, form = current_db(), request.form

    def marked(strength: str) -> list[str]:
        chosen = (name.partition(":") for name, value in form.items() if value == strength)
        return [slug for prefix, _colon, slug in chosen if prefix == "strength"]

    more_languages = form.get("more_languages", "").replace("،", " ").replace(",", " ").split()
    languages = [*form.getlist("languages"), *more_languages]
    if not languages:
        raise InvalidInput("A mufti needs at least one language.")
    chosen = PROFILE_FORM.read(
        {
            "specialities": marked("primary"),
            "secondary_specialities": marked("secondary"),
            "languages": languages,
            "site_ids": form.getlist("sites"),
            "madhhab": form.get("madhhab") or None,
        }
    )
    roster.set_profile(db, roster.mufti_with_id(db, user_id), chosen, current_user())
    return done(_("Saved."), url_for(".profile", user_id=user_id))


@blueprint.get("/<int:user_id>/leave")
@admin_only
def absence(user_id: int) -> str:
    mufti = roster.mufti_with_id(current_db(), user_id)
    candidates = load_candidates(current_db(), clock.now(), [user_id])
    return render_template(
        "admin/leave.html",
        person=mufti.user,
        mufti=mufti,
        load=sum(candidate.load for candidate in candidates),
    )


@blueprint.post("/<int:user_id>/available")
@admin_only
def set_available(user_id: int) -> Response:
    mufti = roster.mufti_with_id(current_db(), user_id)
    roster.set_available(current_db(), mufti, "available" in request.form, current_user())
    return done(_("Saved."), url_for(".absence", user_id=user_id))


@blueprint.post("/<int:user_id>/leave")
@admin_only
@refused_on(absence)
def plan_leave(user_id: int) -> Response:
    starts, ends = chosen_leave()
    mufti = roster.mufti_with_id(current_db(), user_id)
    roster.plan_leave(current_db(), mufti, starts, ends, current_user())
    return done(_("Saved."), url_for(".absence", user_id=user_id))


@blueprint.post("/<int:user_id>/leave/end")
@admin_only
def end_leave(user_id: int) -> Response:
    mufti = roster.mufti_with_id(current_db(), user_id)
    roster.end_leave(current_db(), mufti, current_user())
    return done(_("Saved."), url_for(".absence", user_id=user_id))


@blueprint.get("/roster")
@admin_only
def roster_page() -> str:
    return render_template("admin/roster.html")


@blueprint.post("/roster")
@admin_only
@refused_on(roster_page)
def upload_roster() -> ResponseReturnValue:
    db, file = current_db(), uploaded_file()
    try:
        entries = read_roster(
            db,
            file.stream,
            name=file.filename,
            encoding=request.form.get("encoding", "utf-8"),
            most_rows=MAX_ROSTER_ROWS,
        )
    except BadRoster as error:
        status = refuse(InvalidInput("Nothing was changed. Mend these rows, and upload it again."))
        return make_response(render_template("admin/roster.html", faults=error.faults), status)
    added = import_roster(db, entries, current_user())
    message = _(
        "The roster is read. Muftis added: {added}. Already on the desk: {known}.",
        added=added,
        known=len(entries) - added,
    )
    return done(message, url_for("admin.people.people", role="mufti"))
