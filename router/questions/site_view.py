"""What a site's own people may learn of its questions' progress."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.questions.access import sent_by
from router.questions.listing import Filters, search
from router.questions.models import Event, Question
from router.questions.states import EventKind, Status
from router.sites.models import Site

_OWN_DOING = (EventKind.RECEIVED, EventKind.CONSENT_SET, EventKind.URGENCY_SET)


class Step(NamedTuple):
    """An event without its actor, note and detail, which are the desk's business."""

    kind: EventKind
    status: Status
    at: datetime


def steps_of(db: Session, question: Question) -> list[Step]:
    known = Event.told_site_id.is_not(None) | Event.kind.in_(_OWN_DOING)
    steps = sa.select(Event.kind, Event.status, Event.at).where(
        Event.question_id == question.id, known
    )
    return [Step(*row) for row in db.execute(steps.order_by(Event.id))]


def count_asked_by(db: Session, site: Site, asker_id: str) -> int:
    theirs = sa.select(sa.func.count()).where(sent_by(site.id), Question.asker_id == asker_id)
    return db.scalars(theirs).one()


def newest_of(
    db: Session, site: Site, most: int, status: Status | None = None
) -> Sequence[Question]:
    return db.scalars(search(db, sent_by(site.id), Filters(status=status)).limit(most)).all()
