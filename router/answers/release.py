"""Releases an answer to the site, and carries it to the question's repeats and its whole."""

from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from router import clock
from router.accounts.models import User
from router.answers.models import Answer, AnswerState
from router.answers.publishing import take_down
from router.questions.history import held, hold, record
from router.questions.models import Message, Question
from router.questions.repeats import repeats_of
from router.questions.states import OUTCOMES, EventKind, Status


def versions(db: Session, question: Question) -> list[Answer]:
    """Everything proposed or released for the question, oldest first."""
    own = sa.select(Answer).where(Answer.question_id == question.id).order_by(Answer.id)
    return list(db.scalars(own.options(joinedload(Answer.author), joinedload(Answer.reviewer))))


def released_answers(db: Session, questions: Collection[Question]) -> dict[int, Answer]:
    """The answer that stands for each question that has one, by the question's id."""
    ids = [question.id for question in questions if question.status in OUTCOMES]
    if not ids:
        return {}
    standing = sa.select(Answer).where(
        Answer.question_id.in_(ids), Answer.state == AnswerState.RELEASED
    )
    return {answer.question_id: answer for answer in db.scalars(standing)}


def parts_of(question: Question) -> sa.Select[Question]:
    return sa.select(Question).where(Question.parent_id == question.id).order_by(Question.id)


def release_signed(
    db: Session, question: Question, answer: Answer, actor: User, note: Message | None = None
) -> None:
    """Release a mufti's own words. The site and the asker read the assignee's name under them, so
    a senior who corrects a colleague takes the question over."""
    question.assignee_id = answer.author_id
    db.expire(question, ["assignee"])
    release(db, question, answer, actor, note)


def release(
    db: Session, question: Question, answer: Answer, actor: User, note: Message | None = None
) -> None:
    """Make this the held question's answer, in place of any earlier one."""
    earlier = released_answers(db, [question]).get(question.id)
    if earlier:
        earlier.state = AnswerState.SUPERSEDED
        # What was published is now known to be wrong.
        take_down(db, question, actor)
    answer.state, answer.released_at = AnswerState.RELEASED, clock.now()
    db.add(answer)
    db.flush()
    kind = EventKind.CORRECTED if earlier else EventKind.RELEASED
    record(db, question, kind, answer.outcome, actor=actor, message=note, answer=answer.id)

    for repeat in repeats_of(db, question):
        if repeat.status is Status.LINKED or repeat.status in OUTCOMES:
            repeat.assignee_id = question.assignee_id
            release(db, repeat, copy_of(answer, repeat), actor)
    if question.parent:
        _reply_if_complete(db, question.parent, answer, actor)


def copy_of(answer: Answer, question: Question) -> Answer:
    return Answer(
        question_id=question.id,
        state=AnswerState.PROPOSED,
        outcome=answer.outcome,
        text=answer.text,
        precedent_id=answer.precedent_id,
        author_id=answer.author_id,
        reviewer_id=answer.reviewer_id,
    )


def _reply_if_complete(db: Session, whole: Question, last: Answer, actor: User) -> None:
    """Once every part has its answer, send them as one reply, each word for word and signed."""
    hold(db, whole)
    parts = held(db, parts_of(whole))
    answers = released_answers(db, parts)
    if len(answers) < len(parts):
        return
    reply = copy_of(last, whole)
    reply.text = "\n\n".join(
        f"({number}) {part.text}\n{answers[part.id].text}\n— {answers[part.id].author.name}"
        for number, part in enumerate(parts, 1)
    )
    outcomes = {answer.outcome for answer in answers.values()}
    reply.outcome = outcomes.pop() if len(outcomes) == 1 else Status.ANSWERED
    reply.precedent_id = None
    whole.assignee_id = next((part.assignee_id for part in parts if part.assignee_id), None)
    release(db, whole, reply, actor)
