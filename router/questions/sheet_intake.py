"""Takes in a spreadsheet's rows, each only once however often it is uploaded."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.accounts.models import User
from router.database import lock
from router.errors import InvalidInput
from router.oversight.audit import audit
from router.questions.fingerprints import fingerprint
from router.questions.intake import submit
from router.questions.models import IdempotencyKey, Question
from router.questions.sheet_rows import Entry, Fault
from router.questions.submission import Submission
from router.sites.models import Site


@dataclass
class Sorting:
    new: list[Entry] = field(default_factory=list)
    # Stored already, or the same as an earlier row.
    known: list[Entry] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)


def sort_rows(db: Session, site: Site, entries: Sequence[Entry], secret: str) -> Sorting:
    """A row is known if an earlier one, or a question with its external id, asked the same."""
    marks = [_mark(entry.submission, secret) for entry in entries]
    used = sa.select(IdempotencyKey.key).where(
        IdempotencyKey.site_id == site.id, IdempotencyKey.key.in_(marks)
    )
    seen = set(db.scalars(used))
    stored = sa.select(Question).where(
        Question.site_id == site.id,
        Question.external_id.in_({entry.submission.external_id for entry in entries} - {None}),
    )
    owners = {question.external_id: _mark(question, secret) for question in db.scalars(stored)}
    sorting = Sorting()
    for entry, mark in zip(entries, marks, strict=True):
        external_id = entry.submission.external_id
        if mark in seen or owners.get(external_id) == mark:
            sorting.known.append(entry)
        elif external_id in owners:
            cause = InvalidInput(
                "The external_id {id} already belongs to a different question.", id=external_id
            )
            sorting.faults.append(Fault(entry.place, "external_id", cause))
        else:
            sorting.new.append(entry)
            seen.add(mark)
            if external_id:
                owners[external_id] = mark
    return sorting


def store_rows(
    db: Session, site: Site, entries: Sequence[Entry], secret: str, actor: User
) -> Sorting:
    """Store the rows that are still new: all of them, or past the site's quota none."""
    lock(db, f"intake:{site.id}")
    sorting = sort_rows(db, site, entries, secret)
    if submissions := [entry.submission for entry in sorting.new]:
        questions = submit(db, site, submissions, actor=actor)
        # These outlast erasure, so an old file cannot bring an erased question back.
        db.add_all(
            IdempotencyKey(site_id=site.id, key=_mark(each, secret), question_ids=[each.id])
            for each in questions
        )
        audit(db, actor, "questions.uploaded", site=site.id, count=len(questions))
    return sorting


def _mark(asked: Submission | Question, secret: str) -> str:
    # Spacing is left out, because saving a file again in another format changes it.
    text = " ".join(asked.text.split())
    parts = (text, asked.external_id, asked.asker_id, asked.madhhab, asked.woman_scholar)
    return f"row:{fingerprint(secret, *parts)}"
