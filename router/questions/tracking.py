"""Questions from a site's public form, which their askers follow by a secret link."""

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.corpus.models import Fatwa
from router.corpus.search import search_fatwas
from router.questions.intake import submit
from router.questions.models import Question
from router.questions.states import Status
from router.questions.submission import Submission
from router.sites.keys import digest
from router.sites.models import Site

SUGGESTIONS = 4
# Showing nothing is better than a loose match, which an asker might take for their answer.
MIN_SHARE = 0.2


def submit_tracked(db: Session, site: Site, submission: Submission, token: str) -> None:
    """Sending the same token again stores nothing more."""
    [question] = submit(db, site, [submission], idempotency_key=f"form:{digest(token)}")
    if question.status is not Status.ERASED:
        question.tracking_digest = digest(token)


def tracked(db: Session, token: str) -> Question | None:
    return db.scalar(sa.select(Question).where(Question.tracking_digest == digest(token)))


def may_already_answer(db: Session, site: Site, text: str) -> list[Fatwa]:
    """The site's own published fatwas. The corpus holds no private question."""
    found = search_fatwas(db, text, sources=[site.name], limit=SUGGESTIONS, min_share=MIN_SHARE)
    return [fatwa for fatwa in found if fatwa.answer or fatwa.url]
