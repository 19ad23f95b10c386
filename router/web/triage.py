"""The triager's page: one key or tap for a question, or one action for many."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from werkzeug import Response

from router.accounts.models import Role
from router.answers.answering import decline_in_triage
from router.assignment import steering
from router.errors import InvalidInput
from router.questions import worklists
from router.questions.dossier import likely_topics
from router.questions.listing import triage_queue
from router.questions.models import Question
from router.web.access import admits, current_user
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.forms import number
from router.web.language import _, ngettext

blueprint = Blueprint("triage", __name__)


@blueprint.get("/triage")
@admits(Role.TRIAGER, Role.ADMIN)
def show() -> str:
    db = current_db()
    queue = worklists.page_of(db, triage_queue(), number("page", 1))
    likely = {question.id: likely_topics(db, question) for question in queue.rows}
    return render_template("desk/triage.html", queue=queue, likely=likely)


@blueprint.post("/triage")
@admits(Role.TRIAGER, Role.ADMIN)
@refused_on(show)
def act() -> Response:
    db, form = current_db(), request.form
    if "pick" in form:
        public_id, _colon, topic = form["pick"].partition(":")
        action, chosen = "topic", {public_id}
    else:
        action, chosen, topic = form["action"], set(form.getlist("ticked")), form.get("topic", "")
    if not chosen:
        raise InvalidInput("Tick at least one question first.")
    if len(chosen) > worklists.PAGE_SIZE:
        abort(400)
    questions = worklists.still_in_triage(db, chosen)
    done = sum(_apply(action, question, topic) for question in questions)
    db.commit()
    if done:
        flash(ngettext("{count} question dealt with.", "{count} questions dealt with.", done))
    if len(questions) < len(chosen):
        flash(_("What had already left triage was not changed."), "warning")
    if done < len(questions):
        flash(_("Questions with no suggestion stay here: choose their topic."), "warning")
    return redirect(url_for("triage.show", page=request.args.get("page")), 303)


def _apply(action: str, question: Question, topic: str) -> bool:
    db, user = current_db(), current_user()
    match action:
        case "topic" if not topic:
            raise InvalidInput("Choose a topic first.")
        case "topic":
            steering.triage(db, question, topic, user)
        case "guess":
            if not (guesses := likely_topics(db, question)):
                return False
            steering.triage(db, question, guesses[0][0], user)
        case "urgent":
            steering.set_urgent(db, question, True, user)
        case "decline":
            decline_in_triage(db, question, user, request.form["text"])
        case _:
            abort(400)
    return True
