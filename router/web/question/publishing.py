"""The page that words a fatwa for publication, and its retraction."""

from flask import render_template, request
from werkzeug import Response

from router.accounts.models import Role
from router.answers import publishing
from router.answers.contact_details import contact_details
from router.corpus.store import find_fatwa
from router.questions.access import require
from router.web.access import admits, current_user
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.language import _
from router.web.question.marking import marked
from router.web.question.page import blueprint, find, open_dossier, show, stay
from router.web.question.quotations import faithful

_FIELDS = ("title", "question_text", "answer_text")


@blueprint.get("/publish")
@admits(Role.MUFTI, Role.ADMIN)
def publication_form(public_id: str) -> str:
    dossier = open_dossier(public_id)
    require(dossier.may_publish)
    question, answer = dossier.question, dossier.answer
    if request.method == "POST":
        texts = [request.form[field] for field in _FIELDS]
    elif question.published_as:
        fatwa = find_fatwa(dossier.db, question.published_as)
        texts = [fatwa.title or "", fatwa.question, fatwa.answer or ""]
    else:
        texts = ["", question.text, answer.text if answer else ""]
    wording = dict(zip(_FIELDS, texts, strict=True))
    found = [marked(text, spans) for text in texts if (spans := contact_details(text))]
    return render_template(
        "question/publish.html", question=question, wording=wording, marked=found
    )


@blueprint.post("/publish")
@admits(Role.MUFTI, Role.ADMIN)
@refused_on(publication_form)
def publish(public_id: str) -> Response:
    question, form = find(public_id), request.form
    publishing.publish(
        current_db(),
        question,
        current_user(),
        title=form["title"],
        question_text=form["question_text"],
        answer_text=faithful(form["answer_text"]),
        details_checked="details_checked" in form,
    )
    return stay(question, _("The fatwa is published."))


@blueprint.post("/retract")
@admits(Role.MUFTI, Role.ADMIN)
@refused_on(show)
def retract(public_id: str) -> Response:
    question = find(public_id)
    publishing.retract(current_db(), question, current_user())
    return stay(question, _("The fatwa is no longer published."))
