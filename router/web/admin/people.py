"""People: inviting them, their details and roles, and deactivating them."""

from collections.abc import Sequence

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from router import clock
from router.accounts.directory import everyone, person_with_id, remove_second_factor, set_details
from router.accounts.models import Role, User
from router.accounts.people import add_user
from router.accounts.standing import set_standing
from router.assignment.candidates import load_candidates
from router.assignment.roster import all_muftis, enrol
from router.errors import Conflict
from router.sites.access import site_for
from router.sites.sites import all_sites
from router.translation import LOCALES
from router.web import forms
from router.web.access import current_user
from router.web.admin.views import admin_only, page_of
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.invitations import invite
from router.web.language import _, ngettext

blueprint = Blueprint("people", __name__, url_prefix="/people")


def _not_yet_joined() -> list[User]:
    return [user for user in everyone(current_db()) if user.active and user.password is None]


@blueprint.get("")
@admin_only
def people() -> str:
    db = current_db()
    role = next((role for role in Role if role == request.args.get("role")), None)
    return render_template(
        "admin/people.html",
        page=page_of(everyone(db, words=request.args.get("words", ""), role=role)),
        muftis={mufti.id: mufti for mufti in all_muftis(db)},
        loads={mufti.id: mufti for mufti in load_candidates(db, clock.now())},
        site_names={site.id: site.name for site in all_sites(db)},
        not_yet_joined=len(_not_yet_joined()),
    )


@blueprint.get("/new")
@admin_only
def new() -> str:
    return render_template("admin/person_new.html", sites=all_sites(current_db()), locales=LOCALES)


@blueprint.post("/new")
@admin_only
@refused_on(new)
def add() -> ResponseReturnValue:
    db, form = current_db(), request.form
    roles, site_id = _chosen_standing()
    user = add_user(
        db, form["email"], roles, name=form["name"], site_id=site_id, actor=current_user()
    )
    user.locale = _chosen_locale()
    page = "admin.muftis.profile" if enrol(db, user) else ".person"
    return _invite([user], url_for(page, user_id=user.id))


@blueprint.post("/invite")
@admin_only
def invite_the_rest() -> ResponseReturnValue:
    return _invite(_not_yet_joined(), url_for(".people"))


@blueprint.get("/<int:user_id>")
@admin_only
def person(user_id: int) -> str:
    db = current_db()
    return render_template(
        "admin/person.html",
        person=person_with_id(db, user_id),
        sites=all_sites(db),
        locales=LOCALES,
    )


@blueprint.post("/<int:user_id>")
@admin_only
@refused_on(person)
def change(user_id: int) -> Response:
    db, form, actor = current_db(), request.form, current_user()
    user = person_with_id(db, user_id)
    roles, site_id = _chosen_standing()
    if (sorted(roles), site_id) != (user.role_names, user.site_id):
        set_standing(db, user, roles=roles, active=user.active, site_id=site_id, actor=actor)
    set_details(db, user, form["name"], form["email"], _chosen_locale(), actor)
    stays_in = actor.holds(Role.ADMIN)
    return done(_("Saved."), url_for(".person", user_id=user_id) if stays_in else "/")


@blueprint.post("/<int:user_id>/active")
@admin_only
@refused_on(person)
def set_active(user_id: int) -> Response:
    db, active = current_db(), "active" in request.form
    user = person_with_id(db, user_id)
    roles = list(map(Role, user.role_names))
    set_standing(db, user, roles=roles, active=active, site_id=user.site_id, actor=current_user())
    message = _("The account is active again.") if active else _("The account is deactivated.")
    return done(message, url_for(".person", user_id=user_id))


@blueprint.post("/<int:user_id>/invite")
@admin_only
@refused_on(person)
def invite_again(user_id: int) -> ResponseReturnValue:
    user = person_with_id(current_db(), user_id)
    if not user.active:
        raise Conflict("Reactivate the account first.")
    return _invite([user], url_for(".person", user_id=user_id))


@blueprint.post("/<int:user_id>/second-factor")
@admin_only
def drop_second_factor(user_id: int) -> Response:
    remove_second_factor(current_db(), person_with_id(current_db(), user_id), current_user())
    return done(_("The second factor is removed."), url_for(".person", user_id=user_id))


def _chosen_standing() -> tuple[list[Role], int | None]:
    roles = [role for role in Role if role in request.form.getlist("roles")]
    site_id = forms.number("site", 0) if Role.OPERATOR in roles else 0
    return roles, site_for(current_db(), current_user(), site_id).id if site_id else None


def _chosen_locale() -> str:
    return next((code for code in LOCALES if code == request.form.get("locale")), LOCALES[0])


def _invite(users: Sequence[User], onward: str) -> ResponseReturnValue:
    links = [(user, link) for user in users if (link := invite(user, current_user()))]
    if not links:
        sent = ngettext(
            "{count} link is on its way by email.",
            "{count} links are on their way by email.",
            len(users),
        )
        return done(sent, onward)
    current_db().commit()
    # Drawn here, because a redirect would have to carry the links in a cookie.
    return render_template("admin/invited.html", links=links, onward=onward)
