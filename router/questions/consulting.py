"""Asks a colleague's advice on a question, which stays with its mufti."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import Role, User
from router.assignment.candidates import load_candidates, needs_of
from router.assignment.pool import note_activity
from router.errors import Conflict
from router.questions.access import owns, require
from router.questions.history import hold, record, write_message
from router.questions.models import Consultation, MessageKind, Question
from router.questions.states import OPEN, EventKind, Status


def possible_advisers(db: Session, question: Question) -> list[User]:
    """Colleagues who may read the question. Another school's view is welcome; a man's, when the
    asker wanted a woman to read it, is not."""
    needs = needs_of(question)._replace(madhhab=None, passed_on_by=())
    ids = {mufti.id for mufti in load_candidates(db, clock.now()) if mufti.could_take(needs)}
    colleagues = sa.select(User).where(User.id.in_(ids - {question.assignee_id}))
    return list(db.scalars(colleagues.order_by(User.name)))


def consult(db: Session, question: Question, mufti: User, colleague_id: int, request: str) -> None:
    hold(db, question, Status.ASSIGNED)
    require(owns(mufti, question))
    if colleague_id not in {user.id for user in possible_advisers(db, question)}:
        raise Conflict("This colleague cannot be consulted on this question.")
    message = write_message(db, question, MessageKind.NOTE, request, mufti)
    db.merge(Consultation(question_id=question.id, colleague_id=colleague_id, advised_at=None))
    record(db, question, EventKind.CONSULTED, actor=mufti, message=message, mufti=colleague_id)
    note_activity(db, question)


def advise(db: Session, question: Question, colleague: User, advice: str) -> None:
    """The advice goes to the mufti alone, never to the asker."""
    hold(db, question, *OPEN)
    consultation = db.get(Consultation, (question.id, colleague.id))
    require(consultation is not None and colleague.holds(Role.MUFTI))
    assert consultation is not None
    message = write_message(db, question, MessageKind.NOTE, advice, colleague)
    consultation.advised_at = clock.now()
    record(db, question, EventKind.ADVISED, actor=colleague, message=message)
    note_activity(db, question)


def awaiting_advice(colleague: User) -> sa.Select[Question]:
    return (
        sa.select(Question)
        .join(Consultation)
        .where(Consultation.colleague_id == colleague.id, Consultation.advised_at.is_(None))
        .where(Question.closed_at.is_(None))
        .order_by(Question.due_at)
    )
