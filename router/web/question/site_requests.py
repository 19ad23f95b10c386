"""What an operator or an admin does on the asker's behalf."""

from flask import request
from werkzeug import Response

from router.accounts.models import Role
from router.answers.publishing import set_consent
from router.questions import clarification, erasure, withdrawal
from router.web.access import admits, current_user
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.language import _
from router.web.question.page import blueprint, find, show, stay


@blueprint.post("/clarify")
@admits(Role.OPERATOR, Role.ADMIN)
@refused_on(show)
def clarify(public_id: str) -> Response:
    question = find(public_id)
    whole = question.parent or question
    clarification.clarify(current_db(), whole, request.form["text"], current_user())
    return stay(question, _("The clarification has gone to the mufti."))


@blueprint.post("/consent")
@admits(Role.OPERATOR, Role.ADMIN)
@refused_on(show)
def consent(public_id: str) -> Response:
    question = find(public_id)
    set_consent(current_db(), question, request.form["consent"] == "yes", current_user())
    return stay(question, _("The asker's wish is recorded."))


@blueprint.post("/withdraw")
@admits(Role.OPERATOR, Role.ADMIN)
@refused_on(show)
def withdraw(public_id: str) -> Response:
    question = find(public_id)
    withdrawal.withdraw(current_db(), question, current_user())
    return stay(question, _("The question is withdrawn."))


@blueprint.post("/erase")
@admits(Role.OPERATOR, Role.ADMIN)
@refused_on(show)
def erase(public_id: str) -> Response:
    question = find(public_id)
    erasure.erase(current_db(), question, current_user())
    return stay(question, _("The question and all that was written about it are erased."))
