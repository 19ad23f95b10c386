"""What a mufti writes: drafts, the answer and its correction, and words to others."""

from flask import request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from router.accounts.models import Role
from router.answers import answering
from router.answers.drafts import StaleDraft, save_draft
from router.answers.models import Answer, AnswerState
from router.questions import consulting
from router.questions.clarification import ask_for_clarification
from router.questions.models import Question
from router.questions.states import Status
from router.web.access import admits, current_user
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.forms import number
from router.web.language import _
from router.web.question.page import blueprint, find, go_to_next, show, stay
from router.web.question.quotations import faithful


def sent(reply: Answer) -> str:
    if reply.state is AnswerState.PROPOSED:
        return _("Your reply has gone for review.")
    return _("Your reply has been sent.")


def keep_writing(question: Question) -> bool:
    """Save the editor's draft if that, or adding a phrase, is all that its button asked for."""
    form = request.form
    if not {"save", "phrase", "discard"} & form.keys():
        return False
    text = "" if "discard" in form else form["text"]
    text = "\n".join(filter(None, (text, form.get("phrase"))))
    save_draft(current_db(), question, current_user(), text, number("revision"))
    return True


@blueprint.post("/draft")
@admits(Role.MUFTI)
def autosave(public_id: str) -> ResponseReturnValue:
    db, text = current_db(), request.form["text"]
    try:
        draft = save_draft(db, find(public_id), current_user(), text, number("revision"))
    except StaleDraft as stale:
        return {"revision": stale.draft.revision, "other_text": stale.draft.text}
    db.commit()
    return {"revision": draft.revision}


@blueprint.post("/answer")
@admits(Role.MUFTI)
@refused_on(show)
def answer(public_id: str) -> Response:
    question = find(public_id)
    if keep_writing(question):
        return stay(question, _("The draft is saved."))
    reply = answering.answer(current_db(), question, current_user(), faithful(request.form["text"]))
    return go_to_next(sent(reply))


@blueprint.post("/attend")
@admits(Role.MUFTI)
@refused_on(show)
def attend(public_id: str) -> Response:
    question, text = find(public_id), faithful(request.form["text"])
    reply = answering.answer(current_db(), question, current_user(), text, Status.ATTEND_IN_PERSON)
    return go_to_next(sent(reply))


@blueprint.post("/decline")
@admits(Role.MUFTI, Role.TRIAGER, Role.ADMIN)
@refused_on(show)
def decline(public_id: str) -> Response:
    db, question, text = current_db(), find(public_id), faithful(request.form["text"])
    if question.status is Status.TRIAGE:
        return stay(question, sent(answering.decline_in_triage(db, question, current_user(), text)))
    return go_to_next(sent(answering.answer(db, question, current_user(), text, Status.DECLINED)))


@blueprint.post("/correct")
@admits(Role.MUFTI)
@refused_on(show)
def correct(public_id: str) -> Response:
    question, form = find(public_id), request.form
    if keep_writing(question):
        news = _("The draft is discarded.") if "discard" in form else _("The draft is saved.")
        return stay(question, news)
    note = form.get("note", "")
    reply = answering.correct(current_db(), question, current_user(), faithful(form["text"]), note)
    return stay(question, sent(reply))


@blueprint.post("/ask-for-clarification")
@admits(Role.MUFTI)
@refused_on(show)
def request_clarification(public_id: str) -> Response:
    ask_for_clarification(current_db(), find(public_id), current_user(), request.form["text"])
    return go_to_next(_("The asker has been asked. The question comes back with their reply."))


@blueprint.post("/consult")
@admits(Role.MUFTI)
@refused_on(show)
def consult(public_id: str) -> Response:
    question, text = find(public_id), request.form["text"]
    consulting.consult(current_db(), question, current_user(), number("colleague"), text)
    return stay(question, _("Your colleague has been asked. The question stays with you."))


@blueprint.post("/advise")
@admits(Role.MUFTI)
@refused_on(show)
def advise(public_id: str) -> Response:
    question = find(public_id)
    consulting.advise(current_db(), question, current_user(), request.form["text"])
    return stay(question, _("Your advice has gone to your colleague."))
