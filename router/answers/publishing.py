"""Publishes an answered question in wording of its own, with consent, and retracts it."""

import uuid

from sqlalchemy.orm import Session

from router import clock, wording
from router.accounts.models import Role, User
from router.answers.contact_details import contact_details
from router.assignment.models import Mufti
from router.corpus.store import FatwaRecord, remove_fatwa, store_fatwas
from router.errors import Conflict, InvalidInput
from router.questions.access import owns, require, speaks_for_site
from router.questions.history import hold, record
from router.questions.models import Question, TopicSource
from router.questions.states import EventKind, Status


def may_publish(user: User, question: Question) -> bool:
    allowed = owns(user, question) or user.holds(Role.ADMIN)
    return allowed and question.may_publish and question.status is Status.ANSWERED


def publish(
    db: Session,
    question: Question,
    actor: User,
    *,
    title: str,
    question_text: str,
    answer_text: str,
    details_checked: bool = False,
) -> str:
    """Add the fatwa to the corpus, or reword it there, and return its id.

    The private question and answer stay as they are. What looks like contact details is refused
    unless `details_checked` says that a person has seen it highlighted and it identifies nobody.
    """
    hold(db, question, Status.ANSWERED)
    require(owns(actor, question) or actor.holds(Role.ADMIN))
    if not question.may_publish:
        raise Conflict("The asker has not consented to publication.")
    texts = (
        wording.name(title),
        wording.written(question_text, wording.MAX_QUESTION_LENGTH),
        wording.written(answer_text, wording.MAX_ANSWER_LENGTH),
    )
    if not details_checked and any(map(contact_details, texts)):
        raise InvalidInput("Remove the highlighted contact details first.")
    mufti = db.get_one(Mufti, question.assignee_id)
    is_labelled = question.topic_source is not TopicSource.MODEL
    fatwa = FatwaRecord(
        # Unrelated to the question's id, which the site ties to an asker.
        id=question.published_as or f"desk/{uuid.uuid4().hex[:16]}",
        source=question.site.name,
        title=texts[0],
        question=texts[1],
        answer=texts[2],
        mufti=mufti.user.name,
        madhhab=mufti.madhhab,
        date=clock.now().date().isoformat(),
        language=question.language,
        # The corpus is training data, where the model's own guess must not pass for a label.
        topics=[question.topic] if question.topic and is_labelled else [],
    )
    store_fatwas(db, [fatwa])
    question.published_as = fatwa.stable_id
    record(db, question, EventKind.PUBLISHED, actor=actor)
    return fatwa.stable_id


def retract(db: Session, question: Question, actor: User | None) -> None:
    hold(db, question)
    require(speaks_for_site(actor, question) or (actor is not None and owns(actor, question)))
    take_down(db, question, actor)


def set_consent(db: Session, question: Question, consent: bool, actor: User | None = None) -> None:
    """Record the asker's change of mind. Taking consent back retracts what was published."""
    hold(db, question)
    require(speaks_for_site(actor, question))
    if question.may_publish != consent:
        question.may_publish = consent
        record(db, question, EventKind.CONSENT_SET, actor=actor, consent=consent)
    if not consent:
        take_down(db, question, actor)


def take_down(db: Session, question: Question, actor: User | None) -> None:
    """Remove a held question's published wording, if it has any."""
    if question.published_as:
        remove_fatwa(db, question.published_as)
        question.published_as = None
        record(db, question, EventKind.RETRACTED, actor=actor)
