"""The secret link at which an asker reads the answer and stays in charge of the question."""

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from router.answers.publishing import set_consent
from router.api.representation import describe
from router.errors import NotFound
from router.questions import clarification, erasure, withdrawal
from router.questions.models import Question
from router.questions.tracking import tracked
from router.sites.access import site_with_form
from router.web.access import public
from router.web.asker import asking
from router.web.asker.public_pages import full_address, help_for_typed, public_blueprint
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _
from router.web.throttling import throttle

blueprint = public_blueprint("track", "/track/<token>")

# Each change is a line of history that can never be deleted. Taking consent back is not limited.
CONSENTS = "10/day"


def _own(token: str) -> Question:
    if question := tracked(current_db(), token):
        return question
    raise NotFound("This link leads to no question. It may be incomplete, or the question erased.")


def _done(message: str, token: str) -> Response:
    return done(message, url_for(".show", token=token))


@blueprint.get("")
@public
def show(token: str) -> str:
    question = _own(token)
    [described] = describe(current_db(), [question])
    return render_template(
        "asker/track.html",
        site=question.site,
        question=described,
        is_open=question.closed_at is None,
        help_text=described.help_text or help_for_typed(question.site),
        token=token,
        link=full_address(url_for(".show", token=token)),
    )


@blueprint.post("/clarify")
@public
@refused_on(show)
def clarify(token: str) -> Response:
    clarification.clarify(current_db(), _own(token), request.form.get("text", ""))
    return _done(_("The reply has gone to the mufti."), token)


@blueprint.route("/follow-up", methods=["GET", "POST"])
@public
def follow_up(token: str) -> ResponseReturnValue:
    earlier = _own(token)
    return asking.ask(site_with_form(current_db(), earlier.site_id), earlier)


@blueprint.post("/consent")
@public
@refused_on(show)
def consent(token: str) -> Response:
    question, consents = _own(token), request.form.get("consent") == "1"
    if consents:
        throttle(CONSENTS, "consent", question.public_id)
    set_consent(current_db(), question, consents)
    return _done(_("The choice about publication is saved."), token)


@blueprint.post("/withdraw")
@public
@refused_on(show)
def withdraw(token: str) -> Response:
    withdrawal.withdraw(current_db(), _own(token))
    return _done(_("The question is withdrawn."), token)


@blueprint.post("/erase")
@public
def erase(token: str) -> str:
    question = _own(token)
    erasure.erase(current_db(), question)
    current_db().commit()
    # The link has died with the question, so there is nowhere to redirect to.
    return render_template("asker/erased.html", site=question.site)
