"""The evidence queue's jobs: searches that someone waits for, and questions about to be read."""

import logging
from collections.abc import Callable
from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.errors import ClassifierError
from evidence.errors import EvidenceError
from router import clock
from router.desk import Desk
from router.evidence.asking import WAIT_SECONDS, asked_in
from router.evidence.findings import Findings, Inquiry
from router.evidence.models import Pass, Preparation, Search
from router.evidence.sources import sources_of
from router.jobs.waking import wake
from router.logs import describe
from router.questions.models import Question
from router.questions.states import Status

log = logging.getLogger(__name__)


def find_evidence(desk: Desk) -> bool:
    """The job for all that takes a moment. Slow work has its own, so that this never waits."""
    with desk.sessions() as db:
        if _search(desk, db) or _prepare(desk, db, Pass.QUICK):
            return True
        is_old = Search.asked_at < clock.now() - timedelta(seconds=2 * WAIT_SECONDS)
        if db.scalar(sa.select(sa.exists().where(is_old))):
            db.execute(sa.delete(Search).where(is_old))
            db.commit()
    return False


def find_evidence_closely(desk: Desk) -> bool:
    """The job that goes over a question's evidence again with the neural models."""
    with desk.sessions() as db:
        return _prepare(desk, db, Pass.CLOSE)


def _search(desk: Desk, db: Session) -> bool:
    waiting = sa.select(Search.id, Search.asked).where(Search.asked.is_not(None))
    first = db.execute(waiting.order_by(Search.asked_at).limit(1)).first()
    if first is None:
        return False
    this = sa.update(Search).where(Search.id == first.id)
    is_mine = db.scalar(
        this.where(Search.asked.is_not(None)).values(asked=None).returning(Search.id)
    )
    db.commit()
    if is_mine:
        from router.evidence.finding import find

        found = _attempt(desk, db, lambda: find(desk, db, Inquiry.model_validate_json(first.asked)))
        db.execute(this.values(found=found.model_dump(mode="json")))
        db.commit()
    return True


def _prepare(desk: Desk, db: Session, due: Pass) -> bool:
    first = _next_due(db, due)
    if first is None:
        return False
    # If the question is erased or wanted anew meanwhile, this matches nothing.
    this = sa.update(Preparation).where(
        Preparation.question_id == first.question_id, Preparation.wanted_at == first.wanted_at
    )
    claim = this.where(Preparation.due == due).values(due=None)
    is_mine = db.scalar(claim.returning(Preparation.question_id))
    db.commit()
    if is_mine:
        from router.evidence.finding import gather

        question, closely = db.get_one(Question, first.question_id), due is Pass.CLOSE
        text, sources = asked_in(db, question), sources_of(db, question.site)
        found = _attempt(desk, db, lambda: gather(desk, db, text, sources, closely=closely))
        finish = this.values(due=None if closely else Pass.CLOSE, is_finished=closely)
        # A failure of the slow models leaves what the quick pass found.
        if not (closely and found.has_failed):
            finish = finish.values(found=found.model_dump(mode="json"))
        db.execute(finish)
        wake(db, "close_evidence")
        db.commit()
    return True


def _next_due(db: Session, due: Pass) -> Preparation | None:
    """While questions wait for the classifier, only a quick pass that a person awaits may run."""
    query = sa.select(Preparation).where(Preparation.due.is_not(None), Preparation.due == due)
    order = (Preparation.is_awaited.desc(), Preparation.wanted_at.desc())
    first = db.scalar(query.order_by(*order).limit(1))
    if first is None or (first.is_awaited and due is Pass.QUICK):
        return first
    is_busy = db.scalar(sa.select(sa.exists().where(Question.status == Status.RECEIVED)))
    return None if is_busy else first


def _attempt(desk: Desk, db: Session, work: Callable[[], Findings]) -> Findings:
    from router.evidence.indexing import follow_corpus

    try:
        # The periodic job may reach only the workers of other hosts.
        follow_corpus(desk)
        return work()
    except (EvidenceError, ClassifierError) as error:
        return Findings(lacking=str(error))
    # Whoever waits is told at once, and the question is not tried for ever.
    except Exception as error:
        log.error("Looking for evidence failed: %s", describe(error))
        db.rollback()
        return Findings(has_failed=True)
