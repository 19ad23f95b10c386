"""Counts each day's guesses and corrections, so that the models page never scans the questions."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.questions.models import Question, TopicSource
from router.questions.states import Status
from router.training.models import TrafficDay
from router.working_hours import WorkingHours

# Corrections come for a while after a question does, so this many days are counted again.
RECOUNTED = timedelta(days=35)
_PAGE = 5000


@dataclass
class _Count:
    reviewed: int = 0
    corrected: int = 0
    confidence: float = 0
    guesses: Counter[str] = field(default_factory=Counter)


def count_traffic(db: Session) -> None:
    hours = WorkingHours.load(db)
    since, _ = hours.day_around(clock.now() - RECOUNTED)
    columns = Question.received_at, Question.probabilities, Question.topic_source, Question.status
    recent = sa.select(*columns).where(Question.received_at >= since)
    counts: defaultdict[date, _Count] = defaultdict(_Count)
    for received_at, probabilities, source, status in db.execute(
        recent.execution_options(yield_per=_PAGE)
    ):
        # Empty until it is classified, and once it is erased.
        if probabilities:
            count = counts[received_at.astimezone(hours.time_zone).date()]
            guess = max(probabilities, key=probabilities.__getitem__)
            count.guesses[guess] += 1
            count.confidence += probabilities[guess]
            count.reviewed += source is not TopicSource.MODEL or status is Status.ANSWERED
            count.corrected += source is TopicSource.CORRECTED
    for day, count in counts.items():
        questions = count.guesses.total()
        stored = db.get(TrafficDay, day)
        # A day that retention has begun to erase keeps the figures that it had when whole.
        if stored is None or stored.questions <= questions * 1.1:
            db.merge(
                TrafficDay(
                    day=day,
                    questions=questions,
                    reviewed=count.reviewed,
                    corrected=count.corrected,
                    confidence=count.confidence / questions,
                    guesses=dict(count.guesses),
                )
            )
