"""How the web process asks workers for evidence. It loads no model and opens no index."""

import secrets
import threading
import time
from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from evidence import quran
from evidence.errors import UnknownVerse
from evidence.quran import Verse
from router import clock, wording
from router.accounts.models import User
from router.corpus.changes import latest_change
from router.corpus.records import key_of
from router.database import is_postgres
from router.errors import Conflict, InvalidInput, Unavailable
from router.evidence.findings import Findings, Inquiry, Kind
from router.evidence.models import Pass, Preparation, Search
from router.evidence.sources import sources_of
from router.jobs.models import Heartbeat
from router.jobs.running import is_late
from router.jobs.waking import wake
from router.questions.clarification import exchanges
from router.questions.listing import queue_of
from router.questions.models import MessageKind, Question
from router.questions.states import Status
from router.translatable import translatable

# A worker's first search may have a model to load.
WAIT_SECONDS = 20
POLL_SECONDS = 0.004
# After this long, the library or a model may be new.
STALE_AFTER = timedelta(minutes=10)
# After this long, the worker that took a question may have died.
LOST_AFTER = timedelta(minutes=1)

NO_WORKER = translatable("No worker is running on the evidence queue. Please tell an admin.")

# Searches that wait hold the server's threads, and must leave some to take questions.
_waiting = threading.BoundedSemaphore(3)


def search(db: Session, inquiry: Inquiry) -> Findings:
    """Have a worker search, and wait for what it finds. It commits."""
    wording.written(inquiry.words, wording.MAX_QUESTION_LENGTH)
    wording.storable(inquiry.other, wording.MAX_QUESTION_LENGTH)
    if inquiry.kind in (Kind.VERSES, Kind.HADITH) and quran.is_reference(inquiry.words):
        verse_at(inquiry.words)
    if not has_worker(db):
        raise Unavailable(NO_WORKER)
    found = None
    if _waiting.acquire(timeout=0.5):
        try:
            found = _round_trip(db, inquiry)
        finally:
            _waiting.release()
    if found is None or found.has_failed:
        raise Unavailable("The search could not be carried out just now. Please try again.")
    if found.lacking:
        raise Conflict("This is not installed yet. {remedy}", remedy=found.lacking)
    return found


def _round_trip(db: Session, inquiry: Inquiry) -> Findings | None:
    key = secrets.token_hex(16)
    db.add(Search(id=key, asked=inquiry.model_dump_json(), asked_at=clock.now()))
    wake(db, "evidence")
    db.commit()
    started = time.monotonic()
    while (waited := time.monotonic() - started) < WAIT_SECONDS:
        time.sleep(max(POLL_SECONDS, waited / 20))
        if found := db.scalar(sa.select(Search.found).where(Search.id == key)):
            return Findings.model_validate(found)
    db.execute(sa.delete(Search).where(Search.id == key))
    db.commit()
    return None


def verses_at(reference: str) -> tuple[Verse, ...]:
    try:
        return quran.passage(reference)
    except UnknownVerse:
        raise InvalidInput("The Quran has no verse {name}.", name=repr(reference[:40])) from None


def verse_at(reference: str) -> Verse:
    first, *others = verses_at(reference)
    if others:
        raise InvalidInput("Give one verse, such as 2:255.")
    return first


def has_worker(db: Session) -> bool:
    beat = db.get(Heartbeat, "evidence")
    return beat is not None and not is_late(beat, clock.now())


def want_for_reader(db: Session, question: Question, reader: User) -> None:
    """For the question that a person has opened, and ahead of time for the next in their queue.

    Nothing else is prepared, so a burst of questions costs the workers nothing.
    """
    want_evidence(db, question, is_awaited=True)
    if following := db.scalar(queue_of(reader).where(Question.id != question.id).limit(1)):
        want_evidence(db, following, is_awaited=False)


def want_evidence(db: Session, question: Question, *, is_awaited: bool) -> None:
    """Have a question's evidence prepared, unless that is done and nothing has changed since."""
    if question.status is Status.ERASED:
        return
    basis = key_of(latest_change(db), sources_of(db, question.site), len(asked_in(db, question)))
    known = db.get(Preparation, question.id, populate_existing=True)
    now = clock.now()
    if known and _will_do(known, basis, now - known.wanted_at):
        if is_awaited and not known.is_finished:
            known.is_awaited = True
            wake(db, "evidence")
            wake(db, "close_evidence")
        return
    wanted = {
        "due": Pass.QUICK,
        "is_awaited": is_awaited,
        "wanted_at": now,
        "basis": basis,
        "is_finished": False,
    }
    insert = (postgresql if is_postgres(db) else sqlite).insert(Preparation)
    row = insert.values(question_id=question.id, **wanted)
    db.execute(row.on_conflict_do_update(index_elements=["question_id"], set_=wanted))
    wake(db, "evidence")


def _will_do(known: Preparation, basis: int, age: timedelta) -> bool:
    # Work under way is left to finish, or during a crawl it would start again at every look.
    return known.basis == basis and age < STALE_AFTER if known.is_finished else age < LOST_AFTER


def evidence_of(db: Session, question: Question) -> tuple[Findings | None, bool]:
    """What has been found so far, and whether that is the end of it."""
    known = db.get(Preparation, question.id, populate_existing=True)
    if known is None or known.found is None:
        return None, question.status is Status.ERASED
    return Findings.model_validate(known.found), known.is_finished


def asked_in(db: Session, question: Question) -> str:
    """The question, with whatever its asker has added since."""
    said = exchanges(db, [question.id])[question.id]
    added = (each.text for each in said if each.kind is MessageKind.CLARIFICATION)
    return "\n".join([question.text, *added])
