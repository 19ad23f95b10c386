"""The page of one question, and where its forms lead."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from router.accounts.models import Role
from router.answers.phrases import phrases_of
from router.errors import NotFound
from router.questions.access import question_for
from router.questions.dossier import Dossier, likely_topics
from router.questions.listing import queue_of
from router.questions.models import Question
from router.questions.worklists import first_of
from router.translatable import translatable
from router.translation import LOCALES, translate
from router.web.access import current_user, signed_in
from router.web.context import current_db
from router.web.finishing import done
from router.web.question import story

blueprint = Blueprint("question", __name__, url_prefix="/questions/<public_id>")

# Offered to a mufti who has saved none.
_USUAL_PHRASES = (
    translatable("Praise be to Allah, and blessings and peace be upon His Messenger."),
    translatable("And Allah knows best."),
)


@blueprint.get("")
@signed_in
def show(public_id: str) -> ResponseReturnValue:
    dossier = open_dossier(public_id)
    db, question = dossier.db, dossier.question
    whole = question.parent or question
    site_page = url_for("site_question.show", site_id=whole.site_id, id=whole.public_id)
    if dossier.speaks_for_site and not dossier.is_staff and request.method != "POST":
        return redirect(site_page)
    return render_template(
        "question/page.html",
        d=dossier,
        question=question,
        story=story,
        site_page=site_page,
        likely=likely_topics(db, question),
    )


@blueprint.app_template_global()
def for_asker(question: Question, template: str) -> str:
    """Wording to start from, in the asker's language; none if the desk does not speak it."""
    return translate(question.language, template) if question.language in LOCALES else ""


@blueprint.app_template_global()
def phrases_for(question: Question) -> list[str]:
    own = [phrase.text for phrase in phrases_of(current_db(), current_user())]
    return own or [text for each in _USUAL_PHRASES if (text := for_asker(question, each))]


def open_dossier(public_id: str) -> Dossier:
    return Dossier(current_db(), current_user(), public_id)


def find(public_id: str) -> Question:
    return question_for(current_db(), current_user(), public_id)


def page_of(question: Question) -> str:
    return url_for("question.show", public_id=question.public_id)


def stay(question: Question, news: str) -> Response:
    """Commit, and show the question again if it is still the person's to see."""
    try:
        address = page_of(find(question.public_id))
    except NotFound:
        address = "/triage" if current_user().holds(Role.TRIAGER) else "/"
    return done(news, address)


def go_to_next(news: str) -> Response:
    """Commit, and open the most pressing question left in the mufti's queue."""
    following = first_of(current_db(), queue_of(current_user()))
    return done(news, page_of(following) if following else "/queue")
