"""Who may see a question, and who may act on it."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.accounts.models import DESK_ROLES, Role, User
from router.answers.models import Answer, AnswerState
from router.assignment.models import Mufti
from router.assignment.options import RoutingOptions
from router.errors import Conflict, Forbidden, NotFound
from router.questions.models import Consultation, Question
from router.questions.states import Status
from router.sites.models import Site


def sent_by(site_id: int | None) -> sa.ColumnElement[bool]:
    """A site's own questions. Parts are the desk's business."""
    return (Question.site_id == site_id) & Question.parent_id.is_(None)


def reviewable_by(db: Session, user: User) -> sa.ColumnElement[bool]:
    """The proposed answers that a reviewer may judge; it needs `Question` joined to `Answer`."""
    condition = (Answer.state == AnswerState.PROPOSED) & (Answer.author_id != user.id)
    mufti = db.get(Mufti, user.id)
    if mufti and mufti.site_ids:
        condition &= Question.site_id.in_(mufti.site_ids)
    return condition if user.holds(Role.REVIEWER) else sa.false()


def visible_to(db: Session, user: User) -> sa.ColumnElement[bool]:
    """The condition behind every page, list, search and export of questions."""
    return sa.or_(sa.false(), *ways_to_see(db, user))


def ways_to_see(db: Session, user: User) -> list[sa.ColumnElement[bool]]:
    """The alternatives within `visible_to`, each of which has an index to itself."""
    if user.holds(Role.ADMIN):
        return [sa.true()]
    ways: list[sa.ColumnElement[bool]] = []
    if user.holds(Role.OPERATOR):
        ways.append(sent_by(user.site_id))
    if user.holds(Role.TRIAGER):
        ways.append(Question.status == Status.TRIAGE)
    if user.holds(Role.MUFTI):
        ways.append(Question.assignee_id == user.id)
        # Listed here, because an OR with a subquery makes Postgres read every question.
        consulted = sa.select(Consultation.question_id).where(Consultation.colleague_id == user.id)
        ways.append(Question.id.in_(db.scalars(consulted).all()))
    if user.holds(Role.REVIEWER):
        proposed = sa.select(Answer.question_id).join(Question).where(reviewable_by(db, user))
        ways.append(Question.id.in_(db.scalars(proposed).all()))
    if is_distress_contact(db, user):
        ways.append(Question.distress.is_not(None))
    return ways


def is_distress_contact(db: Session, user: User) -> bool:
    """The contact reads such questions of every site, so one who is now only an operator is not."""
    return RoutingOptions.load(db).distress_contact_id == user.id and user.holds(*DESK_ROLES)


def question_for(db: Session, user: User, public_id: str) -> Question:
    return _find(db, public_id, visible_to(db, user))


def question_of(db: Session, site: Site, public_id: str) -> Question:
    return _find(db, public_id, sent_by(site.id))


def _find(db: Session, public_id: str, allowed: sa.ColumnElement[bool]) -> Question:
    wanted = sa.select(Question).where(Question.public_id == public_id, allowed)
    # Someone else's question is missing, not forbidden: even its existence is private.
    if public_id.isprintable() and (question := db.scalar(wanted)):
        return question
    raise NotFound("There is no such question.")


def owns(user: User, question: Question) -> bool:
    return user.holds(Role.MUFTI) and question.assignee_id == user.id


def directs(user: User, question: Question) -> bool:
    """Whether the user may say what the question is about and where it goes."""
    triaging = user.holds(Role.TRIAGER) and question.status is Status.TRIAGE
    return triaging or user.holds(Role.ADMIN) or owns(user, question)


def speaks_for_site(user: User | None, question: Question) -> bool:
    """None is the site's own key or the asker's link, which the caller has checked."""
    if user is None or user.holds(Role.ADMIN):
        return True
    return user.holds(Role.OPERATOR) and user.site_id == question.site_id


def require_fit_author(db: Session, user: User, question: Question) -> None:
    """Whoever rewords an answer is giving it, so the request for a woman scholar binds them too."""
    mufti = db.get(Mufti, user.id)
    if question.woman_scholar and not (mufti and mufti.is_woman):
        raise Conflict("The asker requested a woman scholar.")


def require(allowed: bool) -> None:
    if not allowed:
        raise Forbidden("This question is not yours to change.")
