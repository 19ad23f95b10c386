"""Erases questions, on request and when a site's retention period ends.

The row stays, emptied, so that history and counts still add up and a retried submission does not
bring the text back.
"""

from datetime import datetime, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.accounts.models import User
from router.answers.answering import set_aside_proposals
from router.answers.models import Answer, Draft
from router.answers.publishing import take_down
from router.answers.release import parts_of
from router.corpus.models import FATWA_WORDS
from router.database import SQLITE_LOCK_WAIT_SECONDS, is_postgres
from router.desk import Desk
from router.evidence.models import Preparation
from router.jobs.waking import wake
from router.options import Options
from router.oversight.alerts import clear_alert
from router.questions.access import require, sent_by, speaks_for_site
from router.questions.distress import alert_key
from router.questions.history import held, hold, lock_desk, record
from router.questions.models import QUESTION_WORDS, Consultation, Message, Question
from router.questions.repeats import unlink_repeats
from router.questions.states import EventKind, Status
from router.sites.models import Site

BATCH = 100


class _Traces(Options):
    """Whether erased words may still lie in SQLite's index segments and write-ahead log."""

    stored_as = "erasure_traces"

    remain: bool = False


def erase(db: Session, question: Question, actor: User | None = None) -> None:
    """Erase the question, its parts, all that was written about it, and what was published."""
    whole = question.parent or question
    hold(db, whole)
    require(speaks_for_site(actor, whole))
    take_down(db, whole, actor)
    _empty(db, whole, actor, "request")
    _note_traces(db)


def erase_asker(db: Session, site: Site, asker_id: str, actor: User | None = None) -> int:
    """Erase every question of one asker, and return how many there were."""
    theirs = held(db, sa.select(Question).where(sent_by(site.id), Question.asker_id == asker_id))
    for question in theirs:
        erase(db, question, actor)
    return len(theirs)


def erase_expired(desk: Desk) -> bool:
    """The job. Published wording outlives retention: it was made public, with consent."""
    with desk.transaction() as db:
        expired = sa.select(Question).where(_is_expired(db, clock.now())).limit(BATCH)
        batch = held(db, expired) if db.scalar(sa.select(expired.exists())) else ()
        for question in batch:
            _empty(db, question, None, "retention")
        if batch:
            _note_traces(db)
    if len(batch) == BATCH:
        return True
    _remove_traces(desk)
    return False


def _is_expired(db: Session, now: datetime) -> sa.ColumnElement[bool]:
    ways = []
    for site in db.scalars(sa.select(Site).where(Site.retention_days.is_not(None))):
        before = now - timedelta(days=site.retention_days or 0)
        # An asker who never replies would otherwise keep a question open for ever.
        abandoned = (Question.status == Status.NEEDS_CLARIFICATION) & (Question.updated_at < before)
        ways.append(sent_by(site.id) & ((Question.closed_at < before) | abandoned))
    return sa.or_(sa.false(), *ways) & (Question.status != Status.ERASED)


def _empty(db: Session, whole: Question, actor: User | None, cause: str) -> None:
    if whole.status is Status.ERASED:
        return
    family = [whole, *held(db, parts_of(whole))]
    for question in family:
        set_aside_proposals(db, question)
        record(db, question, EventKind.ERASED, Status.ERASED, actor=actor, cause=cause)
        question.text, question.deciding_words, question.probabilities = "", [], {}
        question.asker_id = question.country = question.madhhab = question.needed_by = None
        question.distress = question.tracking_digest = None
        question.woman_scholar = False
        clear_alert(db, alert_key(question))
    unlink_repeats(db, whole)
    ids = [question.id for question in family]
    for table in (Message, Answer):
        db.execute(sa.update(table).where(table.question_id.in_(ids)).values(text=""))
    for dropped in (Draft, Consultation, Preparation):
        db.execute(sa.delete(dropped).where(dropped.question_id.in_(ids)))
    QUESTION_WORDS.remove(db, ids)


def _note_traces(db: Session) -> None:
    if not is_postgres(db):
        _Traces(remain=True).save(db)
        wake(db, "retention")


def _remove_traces(desk: Desk) -> None:
    with desk.transaction() as db:
        if not _Traces.load(db).remain:
            return
        lock_desk(db)
        QUESTION_WORDS.purge(db)
        FATWA_WORDS.purge(db)
        _Traces(remain=False).save(db)
    with desk.transaction() as db:
        # A long reader makes this give up rather than stall the desk; the next run tries again.
        db.execute(sa.text("PRAGMA busy_timeout = 1000"))
        is_busy = db.scalar(sa.text("PRAGMA wal_checkpoint(TRUNCATE)"))
        db.execute(sa.text(f"PRAGMA busy_timeout = {SQLITE_LOCK_WAIT_SECONDS * 1000}"))
        if is_busy:
            _Traces(remain=True).save(db)
