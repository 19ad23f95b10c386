"""The page on which a mufti reads near-identical questions and answers them at once."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from router.accounts.models import Role
from router.answers.groups import answer_together, near_identical
from router.questions.access import require
from router.web.access import admits, current_user
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.language import ngettext
from router.web.question import marking
from router.web.question.page import blueprint, find, go_to_next, open_dossier
from router.web.question.quotations import faithful
from router.web.question.replies import keep_writing


@blueprint.get("/alike")
@admits(Role.MUFTI)
def count_alike(public_id: str) -> dict[str, str | None]:
    """Asked for once the question's page has loaded: in a surge, comparing takes most of 100 ms."""
    count = len(near_identical(current_db(), find(public_id), current_user()))
    news = ngettext(
        "{count} waiting question reads like this one.",
        "{count} waiting questions read like this one.",
        count,
    )
    return {"news": news if count else None}


@blueprint.get("/group")
@admits(Role.MUFTI)
def group_form(public_id: str) -> str:
    dossier = open_dossier(public_id)
    require(dossier.may_answer)
    alike = near_identical(dossier.db, dossier.question, dossier.reader)
    return render_template(
        "question/group.html", d=dossier, question=dossier.question, alike=alike, marking=marking
    )


@blueprint.post("/group")
@admits(Role.MUFTI)
@refused_on(group_form)
def answer_group(public_id: str) -> ResponseReturnValue:
    db, question = current_db(), find(public_id)
    if keep_writing(question):
        db.commit()
        # Drawn from this request, because a redirect would tick the exceptions again.
        return group_form(public_id)
    ticked = request.form.getlist("ticked")
    others = answer_together(db, question, current_user(), faithful(request.form["text"]), ticked)
    count = len(others) + 1
    return go_to_next(
        ngettext("You answered {count} question.", "You answered {count} questions.", count)
    )
