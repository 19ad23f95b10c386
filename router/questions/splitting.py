"""Divides a message that asks several things into parts, each routed by itself."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from router import wording
from router.accounts.models import User
from router.errors import Conflict, InvalidInput
from router.jobs.waking import wake
from router.questions.access import directs, require
from router.questions.history import hold, record
from router.questions.models import Question
from router.questions.states import EventKind, Status

MAX_PARTS = 20

_INHERITED = (
    "site_id",
    "language",
    "country",
    "madhhab",
    "woman_scholar",
    "needed_by",
    "distress",
    "priority",
    "received_at",
    "queued_at",
    "due_at",
)


def split(db: Session, question: Question, texts: Sequence[str], actor: User) -> list[Question]:
    """The parts keep the whole's requests, place in line and deadline. Its text is untouched."""
    hold(db, question, Status.TRIAGE, Status.ASSIGNED)
    require(directs(actor, question))
    if question.parent_id:
        raise Conflict("A part cannot be split again.")
    if not 2 <= len(texts) <= MAX_PARTS:
        raise InvalidInput("A question splits into 2 to {most} parts.", most=MAX_PARTS)
    parts = [
        Question(
            text=wording.written(text, wording.MAX_QUESTION_LENGTH),
            status=Status.RECEIVED,
            parent_id=question.id,
            **{field: getattr(question, field) for field in _INHERITED},
        )
        for text in texts
    ]
    record(db, question, EventKind.SPLIT, Status.SPLIT, actor=actor, parts=len(parts))
    for part in parts:
        db.add(part)
        record(db, part, EventKind.RECEIVED, actor=actor)
    db.flush()
    wake(db, "classify")
    return parts
