"""All that the models page shows and does. Each call reads a bounded number of rows.

Shares run from 0 to 1. A `Sentence` and a run's `step` are English templates, to translate.
Actions raise `DeskError`s and leave the commit to the caller.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import Session, joinedload

from classifier.evaluation import Confusion, Report, TopicFigures
from classifier.taxonomy import Taxonomy
from router import clock
from router.accounts.models import Role, User
from router.corpus.models import Fatwa
from router.corpus.store import FatwaRecord, find_fatwa, store_fatwas
from router.oversight.audit import audit
from router.questions.access import require
from router.questions.models import Question, TopicSource
from router.questions.states import Status
from router.topics.catalogue import current_taxonomy, resolved_probabilities, topic_in_use
from router.training.models import DoubtfulLabel, Run, RunStatus, TrafficDay, Trigger, Version
from router.training.models import version_name as _name
from router.training.options import TrainingOptions
from router.training.registry import live_version_id, make_live, roll_back
from router.training.runs import request_run
from router.training.schedule import next_run_at
from router.training.sentences import Sentence
from router.working_hours import WorkingHours

__all__ = [
    "CorrectionDay",
    "Drift",
    "LabelDoubt",
    "Night",
    "Run",
    "RunStatus",
    "Sentence",
    "TopicShift",
    "TrainingOptions",
    "Trigger",
    "VersionState",
    "VersionSummary",
    "WorthLabelling",
    "accuracy_by_night",
    "confusions",
    "correction_rate",
    "doubtful_labels",
    "drift",
    "live_figures",
    "live_version",
    "make_live",
    "next_run_at",
    "recent_runs",
    "relabel_fatwa",
    "request_run",
    "roll_back",
    "save_options",
    "topic_figures",
    "versions",
    "worth_labelling",
]

# Drift compares the last week with the four before it.
_LATELY, _BEFORE = timedelta(days=7), timedelta(days=35)
_FEWEST_FOR_DRIFT = 100
_QUESTIONS_SEARCHED = 2000
_PER_CONFUSION = 2


def save_options(db: Session, options: TrainingOptions, actor: User) -> None:
    require(actor.holds(Role.ADMIN))
    options.save(db)
    audit(db, actor, "training.options_set", **options.model_dump())


def recent_runs(db: Session, limit: int = 30) -> list[Run]:
    """Newest first. See a run's `status`, `sentences`, `step`, `progress` and `requested_by`."""
    newest = sa.select(Run).order_by(Run.id.desc()).limit(limit)
    return list(db.scalars(newest.options(joinedload(Run.requested_by))))


def live_version(db: Session) -> str:
    """Such as "v12", or "starter"."""
    return _name(live_version_id(db))


class VersionState(StrEnum):
    LIVE = "live"
    # Its files are there, so `make_live` takes it.
    STORED = "stored"
    PRUNED = "pruned"
    REJECTED = "rejected"


@dataclass(frozen=True)
class VersionSummary:
    name: str
    state: VersionState
    is_damaged: bool
    # None for the fast stage alone.
    encoder: str | None
    trained_at: datetime
    promoted_at: datetime | None
    # None when the gate promoted it in a nightly or command-line run.
    promoted_by: str | None
    fingerprint: str
    labelled_rows: int
    held_out_rows: int
    accuracy: float | None
    # The model that it was judged against, and its accuracy on the same rows.
    parent: str
    parent_accuracy: float | None


def versions(db: Session, limit: int = 30) -> list[VersionSummary]:
    """The newest, and any older one that is still stored. The starter is not among them."""
    newest = sa.select(Version.id).order_by(Version.id.desc()).limit(limit)
    found = sa.select(Version).where(Version.id.in_(newest) | Version.folder.is_not(None))
    found = found.order_by(Version.id.desc()).options(joinedload(Version.promoted_by))
    return [
        VersionSummary(
            version.name,
            _state(version),
            version.damaged_at is not None,
            version.encoder,
            version.trained_at,
            version.promoted_at,
            version.promoted_by.name if version.promoted_by else None,
            version.fingerprint,
            version.labelled_rows,
            version.held_out_rows,
            version.accuracy,
            _name(version.parent_id),
            version.parent_accuracy,
        )
        for version in db.scalars(found.execution_options(populate_existing=True))
    ]


def _state(version: Version) -> VersionState:
    if version.is_live:
        return VersionState.LIVE
    if version.promoted_at is None:
        return VersionState.REJECTED
    return VersionState.STORED if version.folder else VersionState.PRUNED


@dataclass(frozen=True)
class Night:
    """A local day's last candidate and the model that was left live, on the same held-out rows."""

    day: date
    live_accuracy: float
    candidate_accuracy: float
    promoted: bool
    held_out_rows: int


def accuracy_by_night(db: Session, days: int = 90) -> list[Night]:
    """Oldest first; days on which nothing was trained are absent."""
    zone = WorkingHours.load(db).time_zone
    since = clock.now() - timedelta(days=days)
    nights: dict[date, Night] = {}
    for version in db.scalars(
        sa.select(Version).where(Version.trained_at >= since).order_by(Version.id)
    ):
        if version.accuracy is not None and version.parent_accuracy is not None:
            day, passed = version.trained_at.astimezone(zone).date(), bool(version.promoted_at)
            live = version.accuracy if passed else version.parent_accuracy
            promoted = passed or (day in nights and nights[day].promoted)
            nights[day] = Night(day, live, version.accuracy, promoted, version.held_out_rows)
    return list(nights.values())


def live_figures(db: Session) -> Report | None:
    """The live version's figures on held-out rows; None for the starter."""
    from pydantic import TypeAdapter

    figures = db.scalar(sa.select(Version.figures).where(Version.is_live))
    return TypeAdapter(Report).validate_python(figures) if figures else None


def topic_figures(db: Session) -> Sequence[TopicFigures]:
    """In the taxonomy's order. Show `support`: a rare topic has very few held-out rows."""
    return report.topics if (report := live_figures(db)) else ()


def confusions(db: Session, limit: int = 15) -> Sequence[Confusion]:
    """The commonest first."""
    return report.confusions[:limit] if (report := live_figures(db)) else ()


@dataclass(frozen=True)
class CorrectionDay:
    """Of a day's questions that people answered or gave a topic, those whose topic they changed."""

    day: date
    reviewed: int
    corrected: int
    rate: float


def correction_rate(db: Session, days: int = 90) -> list[CorrectionDay]:
    """Oldest first, as the last run counted them."""
    return [
        CorrectionDay(each.day, each.reviewed, each.corrected, each.corrected / each.reviewed)
        for each in _traffic(db, timedelta(days=days))
        if each.reviewed
    ]


@dataclass(frozen=True)
class TopicShift:
    topic: str
    share_before: float
    share_lately: float


@dataclass(frozen=True)
class Drift:
    """The model's guesses in the last seven days against those in the four weeks before."""

    # The share of questions that would have to change topic for the two mixes to match.
    distance: float
    questions_before: int
    questions_lately: int
    confidence_before: float
    confidence_lately: float
    # The ten that moved most.
    topics: list[TopicShift]
    # The model's mean confidence, oldest day first.
    confidence_by_day: list[tuple[date, float]]


def drift(db: Session) -> Drift | None:
    """As the last run counted; None until each period has a hundred questions."""
    taxonomy, days = current_taxonomy(db), _traffic(db, _BEFORE)
    turn = _today(db) - _LATELY
    periods = [d for d in days if d.day <= turn], [d for d in days if d.day > turn]
    sizes = [sum(day.questions for day in period) for period in periods]
    if min(sizes) < _FEWEST_FOR_DRIFT:
        return None
    before, lately = (_mix(period, taxonomy) for period in periods)
    shifts = [TopicShift(t, before.get(t, 0), lately.get(t, 0)) for t in before | lately]
    shifts.sort(key=lambda shift: -abs(shift.share_lately - shift.share_before))
    sure = [sum(day.confidence * day.questions for day in period) for period in periods]
    return Drift(
        sum(abs(shift.share_lately - shift.share_before) for shift in shifts) / 2,
        sizes[0],
        sizes[1],
        sure[0] / sizes[0],
        sure[1] / sizes[1],
        shifts[:10],
        [(day.day, day.confidence) for day in days],
    )


def _mix(days: Sequence[TrafficDay], taxonomy: Taxonomy) -> dict[str, float]:
    counts: Counter[str] = Counter()
    for day in days:
        counts.update(resolved_probabilities(taxonomy, day.guesses))
    return {topic: count / counts.total() for topic, count in counts.items()}


def _traffic(db: Session, span: timedelta) -> Sequence[TrafficDay]:
    recent = sa.select(TrafficDay).where(TrafficDay.day > _today(db) - span)
    return db.scalars(recent.order_by(TrafficDay.day)).all()


def _today(db: Session) -> date:
    return clock.now().astimezone(WorkingHours.load(db).time_zone).date()


@dataclass(frozen=True)
class WorthLabelling:
    """Label it with `router.assignment.steering.set_topic`."""

    question: Question
    # The model's likeliest topics, up to three, best first.
    guesses: list[tuple[str, float]]


def worth_labelling(db: Session, limit: int = 20) -> list[WorthLabelling]:
    """The recent questions whose two best guesses are closest, at most two for any such pair."""
    taxonomy = current_taxonomy(db)
    newest = db.scalar(sa.select(sa.func.max(Question.id))) or 0
    unlabelled = sa.select(Question.id, Question.probabilities, Question.status).where(
        Question.id > newest - _QUESTIONS_SEARCHED,
        Question.topic_source == TopicSource.MODEL,
        Question.is_question,
    )
    unfit = {Status.RECEIVED, Status.LINKED, Status.SPLIT, Status.WITHDRAWN, Status.ERASED}
    guesses = {
        question_id: best
        for question_id, probabilities, status in db.execute(unlabelled)
        if status not in unfit
        and len(best := Counter(resolved_probabilities(taxonomy, probabilities)).most_common(3)) > 1
    }
    pairs: Counter[frozenset[str]] = Counter()
    chosen = []
    for question_id in sorted(guesses, key=lambda each: guesses[each][0][1] - guesses[each][1][1]):
        pair = frozenset(topic for topic, _ in guesses[question_id][:2])
        pairs[pair] += 1
        if pairs[pair] <= _PER_CONFUSION:
            chosen.append(question_id)
    del chosen[limit:]
    found = {
        each.id: each for each in db.scalars(sa.select(Question).where(Question.id.in_(chosen)))
    }
    return [WorthLabelling(found[each], list(guesses[each])) for each in chosen]


@dataclass(frozen=True)
class LabelDoubt:
    """Mend it with `relabel_fatwa`."""

    fatwa: Fatwa
    topics: tuple[str, ...]
    suggested: str
    # How much more probability `suggested` gets than the label.
    doubt: float


def doubtful_labels(db: Session, limit: int = 20) -> list[LabelDoubt]:
    """The most doubtful first, as the last run found them, less those relabelled since."""
    taxonomy = current_taxonomy(db)
    found = sa.select(DoubtfulLabel).order_by(DoubtfulLabel.doubt.desc())
    doubts = []
    for each in db.scalars(found.options(joinedload(DoubtfulLabel.fatwa))):
        topics = taxonomy.resolve_all(each.fatwa.topics)
        suggested = taxonomy.resolve(each.suggested)
        if topics == taxonomy.resolve_all(each.topics) and suggested and suggested not in topics:
            doubts.append(LabelDoubt(each.fatwa, topics, suggested, each.doubt))
    return doubts[:limit]


def relabel_fatwa(db: Session, fatwa_id: str, slug: str, actor: User) -> None:
    """Give one corpus fatwa this topic, which the next run learns."""
    require(actor.holds(Role.ADMIN))
    fatwa, topic = find_fatwa(db, fatwa_id), topic_in_use(db, slug).slug
    audit(db, actor, "fatwa.relabelled", fatwa=fatwa.id, topic=topic, was=fatwa.topics)
    record = FatwaRecord(id=fatwa.id, source=fatwa.source, question=fatwa.question, topics=[topic])
    store_fatwas(db, [record])
    db.execute(sa.delete(DoubtfulLabel).where(DoubtfulLabel.number == fatwa.number))
    db.expire(fatwa)
