"""The real questions that are replayed: from a file, or from the desk's own history."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.language import detect_language
from classifier.model import Model
from classifier.taxonomy import Taxonomy
from router import clock, wording
from router.assignment.policy import Needs
from router.corpus.importing import COLUMNS
from router.errors import DeskError, InvalidInput
from router.files.reader import Row, read_rows
from router.questions.classification import read
from router.questions.models import Question, TopicSource
from router.questions.states import Status

# Enough to give a topic's share to within a point and a half, and quick to classify.
MAX_SAMPLES = 5000
# A file names no site, so every mufti serves its questions.
NO_SITE = 0
RECENT = timedelta(days=28)

# Headers are spelt as for the corpus, so one file serves both.
_COLUMNS = [each for each in COLUMNS if each.name in ("question", "topics", "language")]


class Asked(NamedTuple):
    text: str
    needs: Needs
    # The topics that a person says it has, if any.
    labels: tuple[str, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Sample:
    """A question with the model's reading of it. No way of routing is shown its labels."""

    # Its `topic` is the model's best guess.
    needs: Needs
    probabilities: Mapping[str, float]
    is_question: bool = True
    labels: tuple[str, ...] = ()

    @property
    def true_topics(self) -> tuple[str, ...]:
        """Its labels or, for want of them, the model's guess."""
        return self.labels or (self.needs.topic or "",)

    @property
    def topic(self) -> str:
        """The one topic that it is counted under."""
        guess = self.needs.topic or ""
        return guess if guess in self.true_topics else self.true_topics[0]


def from_file(path: Path, taxonomy: Taxonomy, encoding: str = "utf-8") -> list[Asked]:
    """Every question of a small file, or an even sample of a large one."""
    kept: list[Row] = []
    chance = random.Random(0)
    for seen, row in enumerate(read_rows(path, columns=_COLUMNS, encoding=encoding)):
        if seen < MAX_SAMPLES:
            kept.append(row)
        elif (place := chance.randint(0, seen)) < MAX_SAMPLES:
            kept[place] = row
    if not kept:
        raise InvalidInput("{file} holds no question.", file=path)
    return [_asked(row, taxonomy) for row in kept]


def _asked(row: Row, taxonomy: Taxonomy) -> Asked:
    def labels() -> Iterator[str]:
        for name in row.list("topics"):
            if not (slug := taxonomy.resolve(name.lower())):
                raise row.error("topics", "{name} is not a topic's slug", name=repr(name[:60]))
            yield slug

    text, named = row.text("question")[: wording.MAX_QUESTION_LENGTH], row.text("language")
    try:
        language = wording.language(named) if named else detect_language(text)
    except DeskError as error:
        raise row.error("language", str(error)) from None
    return Asked(text, Needs(NO_SITE, language, None), tuple(labels()))


def from_history(db: Session, taxonomy: Taxonomy) -> list[Asked]:
    """The latest questions, with what their askers requested and the topics people confirmed."""
    latest = sa.select(Question).where(
        Question.parent_id.is_(None), Question.status != Status.ERASED
    )
    asked = [
        Asked(
            question.text,
            Needs(
                question.site_id, question.language, None, question.madhhab, question.woman_scholar
            ),
            ()
            if question.topic_source is TopicSource.MODEL
            else taxonomy.resolve_all([question.topic or ""]),
        )
        for question in db.scalars(latest.order_by(Question.id.desc()).limit(MAX_SAMPLES))
    ]
    if not asked:
        raise InvalidInput("The desk has no questions yet. Name a file of questions to replay.")
    return asked


def recent_daily_volume(db: Session) -> float | None:
    """Questions a day over the last four weeks; None if the desk is under a week old."""
    now = clock.now()
    first = db.scalar(sa.select(Question.received_at).order_by(Question.id).limit(1))
    span = min(now - (first or now), RECENT)
    if span < timedelta(days=7):
        return None
    recent = (Question.received_at >= now - span) & Question.parent_id.is_(None)
    count = db.scalar(sa.select(sa.func.count()).where(recent))
    return count / (span / timedelta(days=1)) if count else None


def classified(asked: Sequence[Asked], model: Model, taxonomy: Taxonomy) -> list[Sample]:
    readings = read(model, taxonomy, [each.text for each in asked])
    return [
        Sample(
            each.needs._replace(topic=got.topic), got.probabilities, got.is_question, each.labels
        )
        for each, got in zip(asked, readings, strict=True)
    ]
