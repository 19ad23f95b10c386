"""Answers near-identical waiting questions together, after a mufti has read each one."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa
from rapidfuzz import fuzz, process
from sqlalchemy.orm import Session

from classifier.courtesy import after_courtesies
from classifier.taxonomy import Taxonomy
from classifier.text import normalise, search_terms
from router import clock
from router.accounts.models import User
from router.answers.answering import answer, compose, send
from router.assignment.candidates import load_candidates
from router.assignment.policy import Needs
from router.assignment.pool import lane_heads
from router.errors import Conflict
from router.questions.access import owns, require
from router.questions.history import held, hold, record
from router.questions.models import Question
from router.questions.states import EventKind, Status
from router.topics.catalogue import current_taxonomy

# Here one word changes the ruling, so each question is answered alone.
NEVER_GROUPED = ("divorce", "inheritance")
# Even the model's second thought that a question is about them keeps it out.
MAX_PROBABILITY_OF_THOSE = 0.1
LIKENESS = 85
# A mufti must be able to read them all.
MAX_GROUP = 50
MAX_COMPARED = 2000


def near_identical(db: Session, question: Question, mufti: User) -> list[Question]:
    """The waiting questions that read like the mufti's own and that they could be given."""
    taxonomy = current_taxonomy(db)
    if not (question.status is Status.ASSIGNED and owns(mufti, question)):
        return []
    if not _may_be_grouped(question, taxonomy):
        return []
    lanes = _open_lanes(db, question, mufti, taxonomy)
    waiting = sa.select(Question.id, Question.text).where(Question.lane.in_(lanes))
    # The likeness cannot be reached by texts of very different lengths, greetings aside.
    waiting = waiting.where(sa.func.length(Question.text) < 2 * len(question.text) + 200)
    texts = {
        row.id: row.text for row in db.execute(waiting.order_by(Question.id).limit(MAX_COMPARED))
    }
    alike = _alike(question, texts)[:MAX_GROUP]
    found = db.scalars(sa.select(Question).where(Question.id.in_(alike)).order_by(Question.id))
    return [other for other in found if _may_be_grouped(other, taxonomy)]


def answer_together(
    db: Session, question: Question, mufti: User, text: str, ticked: Collection[str]
) -> list[Question]:
    """Give one answer to the mufti's question and the ticked ones; returns those it reached.

    A ticked question that a colleague has taken meanwhile is left to them.
    """
    hold(db, question, Status.ASSIGNED)
    require(owns(mufti, question))
    taxonomy = current_taxonomy(db)
    if ticked and not _may_be_grouped(question, taxonomy):
        raise Conflict("This question must be answered by itself.")
    lanes = _open_lanes(db, question, mufti, taxonomy)
    wanted = [public_id for public_id in ticked if public_id.isprintable()][:MAX_GROUP]
    found = held(
        db, sa.select(Question).where(Question.public_id.in_(wanted), Question.lane.in_(lanes))
    )
    alike = _alike(question, {other.id: other.text for other in found})
    others = [other for other in found if other.id in alike and _may_be_grouped(other, taxonomy)]
    answer(db, question, mufti, text)
    for other in others:
        other.assignee_id, other.first_assigned_at = (
            mufti.id,
            other.first_assigned_at or clock.now(),
        )
        record(db, other, EventKind.GROUPED, actor=mufti, with_question=question.id)
        send(db, other, mufti, compose(other, mufti, text, Status.ANSWERED))
    return others


def _may_be_grouped(question: Question, taxonomy: Taxonomy) -> bool:
    barred = {taxonomy.resolve(slug) or slug for slug in NEVER_GROUPED}
    chance = sum(
        p for t, p in question.probabilities.items() if (taxonomy.resolve(t) or t) in barred
    )
    has_a_past = question.follow_up_to_id or question.parent_id or question.preferred_mufti_id
    return not (
        question.topic is None
        or (taxonomy.resolve(question.topic) or question.topic) in barred
        or chance >= MAX_PROBABILITY_OF_THOSE
        or question.distress
        or has_a_past
    )


def _open_lanes(db: Session, question: Question, mufti: User, taxonomy: Taxonomy) -> list[str]:
    """The lanes of the question's topic and language whose hard filters the mufti passes."""
    topic = taxonomy.resolve(question.topic or "")
    candidates = load_candidates(db, clock.now(), [mufti.id])
    lanes = {head.key: Needs.from_key(head.key) for head in lane_heads(db)}
    return [
        key
        for key, needs in lanes.items()
        if (taxonomy.resolve(needs.topic or ""), needs.language) == (topic, question.language)
        and any(candidate.could_take(needs) for candidate in candidates)
    ]


def _alike(question: Question, texts: Mapping[int, str]) -> list[int]:
    """The ids of the texts that read like the question, closest first."""
    matches = process.extract(
        question.text,
        texts,
        scorer=fuzz.token_sort_ratio,
        processor=lambda text: " ".join(search_terms(after_courtesies(normalise(text)))),
        score_cutoff=LIKENESS,
        limit=None,
    )
    return [question_id for _, _, question_id in matches]
