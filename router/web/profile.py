"""A person's own page: their sign-in and, for a mufti, availability, leave and phrases."""

from datetime import datetime, timedelta

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from router import clock
from router.accounts.models import Role
from router.answers import phrases
from router.assignment import roster
from router.assignment.models import Mufti
from router.web.access import admits, current_user, signed_in
from router.web.context import current_db
from router.web.dates import midnight
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.forms import day, local_path
from router.web.language import _

blueprint = Blueprint("profile", __name__, url_prefix="/account")


@blueprint.get("")
@signed_in
def show(**_phrase: int) -> str:
    user = current_user()
    if not user.holds(Role.MUFTI):
        return render_template("desk/account.html", user=user)
    return render_template(
        "desk/account.html",
        user=user,
        mufti=_mufti(),
        phrases=phrases.phrases_of(current_db(), user),
    )


@blueprint.app_template_filter()
def last_day(leave_until: datetime) -> datetime:
    """Leave ends at a midnight, which belongs to the first day back."""
    return leave_until - timedelta(seconds=1)


@blueprint.post("/availability")
@admits(Role.MUFTI)
def availability() -> Response:
    available = request.form["available"] == "yes"
    roster.set_available(current_db(), _mufti(), available, current_user())
    if available:
        return _done(_("New questions will come to you again."))
    return _done(_("No new questions will come to you. Those in your queue stay."))


@blueprint.post("/leave")
@admits(Role.MUFTI)
@refused_on(show)
def plan_leave() -> Response:
    starts, ends = chosen_leave()
    roster.plan_leave(current_db(), _mufti(), starts, ends, current_user())
    return _done(_("Your leave is recorded. When it starts, your questions go to colleagues."))


@blueprint.post("/leave/end")
@admits(Role.MUFTI)
def end_leave() -> Response:
    roster.end_leave(current_db(), _mufti(), current_user())
    return _done(_("You have no leave now."))


@blueprint.post("/phrases")
@admits(Role.MUFTI)
@refused_on(show)
def add_phrase() -> Response:
    phrases.add_phrase(current_db(), current_user(), request.form["text"])
    return _done(_("The phrase is saved."))


@blueprint.post("/phrases/<int:phrase_id>")
@admits(Role.MUFTI)
@refused_on(show)
def change_phrase(phrase_id: int) -> Response:
    if "remove" in request.form:
        phrases.remove_phrase(current_db(), current_user(), phrase_id)
        return _done(_("The phrase is removed."))
    phrases.reword_phrase(current_db(), current_user(), phrase_id, request.form["text"])
    return _done(_("The phrase is saved."))


def _mufti() -> Mufti:
    mufti = roster.enrol(current_db(), current_user())
    assert mufti
    return mufti


def chosen_leave() -> tuple[datetime, datetime | None]:
    """When the leave that the form gives by its first and last days starts and ends."""
    first, last = day("first_day"), day("last_day")
    starts = max(midnight(first), clock.now()) if first else clock.now()
    return starts, midnight(last + timedelta(days=1)) if last else None


def _done(news: str) -> Response:
    return done(news, local_path(request.form.get("next")) or url_for("profile.show"))
