"""A mufti's queue."""

from flask import Blueprint, render_template

from router.accounts.models import Role
from router.assignment.roster import enrol
from router.questions import worklists
from router.questions.consulting import awaiting_advice
from router.questions.listing import queue_of
from router.questions.states import EventKind
from router.translatable import translatable
from router.web.access import admits, current_user
from router.web.context import current_db
from router.web.forms import number

blueprint = Blueprint("queue", __name__)

_NEWS = {
    EventKind.RETURNED: translatable("Returned by the reviewer"),
    EventKind.CLARIFIED: translatable("The asker clarified"),
    EventKind.ADVISED: translatable("Advice has come"),
    EventKind.TRANSFERRED: translatable("From a colleague"),
}


@blueprint.get("/queue")
@admits(Role.MUFTI)
def show() -> str:
    db, user = current_db(), current_user()
    queue = worklists.page_of(db, queue_of(user), number("page", 1))
    drafted = worklists.drafted_by(db, user)
    news = worklists.latest_news(db, queue.rows)
    return render_template(
        "desk/queue.html",
        mufti=enrol(db, user),
        queue=queue,
        drafted=drafted,
        news={question_id: _NEWS[kind] for question_id, kind in news.items()},
        consulted=worklists.page_of(db, awaiting_advice(user)),
        corrections=worklists.page_of(db, worklists.unsent_corrections(user, drafted)),
        with_others=worklists.page_of(db, worklists.with_others(user)),
    )
