"""One question as its site sees it, and what the site may do to it."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from router.answers.publishing import set_consent
from router.api.representation import describe
from router.assignment.policy import Priority
from router.assignment.steering import set_urgent
from router.questions import clarification, erasure, withdrawal
from router.questions.access import question_of
from router.questions.models import Question
from router.questions.site_view import steps_of
from router.web.access import current_user
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _
from router.web.operator.own_site import for_operators, own_site

blueprint = Blueprint("site_question", __name__, url_prefix="/site/<int:site_id>/questions/<id>")


def _own(site_id: int, id: str) -> Question:
    return question_of(current_db(), own_site(site_id), id)


@blueprint.get("")
@for_operators
def show(site_id: int, id: str) -> str:
    db, question = current_db(), _own(site_id, id)
    # The page gets only what the API would tell the site, so it cannot show a draft or a note.
    return render_template(
        "operator/question.html",
        site=question.site,
        question=describe(db, [question])[0],
        steps=steps_of(db, question),
        is_open=question.closed_at is None,
        priority=Priority(question.priority),
    )


@blueprint.post("/clarify")
@for_operators
@refused_on(show)
def clarify(site_id: int, id: str) -> Response:
    text = request.form.get("text", "")
    clarification.clarify(current_db(), _own(site_id, id), text, current_user())
    return done(_("The reply has gone to the mufti."), url_for(".show", site_id=site_id, id=id))


@blueprint.post("/urgency")
@for_operators
@refused_on(show)
def urgency(site_id: int, id: str) -> Response:
    urgent = request.form.get("urgent") == "1"
    set_urgent(current_db(), _own(site_id, id), urgent, current_user())
    message = _("The question is now urgent.") if urgent else _("The question is no longer urgent.")
    return done(message, url_for(".show", site_id=site_id, id=id))


@blueprint.post("/consent")
@for_operators
@refused_on(show)
def consent(site_id: int, id: str) -> Response:
    set_consent(current_db(), _own(site_id, id), request.form.get("consent") == "1", current_user())
    message = _("The choice about publication is saved.")
    return done(message, url_for(".show", site_id=site_id, id=id))


@blueprint.post("/withdraw")
@for_operators
@refused_on(show)
def withdraw(site_id: int, id: str) -> Response:
    withdrawal.withdraw(current_db(), _own(site_id, id), current_user())
    return done(_("The question is withdrawn."), url_for(".show", site_id=site_id, id=id))


@blueprint.post("/erase")
@for_operators
@refused_on(show)
def erase(site_id: int, id: str) -> Response:
    erasure.erase(current_db(), _own(site_id, id), current_user())
    return done(_("The question is erased."), url_for(".show", site_id=site_id, id=id))
