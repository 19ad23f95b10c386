"""Links a question to the open one that it repeats, so that it is not answered twice."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.text import words
from router.assignment.pool import needs_changed
from router.jobs.waking import wake
from router.questions.history import held, record
from router.questions.models import Question
from router.questions.states import OPEN, EventKind, Status


def _likeness(question: Question) -> tuple[object, ...]:
    # The same words, not similar ones: "once" for "twice" is another question in a divorce.
    asked = (question.site_id, question.asker_id, question.follow_up_to_id, question.language)
    return (*asked, question.madhhab, question.woman_scholar, *words(question.text))


def link_repeats(db: Session, arrived: Sequence[Question]) -> list[Question]:
    """Link the repeats among held, newly classified questions, and return the others."""
    askers = {question.asker_id for question in arrived if question.asker_id}
    if not askers:
        return list(arrived)
    theirs = sa.select(Question).where(
        Question.site_id.in_({question.site_id for question in arrived}),
        Question.asker_id.in_(askers),
        Question.status.in_(OPEN - {Status.RECEIVED, Status.LINKED}),
    )
    originals = {_likeness(question): question for question in held(db, theirs)}
    others = []
    for question in arrived:
        first = (
            originals.setdefault(_likeness(question), question) if question.asker_id else question
        )
        if first is question:
            others.append(question)
            continue
        question.repeat_of_id = first.id
        record(db, question, EventKind.LINKED, Status.LINKED, repeats=first.public_id)
        # Asking again may be how the asker says that time is short.
        if question.needed_by:
            first.needed_by = min(question.needed_by, first.needed_by or question.needed_by)
            first.due_at = min(first.due_at, question.needed_by)
        if question.priority > first.priority:
            first.priority = question.priority
            needs_changed(db, first)
    return others


def repeats_of(db: Session, question: Question) -> Sequence[Question]:
    return held(db, sa.select(Question).where(Question.repeat_of_id == question.id))


def unlink_repeats(db: Session, question: Question) -> None:
    """The question is withdrawn or erased, so its repeats stand on their own again."""
    for repeat in repeats_of(db, question):
        repeat.repeat_of_id = None
        if repeat.status is Status.LINKED:
            record(db, repeat, EventKind.UNLINKED, Status.RECEIVED)
            wake(db, "route")
