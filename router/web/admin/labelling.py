"""The questions most worth labelling, and the corpus labels most likely to be wrong."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from router.assignment.steering import set_topic
from router.questions.access import question_for
from router.training import insights
from router.web.access import current_user
from router.web.admin.views import admin_only
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _

blueprint = Blueprint("labelling", __name__, url_prefix="/models")

SHOWN = 10


@blueprint.get("/questions")
@admin_only
def questions() -> str:
    found = insights.worth_labelling(current_db(), SHOWN)
    return render_template("admin/models_questions.html", found=found)


@blueprint.post("/questions")
@admin_only
@refused_on(questions)
def label_question() -> Response:
    db, admin = current_db(), current_user()
    set_topic(db, question_for(db, admin, request.form["id"]), request.form["topic"], admin)
    return done(_("Saved. The next training run learns from it."), url_for(".questions"))


@blueprint.get("/labels")
@admin_only
def doubts() -> str:
    found = insights.doubtful_labels(current_db(), SHOWN)
    return render_template("admin/models_labels.html", found=found)


@blueprint.post("/labels")
@admin_only
@refused_on(doubts)
def label_fatwa() -> Response:
    insights.relabel_fatwa(current_db(), request.form["id"], request.form["topic"], current_user())
    return done(_("Saved. The next training run learns from it."), url_for(".doubts"))
