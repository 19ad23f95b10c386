"""Reads the roster and a question into the policy's own terms."""

import json
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.taxonomy import Taxonomy
from router.accounts.models import Role, User
from router.assignment.models import Mufti
from router.assignment.policy import Candidate, Case, Needs, Priority, Skills, ramped_capacity
from router.questions.models import Question, TopicSource
from router.questions.states import Status
from router.topics.catalogue import current_taxonomy, resolved_probabilities


def _json_text(column: sa.SQLColumnExpression[object]) -> sa.Cast[str]:
    # Rosters change rarely and are read at every decision, so their lists are parsed once.
    return sa.cast(column, sa.Text)


_LOADS = (
    sa.select(Question.assignee_id, sa.func.count())
    .where(Question.status == Status.ASSIGNED)
    .group_by(Question.assignee_id)
)
_MUFTIS = (
    sa.select(
        Mufti.id,
        _json_text(Mufti.specialities),
        _json_text(Mufti.secondary_specialities),
        _json_text(Mufti.languages),
        _json_text(Mufti.site_ids),
        Mufti.madhhab,
        Mufti.is_woman,
        Mufti.capacity,
        Mufti.available,
        Mufti.leave_from,
        Mufti.leave_until,
        Mufti.resumed_at,
        Mufti.last_assigned_at,
    )
    .join(User)
    .where(User.active, _json_text(User.role_names).contains(f'"{Role.MUFTI}"'))
    .order_by(Mufti.id)
)
_parsed = lru_cache(maxsize=4096)(json.loads)


@lru_cache(maxsize=2)
def _skills_under(taxonomy: Taxonomy) -> dict[tuple[str, str], Skills]:
    return {}


def load_candidates(
    db: Session, now: datetime, only: Collection[int] | None = None
) -> list[Candidate]:
    """The active muftis, each with their present load."""
    taxonomy = current_taxonomy(db)
    known_skills = _skills_under(taxonomy)
    muftis, loads = _MUFTIS, _LOADS
    if only is not None:
        muftis, loads = (
            muftis.where(Mufti.id.in_(only)),
            loads.where(Question.assignee_id.in_(only)),
        )
    load_of = dict(db.execute(loads).all())
    candidates = []
    # Unpacked by position, which is several times faster than by name.
    rows: Sequence[Sequence[Any]] = db.execute(muftis).all()
    for row in rows:
        mufti_id, primary, secondary, languages, sites, madhhab, is_woman, *rest = row
        capacity, available, leave_from, leave_until, back_since, last_assigned_at = rest
        if (skills := known_skills.get((primary, secondary))) is None:
            skills = Skills.of(_parsed(primary), _parsed(secondary), taxonomy)
            known_skills[primary, secondary] = skills
        is_back = leave_until is not None and leave_until <= now
        if is_back:
            back_since = max(leave_until, back_since or leave_until)
        candidates.append(
            Candidate(
                mufti_id,
                skills,
                _parsed(languages),
                ramped_capacity(capacity, back_since, now),
                _parsed(sites),
                madhhab,
                is_woman,
                leave_from is not None and leave_from <= now and not is_back,
                available,
                load_of.get(mufti_id, 0),
                last_assigned_at,
            )
        )
    return candidates


def needs_of(question: Question, topic: str | None = None) -> Needs:
    """The question's needs, routed under `topic` if given and otherwise under its own."""
    return Needs(
        question.site_id,
        question.language,
        topic or question.topic,
        question.madhhab,
        question.woman_scholar,
        Priority(question.priority),
        question.preferred_mufti_id,
        tuple(sorted(question.passed_on_by)),
    )


def case_of(question: Question, taxonomy: Taxonomy) -> Case:
    by_model = question.topic_source is TopicSource.MODEL or question.topic is None
    probabilities = question.probabilities if by_model else {str(question.topic): 1.0}
    return Case(question.id, resolved_probabilities(taxonomy, probabilities), question.queued_at)
