"""The job that places newly classified questions and gives waiting ones to free muftis."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.taxonomy import Taxonomy
from router import clock
from router.assignment.candidates import case_of, load_candidates, needs_of
from router.assignment.models import Mufti
from router.assignment.options import RoutingOptions
from router.assignment.policy import Candidate, Case, Lane, Needs, Priority, dispatch, routing_topic
from router.assignment.pool import LaneHead, assign, lane_heads, lapse_time, put_in_pool
from router.desk import Desk
from router.questions.history import held, lock_desk, record
from router.questions.models import Question
from router.questions.repeats import link_repeats
from router.questions.states import EventKind, Status
from router.topics.catalogue import current_taxonomy

# Small enough that a mufti's click never waits long for the desk's lock.
BATCH = 250

_ARRIVED = sa.select(Question).where(
    Question.status == Status.RECEIVED, Question.classified_at.is_not(None)
)
_ANYTHING_TO_DO = sa.select(
    _ARRIVED.exists() | sa.select(Question.id).where(Question.status == Status.WAITING).exists()
)


def route(desk: Desk) -> bool:
    with desk.transaction() as db:
        return bool(db.scalar(_ANYTHING_TO_DO)) and route_batch(db)


def route_batch(db: Session) -> bool:
    """Place and assign up to a batch of questions; True if there may be more."""
    lock_desk(db)
    now, options, taxonomy = clock.now(), RoutingOptions.load(db), current_taxonomy(db)
    muftis = load_candidates(db, now)
    arrived = held(db, _ARRIVED.order_by(Question.priority.desc(), Question.id).limit(BATCH))
    heads = lane_heads(db) if any(mufti.is_free for mufti in muftis) else []
    questions = {question.id: question for question in arrived}
    lanes = [_stored_lane(db, head, taxonomy, questions) for head in heads]

    # An arrival joins as a lane of one, so it overtakes nobody and is written only once.
    unplaced: dict[int, Needs] = {}
    unlinked = link_repeats(db, arrived)
    with db.no_autoflush:
        for question in unlinked:
            case = case_of(question, taxonomy)
            if needs := _admit(db, question, case, muftis, options, now):
                unplaced[question.id] = needs
                lanes.append(Lane(needs, case.queued_at, iter([case])))

        given = []
        for choice in islice(dispatch(lanes, muftis, options, now), BATCH):
            unplaced.pop(choice.case.id, None)
            given.append(choice.mufti.id)
            assign(
                db,
                questions[choice.case.id],
                choice.mufti,
                circle=choice.circle,
                topic=choice.needs.topic,
                fit=round(choice.fit, 3),
                load=choice.mufti.load,
            )
        for question_id, needs in unplaced.items():
            put_in_pool(db, questions[question_id], EventKind.QUEUED, topic=needs.topic)
    if given:
        db.execute(sa.update(Mufti).where(Mufti.id.in_(set(given))).values(last_assigned_at=now))
    return BATCH in (len(arrived), len(given))


def _admit(
    db: Session,
    question: Question,
    case: Case,
    muftis: list[Candidate],
    options: RoutingOptions,
    now: datetime,
) -> Needs | None:
    """The needs under which a new question will wait; None when it has gone to triage."""
    if question.needed_by and question.needed_by <= now + timedelta(
        hours=options.needed_soon_hours
    ):
        question.priority = max(question.priority, Priority.NEEDED_SOON)
    if question.follow_up_to:
        question.preferred_mufti_id = question.follow_up_to.assignee_id
    needs = needs_of(question)
    topic = routing_topic(case.probabilities, needs, muftis, options)
    # An undetected language is for a person to name, unless some mufti takes any.
    is_readable = needs.language != "other" or any(m.could_take(needs) for m in muftis)
    if topic and question.is_question and is_readable:
        return needs._replace(topic=topic)
    # A follow-up often makes sense only beside the first question, which its mufti knows.
    has_own_mufti = any(m.id == needs.preferred and m.could_take(needs) for m in muftis)
    if has_own_mufti or needs.priority is Priority.DISTRESS:
        return needs
    record(db, question, EventKind.SENT_TO_TRIAGE, Status.TRIAGE)
    question.lapses_at = lapse_time(db, question, now)
    return None


def _stored_lane(
    db: Session, head: LaneHead, taxonomy: Taxonomy, questions: dict[int, Question]
) -> Lane:
    """A lane read from the database as far as it is needed; its rows are added to `questions`."""

    def cases() -> Iterator[Case]:
        in_order = sa.select(Question).where(Question.lane == head.key)
        in_order = in_order.order_by(Question.queued_at, Question.id)
        size = 2
        while True:
            # Those already assigned must have left the lane before it is read again.
            db.flush()
            page = held(db, in_order.limit(size))
            for question in page:
                questions[question.id] = question
                yield case_of(question, taxonomy)
            if len(page) < size:
                return
            size = min(size * 4, BATCH)

    needs = Needs.from_key(head.key)
    if needs.topic and needs.topic not in taxonomy.positions:
        needs = needs._replace(topic=taxonomy.resolve(needs.topic))
    return Lane(needs, head.oldest, cases())
