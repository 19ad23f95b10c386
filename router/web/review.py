"""A reviewer's queue, and their verdicts on the question's page."""

from flask import Blueprint, render_template, request
from werkzeug import Response

from router.accounts.models import Role
from router.answers import review
from router.questions import worklists
from router.web.access import admits, current_user
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.forms import number
from router.web.language import _
from router.web.question import page
from router.web.question.quotations import faithful

blueprint = Blueprint("review", __name__)


@blueprint.get("/review")
@admits(Role.REVIEWER)
def show() -> str:
    db = current_db()
    queue = worklists.page_of(db, review.awaiting_review(db, current_user()), number("page", 1))
    return render_template("desk/review.html", queue=queue)


@blueprint.post("/questions/<public_id>/approve")
@admits(Role.REVIEWER)
@refused_on(page.show)
def approve(public_id: str) -> Response:
    dossier = page.open_dossier(public_id)
    if dossier.proposal:
        faithful(dossier.proposal.text)
    review.approve(current_db(), dossier.question, number("answer"), current_user())
    return _go_to_next(_("The answer is approved and released."))


@blueprint.post("/questions/<public_id>/edit")
@admits(Role.REVIEWER)
@refused_on(page.show)
def edit(public_id: str) -> Response:
    question, text = page.find(public_id), faithful(request.form["text"])
    review.approve(current_db(), question, number("answer"), current_user(), text)
    return _go_to_next(_("The answer is released with your edits."))


@blueprint.post("/questions/<public_id>/return")
@admits(Role.REVIEWER)
@refused_on(page.show)
def send_back(public_id: str) -> Response:
    question, note = page.find(public_id), request.form["note"]
    review.send_back(current_db(), question, number("answer"), current_user(), note)
    return _go_to_next(_("The answer has gone back to its author with your note."))


def _go_to_next(news: str) -> Response:
    db = current_db()
    following = worklists.first_of(db, review.awaiting_review(db, current_user()))
    return done(news, page.page_of(following.question) if following else "/review")
