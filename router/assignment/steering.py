"""What people do to a question's route: triage, topic, urgency, transfer and handing back."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock, wording
from router.accounts.models import Role, User
from router.answers.release import parts_of
from router.assignment.candidates import case_of, load_candidates, needs_of
from router.assignment.models import Mufti
from router.assignment.policy import Priority
from router.assignment.pool import assign, needs_changed, note_activity, put_in_pool, refusal
from router.errors import Conflict, InvalidInput
from router.questions.access import directs, owns, require, speaks_for_site
from router.questions.history import held, hold, optional_note, record
from router.questions.models import Question, TopicSource
from router.questions.states import OPEN, EventKind, Status
from router.topics.catalogue import current_taxonomy, topic_in_use


def set_topic(db: Session, question: Question, slug: str, actor: User) -> None:
    """Confirm or correct the topic. The question stays where it is, and training learns of it."""
    hold(db, question, *(set(Status) - {Status.RECEIVED, Status.ERASED}))
    require(directs(actor, question))
    topic = topic_in_use(db, slug).slug
    guess = current_taxonomy(db).resolve(next(iter(question.probabilities), ""))
    record(db, question, EventKind.TOPIC_SET, actor=actor, topic=topic, was=question.topic)
    question.topic, question.confidence = topic, 1.0
    question.topic_source = TopicSource.CONFIRMED if topic == guess else TopicSource.CORRECTED
    needs_changed(db, question, keep_topic=False)
    note_activity(db, question)


def set_language(db: Session, question: Question, language: str, actor: User) -> None:
    """Put right a language that was misread, before any mufti has the question."""
    hold(db, question, Status.TRIAGE, Status.WAITING)
    require(directs(actor, question))
    question.language = wording.language(language)
    record(db, question, EventKind.LANGUAGE_SET, actor=actor, language=question.language)
    needs_changed(db, question)


def triage(db: Session, question: Question, slug: str, actor: User) -> None:
    """Name the topic of a question in triage, and let the policy find its mufti."""
    hold(db, question, Status.TRIAGE)
    set_topic(db, question, slug, actor)
    put_in_pool(db, question, EventKind.TRIAGED, actor=actor)


def set_urgent(db: Session, question: Question, urgent: bool, actor: User) -> None:
    """Mark a question urgent, or ordinary; the latter also undoes a false alarm of distress."""
    hold(db, question, *OPEN)
    may_lower = directs(actor, question)
    require(
        may_lower or (speaks_for_site(actor, question) and question.priority < Priority.DISTRESS)
    )
    # A whole and a repeat are in no line themselves: they wait for their parts, or for the first.
    affected = [question]
    if urgent and question.repeat_of:
        hold(db, question.repeat_of)
        affected.append(question.repeat_of)
    affected += held(db, parts_of(affected[-1]).where(Question.closed_at.is_(None)))
    for each in affected:
        each.priority = max(each.priority, Priority.URGENT) if urgent else Priority.NORMAL
        record(db, each, EventKind.URGENCY_SET, actor=actor, urgent=urgent)
        needs_changed(db, each)


def give_to(db: Session, question: Question, mufti_id: int, actor: User, note: str = "") -> None:
    """Assign by hand, or transfer. The hard filters and capacity hold as they do for the policy."""
    hold(db, question, Status.TRIAGE, Status.WAITING, Status.ASSIGNED)
    require(directs(actor, question))
    if mufti_id == question.assignee_id:
        raise Conflict("The question is already with this mufti.")
    now = clock.now()
    mufti = next(iter(load_candidates(db, now, [mufti_id])), None)
    if mufti is None:
        raise InvalidInput("There is no such mufti.")
    passed_on_by = set(question.passed_on_by)
    if owns(actor, question):
        passed_on_by.add(actor.id)
    # Once everyone has passed a question on, only an admin's word can get it answered.
    if actor.holds(Role.ADMIN):
        passed_on_by.discard(mufti_id)
    question.passed_on_by = sorted(passed_on_by)
    assign(db, question, mufti, actor=actor, message=optional_note(db, question, note, actor))
    db.execute(sa.update(Mufti).where(Mufti.id == mufti_id).values(last_assigned_at=now))


def hand_back(db: Session, question: Question, actor: User, note: str = "") -> None:
    """Return the question to the pool. It will not come back to this mufti."""
    hold(db, question, Status.ASSIGNED)
    require(owns(actor, question))
    question.passed_on_by = [*question.passed_on_by, actor.id]
    message = optional_note(db, question, note, actor)
    put_in_pool(db, question, EventKind.HANDED_BACK, actor=actor, message=message)


def possible_takers(db: Session, question: Question, actor: User) -> list[User]:
    """The muftis to whom `give_to` would give the question now, best fit first."""
    needs = needs_of(question)
    if actor.holds(Role.ADMIN):
        needs = needs._replace(passed_on_by=())
    probabilities = case_of(question, current_taxonomy(db)).probabilities
    fit = {
        mufti.id: mufti.skills.fit(probabilities)
        for mufti in load_candidates(db, clock.now())
        if mufti.id != question.assignee_id and refusal(mufti, needs) is None
    }
    people = db.scalars(sa.select(User).where(User.id.in_(fit)))
    return sorted(people, key=lambda user: (-fit[user.id], user.name))
