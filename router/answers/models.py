"""The tables of drafts and answers."""

from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from router import clock
from router.accounts.models import User
from router.database import Base, partial_index
from router.questions.models import Question
from router.questions.states import Status


class Draft(Base):
    """One person's unsent words, kept even if the question moves on."""

    __tablename__ = "drafts"

    question_id: Mapped[int] = mapped_column(sa.ForeignKey("questions.id"), primary_key=True)
    author_id: Mapped[int] = mapped_column(sa.ForeignKey("users.id"), primary_key=True)
    text: Mapped[str]
    # Counts saves, so that a stale tab cannot overwrite a newer one.
    revision: Mapped[int]
    saved_at: Mapped[datetime]


class AnswerState(StrEnum):
    PROPOSED = "proposed"
    # Returned, edited by the reviewer, or overtaken by a withdrawal.
    SET_ASIDE = "set_aside"
    RELEASED = "released"
    # Released once, and since corrected.
    SUPERSEDED = "superseded"


class Answer(Base):
    """One version of a reply. A correction is a new row."""

    __tablename__ = "answers"

    id: Mapped[int] = mapped_column(primary_key=True)
    question_id: Mapped[int] = mapped_column(sa.ForeignKey("questions.id"), index=True)
    state: Mapped[AnswerState]
    # One of `states.OUTCOMES`.
    outcome: Mapped[Status]
    text: Mapped[str]
    # The corpus id of the earlier fatwa that the asker is referred to.
    precedent_id: Mapped[str | None]
    author_id: Mapped[int] = mapped_column(sa.ForeignKey("users.id"))
    reviewer_id: Mapped[int | None] = mapped_column(sa.ForeignKey("users.id"))
    written_at: Mapped[datetime] = mapped_column(default=clock.now)
    released_at: Mapped[datetime | None]

    question: Mapped[Question] = relationship()
    author: Mapped[User] = relationship(foreign_keys=author_id)
    reviewer: Mapped[User | None] = relationship(foreign_keys=reviewer_id)

    __table_args__ = (partial_index("ix_answers_proposed", "id", where="state = 'proposed'"),)
