"""Takes questions in: all of a request or none of it, and a retry never twice."""

import math
from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.distress import signs_of_distress
from classifier.language import detect_language
from router import clock, wording
from router.accounts.models import User
from router.assignment.policy import Priority
from router.database import lock
from router.errors import Conflict, InvalidInput, QuotaExceeded
from router.jobs.waking import wake
from router.questions.access import sent_by
from router.questions.distress import alert_to_distress
from router.questions.history import record
from router.questions.models import IdempotencyKey, Question
from router.questions.states import EventKind, Status
from router.questions.submission import Submission
from router.sites.models import Site
from router.working_hours import WorkingHours

MAX_BATCH = 1000


def submit(
    db: Session,
    site: Site,
    submissions: Sequence[Submission],
    *,
    idempotency_key: str | None = None,
    actor: User | None = None,
) -> list[Question]:
    """The questions, in order. One that the site has sent before is returned as it now stands."""
    now, hours = clock.now(), WorkingHours.load(db)
    due_at = hours.after(now, site.answer_within_hours)
    earlier = _followed_up(db, site, submissions)
    offered = [_question(site, each, earlier, hours, now, due_at) for each in submissions]

    # Requests that depend on what the site has already sent take turns.
    if idempotency_key or site.daily_quota is not None or any(q.external_id for q in offered):
        lock(db, f"intake:{site.id}")
    if idempotency_key is not None:
        wording.written(idempotency_key, wording.MAX_NAME_LENGTH)
        if used := db.get(IdempotencyKey, (site.id, idempotency_key)):
            return _replay(db, used, offered)

    questions = _prefer_stored(db, site, offered)
    new = [question for question in dict.fromkeys(questions) if question.id is None]
    # No quota stands between someone in danger and the desk.
    if new and not any(question.distress for question in new):
        _check_quota(db, site, len(new), hours, now)
    with db.no_autoflush:
        for question in new:
            db.add(question)
            record(db, question, EventKind.RECEIVED, actor=actor)
            if question.distress:
                record(db, question, EventKind.DISTRESS)
    db.flush()
    for question in new:
        if question.distress:
            alert_to_distress(db, question)
    if idempotency_key is not None:
        ids = [question.id for question in questions]
        db.add(IdempotencyKey(site_id=site.id, key=idempotency_key, question_ids=ids))
    wake(db, "classify")
    return questions


def _followed_up(db: Session, site: Site, submissions: Sequence[Submission]) -> dict[str, Question]:
    wanted = {each.follow_up_to for each in submissions if each.follow_up_to}
    if not wanted:
        return {}
    own = sa.select(Question).where(sent_by(site.id), Question.public_id.in_(wanted))
    found = {question.public_id: question for question in db.scalars(own)}
    if missing := wanted - found.keys():
        raise InvalidInput("follow_up_to: this site has no question {id}.", id=min(missing))
    return found


def _question(
    site: Site,
    submission: Submission,
    earlier: dict[str, Question],
    hours: WorkingHours,
    now: datetime,
    due_at: datetime,
) -> Question:
    distress = signs_of_distress(submission.text)
    needed_by = submission.needed_by and hours.aware(submission.needed_by)
    # A follow-up is read beside the first question, so what the asker requested then still holds.
    first = earlier.get(submission.follow_up_to or "")
    return Question(
        site_id=site.id,
        status=Status.RECEIVED,
        text=submission.text,
        external_id=submission.external_id,
        asker_id=submission.asker_id,
        language=submission.language or detect_language(submission.text),
        country=submission.country,
        madhhab=submission.madhhab or (first and first.madhhab),
        woman_scholar=submission.woman_scholar or bool(first and first.woman_scholar),
        needed_by=needed_by,
        may_publish=submission.may_publish,
        follow_up_to_id=first and first.id,
        distress=distress,
        priority=Priority.DISTRESS if distress else Priority.NORMAL,
        received_at=now,
        queued_at=now,
        due_at=min(due_at, needed_by or due_at),
    )


def _is_same(stored: Question, offered: Question) -> bool:
    # Language and consent are left out: the desk and the site may have changed them since.
    fields = ("text", "external_id", "asker_id", "madhhab", "woman_scholar", "follow_up_to_id")
    return stored.status is Status.ERASED or all(
        getattr(stored, field) == getattr(offered, field) for field in fields
    )


def _replay(db: Session, used: IdempotencyKey, offered: Sequence[Question]) -> list[Question]:
    stored = db.scalars(sa.select(Question).where(Question.id.in_(used.question_ids)))
    by_id = {question.id: question for question in stored}
    questions = [by_id[question_id] for question_id in used.question_ids]
    if len(questions) != len(offered) or not all(map(_is_same, questions, offered)):
        raise Conflict("This Idempotency-Key was already used for a different request.")
    return questions


def _prefer_stored(db: Session, site: Site, offered: Sequence[Question]) -> list[Question]:
    """Each offered question, or the one that already has its external id."""
    wanted = {question.external_id for question in offered if question.external_id}
    if not wanted:
        return list(offered)
    stored = sa.select(Question).where(
        Question.site_id == site.id, Question.external_id.in_(wanted)
    )
    known = {question.external_id: question for question in db.scalars(stored)}
    questions = []
    for question in offered:
        first = (
            known.setdefault(question.external_id, question) if question.external_id else question
        )
        if not _is_same(first, question):
            raise Conflict(
                "The external_id {id} already belongs to a different question.",
                id=question.external_id,
            )
        questions.append(first)
    return questions


def _check_quota(db: Session, site: Site, count: int, hours: WorkingHours, now: datetime) -> None:
    if site.daily_quota is None:
        return
    start, end = hours.day_around(now)
    today = sa.select(sa.func.count()).where(sent_by(site.id), Question.received_at >= start)
    left = max(site.daily_quota - db.scalars(today).one(), 0)
    if count > left:
        raise QuotaExceeded(
            "The site's daily quota is {quota} questions, and {left} are left today.",
            retry_after=math.ceil((end - now).total_seconds()),
            quota=site.daily_quota,
            left=left,
        )
