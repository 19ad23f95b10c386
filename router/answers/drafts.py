"""Keeps what a mufti has typed, so that no tab and no lapsed sign-in loses it."""

from sqlalchemy.orm import Session

from router import clock, wording
from router.accounts.models import User
from router.answers.models import Answer, Draft
from router.assignment.pool import note_activity
from router.errors import Conflict
from router.questions.access import owns, require
from router.questions.history import hold
from router.questions.models import Question
from router.questions.states import OUTCOMES, Status


class StaleDraft(Conflict):
    """Another tab has saved other words since this one loaded; `draft` holds them."""

    def __init__(self, template: str, /, *, draft: Draft) -> None:
        super().__init__(template)
        self.draft = draft


def draft_of(db: Session, question: Question, author: User) -> Draft | None:
    return db.get(Draft, (question.id, author.id), populate_existing=True)


def save_draft(db: Session, question: Question, author: User, text: str, revision: int) -> Draft:
    """Save over the `revision` that the editor last saw, which is 0 for a first draft."""
    wording.storable(text, wording.MAX_ANSWER_LENGTH)
    hold(db, question, Status.ASSIGNED, *OUTCOMES)
    require(owns(author, question))
    draft = draft_of(db, question, author)
    if draft and draft.revision != revision and draft.text != text:
        raise StaleDraft("This draft was changed in another tab.", draft=draft)
    note_activity(db, question)
    return _keep(db, question, author.id, text)


def restore_as_draft(db: Session, question: Question, reply: Answer) -> None:
    """Give a reply back to its author, after whatever they have written since."""
    since = db.get(Draft, (question.id, reply.author_id))
    texts = dict.fromkeys(filter(None, (since.text if since else "", reply.text)))
    _keep(db, question, reply.author_id, "\n\n".join(texts))


def _keep(db: Session, question: Question, author_id: int, text: str) -> Draft:
    draft = db.get(Draft, (question.id, author_id))
    if draft is None:
        draft = Draft(question_id=question.id, author_id=author_id, revision=0)
        db.add(draft)
    draft.text, draft.revision, draft.saved_at = text, draft.revision + 1, clock.now()
    return draft
