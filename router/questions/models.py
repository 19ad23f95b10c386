"""The tables of questions, their history and the messages about them."""

import uuid
from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from router import clock
from router.accounts.models import User
from router.database import Base, partial_index
from router.questions.states import EventKind, Status
from router.search import SearchIndex
from router.sites.models import Site

QUESTION_WORDS = SearchIndex("question_words")


class TopicSource(StrEnum):
    """Who stands behind a question's topic; training trusts only people."""

    MODEL = "model"
    CONFIRMED = "confirmed"
    CORRECTED = "corrected"


class Question(Base):
    __tablename__ = "questions"

    id: Mapped[int] = mapped_column(primary_key=True)
    public_id: Mapped[str] = mapped_column(unique=True, default=lambda: str(uuid.uuid4()))
    site_id: Mapped[int] = mapped_column(sa.ForeignKey("sites.id"))
    status: Mapped[Status]

    # What the site sent, unchanged.
    text: Mapped[str]
    external_id: Mapped[str | None]
    asker_id: Mapped[str | None]
    language: Mapped[str]
    country: Mapped[str | None]
    madhhab: Mapped[str | None]
    woman_scholar: Mapped[bool] = mapped_column(default=False)
    needed_by: Mapped[datetime | None]
    may_publish: Mapped[bool] = mapped_column(default=False)
    follow_up_to_id: Mapped[int | None] = mapped_column(sa.ForeignKey("questions.id"))
    # The digest of the public form's tracking token.
    tracking_digest: Mapped[str | None]

    # The claim of the worker that is classifying it.
    lease: Mapped[str | None]
    leased_until: Mapped[datetime | None]
    attempts: Mapped[int] = mapped_column(default=0)

    classified_at: Mapped[datetime | None]
    model_version: Mapped[str | None]
    # The model's likely topics, best first. A person's choice changes `topic`, never this.
    probabilities: Mapped[dict[str, float]] = mapped_column(default=dict)
    deciding_words: Mapped[list[str]] = mapped_column(default=list)
    is_question: Mapped[bool] = mapped_column(default=True)
    topic: Mapped[str | None]
    topic_source: Mapped[TopicSource] = mapped_column(default=TopicSource.MODEL)
    confidence: Mapped[float | None]
    distress: Mapped[str | None]

    # An `assignment.policy.Priority`.
    priority: Mapped[int] = mapped_column(default=0)
    # While waiting: its `assignment.policy.Needs`, as a key, and its place in that line.
    lane: Mapped[str | None]
    queued_at: Mapped[datetime]
    preferred_mufti_id: Mapped[int | None]
    # Muftis who passed it on, and so must not get it again.
    passed_on_by: Mapped[list[int]] = mapped_column(default=list)
    assignee_id: Mapped[int | None] = mapped_column(sa.ForeignKey("users.id"))
    # When it goes to the best guess (in triage) or back to the pool (left untouched).
    lapses_at: Mapped[datetime | None]

    parent_id: Mapped[int | None] = mapped_column(sa.ForeignKey("questions.id"))
    repeat_of_id: Mapped[int | None] = mapped_column(sa.ForeignKey("questions.id"))
    # The corpus id of its published wording.
    published_as: Mapped[str | None]

    received_at: Mapped[datetime]
    updated_at: Mapped[datetime]
    first_assigned_at: Mapped[datetime | None]
    due_at: Mapped[datetime]
    escalated: Mapped[bool] = mapped_column(default=False)
    closed_at: Mapped[datetime | None]

    site: Mapped[Site] = relationship()
    assignee: Mapped[User | None] = relationship()
    parent: Mapped["Question | None"] = relationship(foreign_keys=parent_id, remote_side=id)
    repeat_of: Mapped["Question | None"] = relationship(foreign_keys=repeat_of_id, remote_side=id)
    follow_up_to: Mapped["Question | None"] = relationship(
        foreign_keys=follow_up_to_id, remote_side=id
    )

    __table_args__ = (
        sa.Index(None, "site_id", "id"),
        sa.Index(None, "site_id", "received_at"),
        sa.Index(None, "received_at"),
        sa.Index(None, "topic", "id"),
        sa.Index(None, "status", "id"),
        sa.Index(None, "status", "assignee_id"),
        partial_index(
            "ix_questions_assignee", "assignee_id", "id", where="assignee_id IS NOT NULL"
        ),
        partial_index(
            "uq_questions_external",
            "external_id",
            "site_id",
            where="external_id IS NOT NULL",
            unique=True,
        ),
        partial_index("ix_questions_asker", "asker_id", "site_id", where="asker_id IS NOT NULL"),
        partial_index(
            "ix_questions_tracking", "tracking_digest", where="tracking_digest IS NOT NULL"
        ),
        partial_index("ix_questions_lane", "lane", "queued_at", "id", where="lane IS NOT NULL"),
        partial_index("ix_questions_distress", "id", where="distress IS NOT NULL"),
        partial_index("ix_questions_lapse", "lapses_at", where="lapses_at IS NOT NULL"),
        partial_index("ix_questions_parent", "parent_id", where="parent_id IS NOT NULL"),
        partial_index("ix_questions_repeat", "repeat_of_id", where="repeat_of_id IS NOT NULL"),
        partial_index("ix_questions_due", "escalated", "due_at", where="closed_at IS NULL"),
        partial_index("ix_questions_closed", "closed_at", where="closed_at IS NOT NULL"),
    )


class IdempotencyKey(Base):
    """The questions that one keyed request made, so that its retry makes no more."""

    __tablename__ = "idempotency_keys"

    site_id: Mapped[int] = mapped_column(sa.ForeignKey("sites.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    question_ids: Mapped[list[int]]


class MessageKind(StrEnum):
    # The asker sees these two.
    CLARIFICATION_REQUEST = "clarification_request"
    CLARIFICATION = "clarification"
    # Staff only.
    NOTE = "note"


class Message(Base):
    """Private words about a question. History points here, and erasure empties it."""

    __tablename__ = "messages"

    id: Mapped[int] = mapped_column(primary_key=True)
    question_id: Mapped[int] = mapped_column(sa.ForeignKey("questions.id"), index=True)
    kind: Mapped[MessageKind]
    author_id: Mapped[int | None] = mapped_column(sa.ForeignKey("users.id"))
    text: Mapped[str]
    at: Mapped[datetime] = mapped_column(default=clock.now)

    author: Mapped[User | None] = relationship()


class Consultation(Base):
    """A colleague asked for advice, who may read the question from then on."""

    __tablename__ = "consultations"

    question_id: Mapped[int] = mapped_column(sa.ForeignKey("questions.id"), primary_key=True)
    colleague_id: Mapped[int] = mapped_column(
        sa.ForeignKey("users.id"), primary_key=True, index=True
    )
    advised_at: Mapped[datetime | None]


class Event(Base):
    """One line of a question's history. The database refuses to change or delete it."""

    __tablename__ = "events"

    id: Mapped[int] = mapped_column(primary_key=True)
    question_id: Mapped[int] = mapped_column(sa.ForeignKey("questions.id"), index=True)
    kind: Mapped[EventKind]
    # The question's status after the event.
    status: Mapped[Status]
    # None when the desk itself, the site or the asker acted.
    actor_id: Mapped[int | None] = mapped_column(sa.ForeignKey("users.id"))
    message_id: Mapped[int | None] = mapped_column(sa.ForeignKey("messages.id"))
    # Ids, slugs and numbers; never anyone's words.
    detail: Mapped[dict[str, Any]]
    # Set when the event is news for the question's site.
    told_site_id: Mapped[int | None]
    at: Mapped[datetime] = mapped_column(index=True)

    question: Mapped[Question] = relationship()
    actor: Mapped[User | None] = relationship()
    message: Mapped[Message | None] = relationship()

    __table_args__ = (
        partial_index("ix_events_told", "told_site_id", "id", where="told_site_id IS NOT NULL"),
    )
