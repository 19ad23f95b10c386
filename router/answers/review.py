"""A senior mufti's review of a proposed answer: approve it, edit it or return it."""

import sqlalchemy as sa
from sqlalchemy.orm import Session, contains_eager, joinedload

from router import wording
from router.accounts.models import Role, User
from router.accounts.people import people_with
from router.answers.drafts import restore_as_draft
from router.answers.models import Answer, AnswerState
from router.answers.release import copy_of, release_signed
from router.assignment.pool import send_back_to
from router.errors import Conflict
from router.oversight.alerts import clear_alert, raise_alert
from router.questions.access import require_fit_author, reviewable_by
from router.questions.history import hold, record, write_message
from router.questions.models import MessageKind, Question
from router.questions.states import EventKind, Status


def awaiting_review(db: Session, reviewer: User) -> sa.Select[Answer]:
    """The reviewer's queue, most pressing first."""
    return (
        sa.select(Answer)
        .join(Question)
        .where(reviewable_by(db, reviewer))
        .options(contains_eager(Answer.question), joinedload(Answer.author))
        .order_by(Question.priority.desc(), Question.due_at, Answer.id)
    )


def approve(
    db: Session, question: Question, answer_id: int, reviewer: User, text: str | None = None
) -> Answer:
    """Release the answer that the reviewer read, or their edit of it; the original is kept."""
    reply = _proposal(db, question, answer_id, reviewer)
    if text is not None and text != reply.text:
        require_fit_author(db, reviewer, question)
        wording.written(text, wording.MAX_ANSWER_LENGTH)
        reply.state = AnswerState.SET_ASIDE
        reply = copy_of(reply, question)
        reply.text = text
    release_signed(db, question, reply, reviewer)
    return reply


def send_back(db: Session, question: Question, answer_id: int, reviewer: User, note: str) -> None:
    """Return the answer to its author, as their draft, with a note."""
    reply = _proposal(db, question, answer_id, reviewer)
    message = write_message(db, question, MessageKind.NOTE, note, reviewer)
    reply.state = AnswerState.SET_ASIDE
    restore_as_draft(db, question, reply)
    if question.status is Status.IN_REVIEW:
        send_back_to(
            db, question, reply.author_id, EventKind.RETURNED, actor=reviewer, message=message
        )
        return
    # A closed question is in nobody's queue, so its author would not notice.
    record(db, question, EventKind.RETURNED, actor=reviewer, message=message)
    raise_alert(
        db,
        returned_alert_key(question),
        "A reviewer returned a correction, so the earlier answer still stands.",
        question=question,
        to=[reply.author],
    )


def returned_alert_key(question: Question) -> str:
    return f"correction:{question.id}"


def flag_unreviewable(db: Session) -> None:
    """Tell the admins of answers that would wait for ever, since no reviewer may judge them."""
    judged = (reviewable_by(db, reviewer) for reviewer in people_with(db, Role.REVIEWER))
    count, oldest = db.execute(
        sa.select(sa.func.count(), sa.func.min(Question.id))
        .join_from(Answer, Question)
        .where(Answer.state == AnswerState.PROPOSED, ~sa.or_(sa.false(), *judged))
    ).one()
    if not count:
        clear_alert(db, "unreviewed")
        return
    raise_alert(
        db,
        "unreviewed",
        "Answers awaiting review: {count}. Their site has no reviewer other than their author.",
        question=db.get(Question, oldest),
        count=count,
    )


def _proposal(db: Session, question: Question, answer_id: int, reviewer: User) -> Answer:
    hold(db, question)
    wanted = awaiting_review(db, reviewer).where(Answer.id == answer_id, Question.id == question.id)
    reply = db.scalar(wanted)
    if reply is None:
        raise Conflict("This answer is not awaiting your review.")
    reply.reviewer_id = reviewer.id
    return reply
