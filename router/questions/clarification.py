"""A mufti's request for more facts, and the asker's reply."""

from collections import defaultdict
from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.distress import signs_of_distress
from router import clock
from router.accounts.models import User
from router.answers.release import parts_of
from router.assignment.policy import Priority
from router.assignment.pool import send_back_to
from router.questions.access import owns, require, speaks_for_site
from router.questions.distress import alert_to_distress
from router.questions.history import held, hold, record, write_message
from router.questions.models import Message, MessageKind, Question
from router.questions.states import EventKind, Status
from router.working_hours import WorkingHours

_AWAITING = Status.NEEDS_CLARIFICATION


def ask_for_clarification(db: Session, question: Question, mufti: User, request: str) -> None:
    """The question leaves the mufti's queue until the asker replies."""
    hold(db, question, Status.ASSIGNED)
    require(owns(mufti, question))
    # The asker knows only the whole, so a part's request goes out through it.
    whole = question.parent or question
    hold(db, whole)
    message = write_message(db, whole, MessageKind.CLARIFICATION_REQUEST, request, mufti)
    for each in dict.fromkeys((question, whole)):
        status = None if each.status is _AWAITING else _AWAITING
        record(db, each, EventKind.CLARIFICATION_ASKED, status, actor=mufti, message=message)


def clarify(db: Session, question: Question, text: str, actor: User | None = None) -> None:
    """The asker's reply sends the question back to whoever asked, with a fresh deadline."""
    hold(db, question, _AWAITING)
    require(speaks_for_site(actor, question))
    message = write_message(db, question, MessageKind.CLARIFICATION, text, actor)
    due_at = WorkingHours.load(db).after(clock.now(), question.site.answer_within_hours)
    parts = held(db, parts_of(question))
    awaiting = [part for part in parts if part.status is _AWAITING] or [question]
    if distress := signs_of_distress(text):
        for each in dict.fromkeys((question, *awaiting)):
            each.distress, each.priority = distress, Priority.DISTRESS
            record(db, each, EventKind.DISTRESS)
        alert_to_distress(db, question)
    if parts:
        record(db, question, EventKind.CLARIFIED, Status.SPLIT, actor=actor, message=message)
    for each in awaiting:
        each.due_at, each.escalated = min(due_at, each.needed_by or due_at), False
        send_back_to(db, each, each.assignee_id, EventKind.CLARIFIED, actor=actor, message=message)


def exchanges(db: Session, question_ids: Collection[int]) -> dict[int, list[Message]]:
    """What has passed between muftis and the asker, oldest first, by the whole question's id."""
    by_question = defaultdict(list)
    for message in db.scalars(
        sa.select(Message)
        .where(Message.question_id.in_(question_ids), Message.kind != MessageKind.NOTE)
        .order_by(Message.id)
    ):
        by_question[message.question_id].append(message)
    return by_question
