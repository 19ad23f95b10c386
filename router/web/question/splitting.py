"""The page that divides a message into its separate questions."""

import re
from itertools import pairwise

from flask import render_template, request
from flask.typing import ResponseReturnValue

from router.questions.access import require
from router.questions.splitting import MAX_PARTS, split
from router.web.access import admits
from router.web.errors import refused_on
from router.web.language import _
from router.web.question.page import blueprint, go_to_next, open_dossier, stay
from router.web.question.steering import DIRECTORS

SPARE_BOXES = 2


def suggested_parts(text: str) -> list[str]:
    """The text cut after its question marks. What follows the last is a closing, not a part."""
    cuts = [marks.end() for marks in re.finditer("[؟?][؟?!]*", text)][:-1][: MAX_PARTS - 1]
    return [text[start:end].strip() for start, end in pairwise([0, *cuts, len(text)])]


@blueprint.get("/split")
@admits(*DIRECTORS)
def split_form(public_id: str) -> str:
    dossier = open_dossier(public_id)
    require(dossier.may_split)
    parts = _typed_parts() or suggested_parts(dossier.question.text)
    boxes = [*parts, *[""] * SPARE_BOXES][:MAX_PARTS]
    return render_template("question/split.html", question=dossier.question, boxes=boxes)


@blueprint.post("/split")
@admits(*DIRECTORS)
@refused_on(split_form)
def split_question(public_id: str) -> ResponseReturnValue:
    if "more" in request.form:
        return split_form(public_id)
    dossier = open_dossier(public_id)
    split(dossier.db, dossier.question, _typed_parts(), dossier.reader)
    news = _("Each part now goes to its own mufti. The asker will get one reply.")
    return go_to_next(news) if dossier.owns else stay(dossier.question, news)


def _typed_parts() -> list[str]:
    return [text for text in request.form.getlist("text") if text.strip()]
