"""Gathers what a run learns from: the corpus, and the desk's questions that people have seen."""

import hashlib
import json
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from enum import StrEnum
from importlib.metadata import version

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.examples import Example
from classifier.taxonomy import Taxonomy
from router.answers.models import Answer, AnswerState
from router.corpus import minhash
from router.corpus.duplicates import group_name
from router.corpus.reading import read_corpus
from router.corpus.records import key_of
from router.corpus.wording import terms_of
from router.questions.models import Question, TopicSource
from router.questions.states import Status
from router.topics.catalogue import current_taxonomy

# These bound a run's memory and time on a large desk. In each case the newest rows are taken.
MAX_UNLABELLED = 50_000
MAX_LABELLED_BY_PEOPLE = 200_000
MAX_UNTOUCHED = 50_000
# Past this many characters of answers, later rows are learnt from their questions alone.
MAX_ANSWER_CHARACTERS = 150_000_000

_PAGE = 2000


class Origin(StrEnum):
    """Who stands behind a label."""

    CORPUS = "corpus"
    CONFIRMED = "confirmed"
    CORRECTED = "corrected"
    # A mufti answered it and left the model's topic as it was.
    UNTOUCHED = "untouched"


WEIGHTS = {Origin.CORPUS: 1.0, Origin.CONFIRMED: 1.5, Origin.CORRECTED: 1.5, Origin.UNTOUCHED: 0.3}


@dataclass(frozen=True, slots=True)
class Labelled:
    # A fatwa's id, or a question's number.
    id: str | int
    origin: Origin
    example: Example
    received_at: datetime | None = None


@dataclass(frozen=True)
class Material:
    taxonomy: Taxonomy
    # The corpus first and then the desk, each oldest first.
    labelled: list[Labelled]
    unlabelled: list[Example]

    def fingerprint(self) -> str:
        """Changes with any row, the taxonomy or the release."""
        digest = hashlib.sha256(version("fatwa-router").encode())
        digest.update(json.dumps(taxonomy_record(self.taxonomy)).encode())
        for example in (*(row.example for row in self.labelled), *self.unlabelled):
            parts = (example.text, example.title, example.answer, *example.topics)
            digest.update(
                "\0".join([*(part or "" for part in parts), f"{example.weight}\n"]).encode()
            )
        return digest.hexdigest()


def taxonomy_record(taxonomy: Taxonomy) -> dict[str, object]:
    topics = [asdict(topic) for topic in taxonomy.topics]
    return {"topics": topics, "merged": dict(taxonomy.merged)}


def gather(db: Session) -> Material:
    labelled: list[Labelled] = []
    unlabelled: deque[Example] = deque(maxlen=MAX_UNLABELLED)
    room = MAX_ANSWER_CHARACTERS
    for row in read_corpus(db):
        if row.topics:
            room -= len(row.answer or "")
        answer = row.answer if room > 0 else None
        example = Example(row.question, row.topics, row.title, answer, group=row.group)
        if row.topics:
            labelled.append(Labelled(row.id, Origin.CORPUS, example))
        else:
            unlabelled.append(example)

    taxonomy = current_taxonomy(db)
    by_people = Question.topic_source != TopicSource.MODEL
    parts = sa.select(Question.parent_id).where(Question.parent_id.is_not(None))
    # No mufti looked at the topic of a repeat, or of a whole that was answered in parts.
    was_read = Question.repeat_of_id.is_(None) & Question.id.not_in(parts)
    untouched = ~by_people & (Question.status == Status.ANSWERED) & was_read
    asked = []
    for wanted, limit in ((by_people, MAX_LABELLED_BY_PEOPLE), (untouched, MAX_UNTOUCHED)):
        for question in _questions(db, wanted, limit):
            if topic := taxonomy.resolve(question.topic):
                source = question.topic_source
                origin = Origin.UNTOUCHED if source is TopicSource.MODEL else Origin(source)
                room -= len(question.answer or "")
                answer = question.answer if room > 0 else None
                example = Example(question.text, (topic,), None, answer, WEIGHTS[origin])
                asked.append(Labelled(question.id, origin, example, question.received_at))
    asked.sort(key=lambda row: row.id)
    return Material(taxonomy, labelled + _grouped(asked, labelled), list(unlabelled))


def _questions(
    db: Session, wanted: sa.ColumnElement[bool], limit: int
) -> Iterator[sa.Row[int, str, str | None, TopicSource, datetime, str]]:
    """The newest that are `wanted`, a page at a time, so that no read is long."""
    answer = (
        sa.select(Answer.text)
        .where(Answer.question_id == Question.id, Answer.state == AnswerState.RELEASED)
        .where(Answer.outcome == Status.ANSWERED)
        .limit(1)
        .scalar_subquery()
    )
    columns = Question.id, Question.text, Question.topic, Question.topic_source
    query = (
        sa.select(*columns, Question.received_at, answer.label("answer"))
        .where(wanted, Question.topic.is_not(None))
        .where(Question.status.not_in([Status.ERASED, Status.WITHDRAWN]))
        .order_by(Question.id.desc())
    )
    older = query
    while limit and (page := db.execute(older.limit(min(limit, _PAGE))).all()):
        yield from page
        older, limit = query.where(Question.id < page[-1].id), limit - len(page)


def _grouped(asked: list[Labelled], corpus: list[Labelled]) -> list[Labelled]:
    """The desk's rows, each in the group of its oldest near-duplicate, the corpus's first."""
    if not asked:
        return []
    rows = corpus + asked
    sketches: list[bytes] = []
    for start in range(0, len(rows), _PAGE):
        sketches += minhash.sketch([terms_of(r.example.text) for r in rows[start : start + _PAGE]])
    packed = np.frombuffer(b"".join(sketches), "<u2").reshape(len(rows), -1)
    first = minhash.first_of_group(packed, np.arange(len(rows)) >= len(corpus))
    grouped = []
    for row, oldest in zip(asked, first[len(corpus) :], strict=True):
        group = rows[oldest].example.group or group_name(key_of(sketches[oldest].hex()))
        grouped.append(replace(row, example=replace(row.example, group=group)))
    return grouped
