"""Flags the waiting questions that no mufti could ever take, with the reason."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.assignment.candidates import load_candidates
from router.assignment.policy import Bar, Candidate, Needs
from router.assignment.pool import lane_heads
from router.oversight.alerts import clear_other_alerts, raise_alert
from router.questions.models import Question
from router.translatable import translatable

Obstacle = Bar | Literal["roster"]

_MESSAGES: dict[Obstacle, str] = {
    "roster": translatable("Waiting questions: {count}. The desk has no mufti with any capacity."),
    Bar.SITE: translatable("Waiting questions: {count}. No mufti serves their site."),
    Bar.LANGUAGE: translatable(
        "Waiting questions: {count}. No mufti of their site answers in the language {language}."
    ),
    Bar.MADHHAB: translatable(
        "Waiting questions: {count}. No mufti of their site and language is of the madhhab "
        "{madhhab}."
    ),
    Bar.WOMAN_SCHOLAR: translatable(
        "Waiting questions: {count}. They ask for a woman scholar, and none is eligible."
    ),
    Bar.PASSED_ON: translatable(
        "Waiting questions: {count}. Every mufti who could take them has passed them on."
    ),
}


def obstacle(needs: Needs, muftis: Sequence[Candidate]) -> Obstacle | None:
    """The filter that stops the mufti who comes nearest; None if someone could take it one day."""
    bars = set()
    for mufti in muftis:
        if mufti.capacity:
            if (bar := mufti.bar(needs)) is None:
                return None
            bars.add(bar)
    return max(bars, key=list(Bar).index) if bars else "roster"


def stranded_lanes(db: Session, now: datetime) -> dict[str, Obstacle]:
    muftis = load_candidates(db, now)
    found = {head.key: obstacle(Needs.from_key(head.key), muftis) for head in lane_heads(db)}
    return {key: reason for key, reason in found.items() if reason}


def flag_stranded(db: Session, now: datetime) -> None:
    groups: dict[tuple[Obstacle, str | None, str | None], list[str]] = defaultdict(list)
    for key, reason in stranded_lanes(db, now).items():
        needs = Needs.from_key(key)
        language = needs.language if reason is Bar.LANGUAGE else None
        groups[reason, language, needs.madhhab if reason is Bar.MADHHAB else None].append(key)
    raised = []
    for (reason, language, madhhab), lanes in groups.items():
        count, oldest = db.execute(
            sa.select(sa.func.count(), sa.func.min(Question.id)).where(Question.lane.in_(lanes))
        ).one()
        if not count:
            continue
        raised.append(f"stranded:{reason}:{language or madhhab or ''}")
        raise_alert(
            db,
            raised[-1],
            _MESSAGES[reason],
            question=db.get(Question, oldest),
            count=count,
            language=language,
            madhhab=madhhab,
        )
    clear_other_alerts(db, "stranded:", raised)
