"""The page that makes a new desk's first admin."""

from flask import Blueprint, abort, render_template, request
from flask_security import login_user
from werkzeug import Response

from router.accounts.models import Role
from router.accounts.people import MIN_PASSWORD_LENGTH, add_user, set_password
from router.errors import InvalidInput
from router.oversight.option_changes import change_options
from router.questions.history import lock_desk
from router.web.access import public
from router.web.accounts import Account
from router.web.admin.settings import chosen_time_zone, time_zone_choices
from router.web.context import current_db, current_desk
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.first_run import opens_setup
from router.web.language import _, current_locale
from router.working_hours import WorkingHours

blueprint = Blueprint("setup", __name__)


def _check(token: str) -> None:
    if not opens_setup(current_db(), current_desk().settings, token):
        abort(404)


@blueprint.get("/setup/<token>")
@public
def welcome(token: str) -> str:
    _check(token)
    return render_template(
        "admin/setup.html",
        zones=time_zone_choices(),
        hours=WorkingHours.load(current_db()),
        least=MIN_PASSWORD_LENGTH,
    )


@blueprint.post("/setup/<token>")
@public
@refused_on(welcome)
def finish(token: str) -> Response:
    db, form = current_db(), request.form
    _check(token)
    lock_desk(db)
    _check(token)
    if form["password"] != form["password_again"]:
        raise InvalidInput("The two passwords differ.")
    admin = add_user(db, form["email"], [Role.ADMIN], name=form["name"])
    admin.locale = current_locale()
    set_password(db, admin, form["password"], admin)
    hours = WorkingHours.load(db).model_copy(update={"time_zone": chosen_time_zone()})
    change_options(db, hours, admin)
    login_user(Account(admin), authn_via=["password"])
    return done(_("The desk is ready, and you are its first admin."), "/admin/")
