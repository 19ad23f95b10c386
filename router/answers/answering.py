"""A mufti's reply: an answer, a referral, a call to attend or a refusal, and its correction."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import wording
from router.accounts.models import Role, User
from router.answers.models import Answer, AnswerState, Draft
from router.answers.release import parts_of, release, release_signed
from router.answers.review import returned_alert_key
from router.assignment.models import Mufti
from router.corpus.store import find_fatwa
from router.errors import Conflict, InvalidInput
from router.oversight.alerts import clear_alert
from router.questions.access import directs, owns, require, require_fit_author
from router.questions.history import hold, optional_note, record
from router.questions.models import Message, Question
from router.questions.states import OUTCOMES, EventKind, Status


def answer(
    db: Session, question: Question, mufti: User, text: str, outcome: Status = Status.ANSWERED
) -> Answer:
    """Reply to one's own question. It is released now, or after review where that is required."""
    hold(db, question, Status.ASSIGNED)
    require(owns(mufti, question))
    return send(db, question, mufti, compose(question, mufti, text, outcome))


def refer(db: Session, question: Question, mufti: User, fatwa_id: str, note: str = "") -> Answer:
    """Reply with an earlier fatwa, quoted whole after the mufti's note."""
    hold(db, question, Status.ASSIGNED)
    require(owns(mufti, question))
    fatwa = find_fatwa(db, fatwa_id)
    if not (fatwa.answer or fatwa.url):
        raise InvalidInput("This fatwa has neither an answer nor a link to refer to.")
    credit = " · ".join(filter(None, (fatwa.mufti, fatwa.source, fatwa.url)))
    quoted = (note.strip(), fatwa.title, fatwa.question, fatwa.answer, f"— {credit}")
    reply = compose(question, mufti, "\n\n".join(filter(None, quoted)), Status.REFERRED)
    reply.precedent_id = fatwa.id
    return send(db, question, mufti, reply)


def decline_in_triage(db: Session, question: Question, triager: User, reason: str) -> Answer:
    """Turn away what is no question for a mufti. It is no ruling, so it needs no review."""
    hold(db, question, Status.TRIAGE)
    require(directs(triager, question))
    reply = compose(question, triager, reason, Status.DECLINED)
    release(db, question, reply, triager)
    return reply


def correct(db: Session, question: Question, author: User, text: str, note: str = "") -> Answer:
    """Replace a released answer. The old one is kept, and the site is told.

    A senior mufti may correct what a colleague wrote, who may have left the desk.
    """
    hold(db, question, *OUTCOMES)
    require(owns(author, question) or (author.holds(Role.ADMIN) and author.holds(Role.MUFTI)))
    require_fit_author(db, author, question)
    if question.repeat_of_id or db.scalar(sa.select(parts_of(question).exists())):
        raise Conflict("Correct the first question, or the part, that this reply was made from.")
    reply = compose(question, author, text, Status.ANSWERED)
    set_aside_proposals(db, question)
    clear_alert(db, returned_alert_key(question))
    return send(db, question, author, reply, optional_note(db, question, note, author))


def compose(question: Question, author: User, text: str, outcome: Status) -> Answer:
    if outcome not in OUTCOMES:
        raise InvalidInput("{outcome} is not an outcome.", outcome=outcome)
    return Answer(
        question_id=question.id,
        state=AnswerState.PROPOSED,
        outcome=outcome,
        text=wording.written(text, wording.MAX_ANSWER_LENGTH),
        author_id=author.id,
    )


def send(
    db: Session, question: Question, author: User, reply: Answer, note: Message | None = None
) -> Answer:
    """Release a reply to a held question, or put it up for review."""
    db.execute(
        sa.delete(Draft).where(Draft.question_id == question.id, Draft.author_id == author.id)
    )
    if not _needs_review(db, question, author):
        release_signed(db, question, reply, author, note)
        return reply
    db.add(reply)
    db.flush()
    # While a correction is reviewed, the released answer stands.
    status = None if question.status in OUTCOMES else Status.IN_REVIEW
    record(db, question, EventKind.SUBMITTED, status, actor=author, message=note, answer=reply.id)
    return reply


def _needs_review(db: Session, question: Question, author: User) -> bool:
    # A site's reviewers are its seniors; otherwise a desk with one could release nothing of theirs.
    by_site = question.site.needs_review and not author.holds(Role.REVIEWER)
    return by_site or db.get_one(Mufti, author.id).needs_review


def set_aside_proposals(db: Session, question: Question) -> None:
    proposed = (Answer.question_id == question.id) & (Answer.state == AnswerState.PROPOSED)
    db.execute(sa.update(Answer).where(proposed).values(state=AnswerState.SET_ASIDE))
