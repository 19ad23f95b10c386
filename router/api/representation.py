"""A question as its site sees it, in the API and in webhooks."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from router.accounts.models import User
from router.answers.release import released_answers
from router.assignment.policy import Priority
from router.corpus.models import Fatwa
from router.questions.clarification import exchanges
from router.questions.distress import help_text
from router.questions.models import MessageKind, Question
from router.questions.states import Status
from router.topics.catalogue import current_taxonomy


class Assignee(BaseModel):
    name: str


class MessageOut(BaseModel):
    author: Literal["mufti", "asker"]
    text: str
    at: datetime


class Publication(BaseModel):
    id: str
    title: str | None
    question: str
    answer: str | None


class QuestionOut(BaseModel):
    id: str
    status: Status
    text: str | None = Field(description="As it was sent; null once erased.")
    topic: str | None
    branch: str | None
    confidence: float | None = Field(description="The chance that the topic is right.")
    assignee: Assignee | None
    answer: str | None = Field(description="The released reply, as plain text.")
    answered_at: datetime | None = Field(description="It changes when the reply is corrected.")
    referred_to: str | None = Field(description="The id of the earlier fatwa in the reply.")
    help_text: str | None = Field(description="When set, show it to the asker at once.")
    messages: list[MessageOut] = Field(description="Requests for clarification, and replies.")
    publication: Publication | None = Field(description="The wording that you may publish.")
    urgent: bool
    external_id: str | None
    asker_id: str | None
    language: str
    country: str | None
    madhhab: str | None
    woman_scholar: bool
    needed_by: datetime | None
    may_publish: bool
    follow_up_to: str | None
    repeat_of: str | None = Field(description="The question whose outcome this one shares.")
    model_version: str | None
    received_at: datetime
    due_at: datetime
    updated_at: datetime


_AS_STORED = [
    name
    for name in QuestionOut.model_fields
    if name in Question.__table__.columns and name not in ("id", "text", "topic")
]


def describe(db: Session, questions: Sequence[Question]) -> list[QuestionOut]:
    """In a fixed number of queries, and in none for questions that have just arrived."""
    taxonomy = current_taxonomy(db) if any(question.topic for question in questions) else None
    answers = released_answers(db, questions)
    names = _look_up(db, User.id, User.name, {question.assignee_id for question in questions})
    related = {each for q in questions for each in (q.follow_up_to_id, q.repeat_of_id)}
    public_ids = _look_up(db, Question.id, Question.public_id, related)
    seen_by_a_mufti = [q.id for q in questions if q.status not in (Status.RECEIVED, Status.ERASED)]
    messages = exchanges(db, seen_by_a_mufti) if seen_by_a_mufti else {}
    publications = _publications(db, [q.published_as for q in questions if q.published_as])

    def one(question: Question) -> QuestionOut:
        topic = taxonomy.resolve(question.topic or "") if taxonomy else None
        answer, name = answers.get(question.id), names.get(question.assignee_id)
        return QuestionOut(
            id=question.public_id,
            text=question.text or None,
            topic=topic or question.topic,
            branch=taxonomy.topic(topic).branch if taxonomy and topic else None,
            assignee=Assignee(name=name) if name else None,
            answer=answer.text if answer else None,
            answered_at=answer.released_at if answer else None,
            referred_to=answer.precedent_id if answer else None,
            help_text=help_text(question),
            messages=[
                MessageOut(
                    author="asker" if message.kind is MessageKind.CLARIFICATION else "mufti",
                    text=message.text,
                    at=message.at,
                )
                for message in messages.get(question.id, ())
            ],
            publication=publications.get(question.published_as or ""),
            urgent=question.priority > Priority.NORMAL,
            follow_up_to=public_ids.get(question.follow_up_to_id),
            repeat_of=public_ids.get(question.repeat_of_id),
            **{field: getattr(question, field) for field in _AS_STORED},
        )

    return [one(question) for question in questions]


def _look_up(
    db: Session,
    key: sa.SQLColumnExpression[int],
    value: sa.SQLColumnExpression[str],
    ids: set[int | None],
) -> dict[int | None, str]:
    wanted = ids - {None}
    return dict(db.execute(sa.select(key, value).where(key.in_(wanted))).all()) if wanted else {}


def _publications(db: Session, ids: list[str]) -> dict[str, Publication]:
    fatwas = db.scalars(sa.select(Fatwa).where(Fatwa.id.in_(ids))) if ids else ()
    return {f.id: Publication.model_validate(f, from_attributes=True) for f in fatwas}
