"""What a question is about and where it goes: topic, language, urgency, transfer."""

from flask import request
from werkzeug import Response

from router.accounts.models import Role
from router.assignment import steering
from router.questions.access import owns
from router.questions.states import Status
from router.web.access import admits, current_user
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.forms import number
from router.web.language import _
from router.web.names import topic_name
from router.web.question.page import blueprint, find, go_to_next, show, stay

DIRECTORS = (Role.MUFTI, Role.TRIAGER, Role.ADMIN)


@blueprint.post("/topic")
@admits(*DIRECTORS)
@refused_on(show)
def topic(public_id: str) -> Response:
    question = find(public_id)
    choose = steering.triage if question.status is Status.TRIAGE else steering.set_topic
    choose(current_db(), question, request.form["topic"], current_user())
    return stay(question, _("The topic is now: {topic}.", topic=topic_name(question.topic)))


@blueprint.post("/language")
@admits(Role.TRIAGER, Role.ADMIN)
@refused_on(show)
def language(public_id: str) -> Response:
    question = find(public_id)
    steering.set_language(current_db(), question, request.form["language"], current_user())
    return stay(question, _("The language is corrected."))


@blueprint.post("/urgency")
@admits(*DIRECTORS)
@refused_on(show)
def urgency(public_id: str) -> Response:
    question, urgent = find(public_id), request.form["urgent"] == "yes"
    steering.set_urgent(current_db(), question, urgent, current_user())
    return stay(question, _("Marked urgent.") if urgent else _("Marked ordinary."))


@blueprint.post("/transfer")
@admits(*DIRECTORS)
@refused_on(show)
def transfer(public_id: str) -> Response:
    question, user = find(public_id), current_user()
    was_theirs = owns(user, question)
    steering.give_to(current_db(), question, number("mufti"), user, request.form.get("note", ""))
    assert question.assignee
    news = _("The question is now with {name}.", name=question.assignee.name)
    return go_to_next(news) if was_theirs else stay(question, news)


@blueprint.post("/hand-back")
@admits(Role.MUFTI)
@refused_on(show)
def hand_back(public_id: str) -> Response:
    steering.hand_back(current_db(), find(public_id), current_user(), request.form.get("note", ""))
    return go_to_next(_("The question has gone back to be given to someone else."))
