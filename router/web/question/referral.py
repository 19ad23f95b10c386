"""The pages that find an earlier fatwa, show it whole, and refer the asker to it."""

from flask import render_template, request
from werkzeug import Response

from router.accounts.models import Role
from router.answers.answering import refer
from router.corpus.search import search_fatwas
from router.corpus.store import find_fatwa
from router.evidence.sources import sources_of
from router.questions.access import require
from router.web.access import admits, current_user
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.question.page import blueprint, find, go_to_next, open_dossier
from router.web.question.quotations import faithful
from router.web.question.replies import sent


@blueprint.get("/refer")
@admits(Role.MUFTI)
def referral_form(public_id: str) -> str:
    dossier = open_dossier(public_id)
    require(dossier.may_answer)
    db, question = dossier.db, dossier.question
    if fatwa_id := request.args.get("fatwa"):
        fatwa = find_fatwa(db, fatwa_id)
        return render_template("question/precedent.html", question=question, fatwa=fatwa)
    words = request.args.get("words", "").strip() or question.text
    found = search_fatwas(db, words, sources=sources_of(db, question.site))
    return render_template("question/refer.html", question=question, fatwas=found)


@blueprint.post("/refer")
@admits(Role.MUFTI)
@refused_on(referral_form)
def send_referral(public_id: str) -> Response:
    question, note = find(public_id), faithful(request.form.get("note", ""))
    reply = refer(current_db(), question, current_user(), request.args["fatwa"], note)
    return go_to_next(sent(reply))
