"""Withdraws a question that the asker no longer wants answered."""

from sqlalchemy.orm import Session

from router.accounts.models import User
from router.answers.answering import set_aside_proposals
from router.answers.release import parts_of
from router.errors import Conflict
from router.questions.access import require, speaks_for_site
from router.questions.history import held, hold, record
from router.questions.models import Question
from router.questions.repeats import unlink_repeats
from router.questions.states import OPEN, EventKind, Status


def withdraw(db: Session, question: Question, actor: User | None = None) -> None:
    """Withdrawing twice is harmless; withdrawing what is already answered is refused."""
    hold(db, question, Status.WITHDRAWN, *OPEN)
    require(speaks_for_site(actor, question))
    if question.parent_id:
        raise Conflict("Only the whole question can be withdrawn, not a part.")
    for each in (question, *held(db, parts_of(question))):
        set_aside_proposals(db, each)
        if each.status in OPEN:
            record(db, each, EventKind.WITHDRAWN, Status.WITHDRAWN, actor=actor)
    unlink_repeats(db, question)
