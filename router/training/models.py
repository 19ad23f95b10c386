"""The tables of training runs, model versions, and what each run works out for the admins."""

from datetime import date, datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from router import clock
from router.accounts.models import User
from router.corpus.models import Fatwa
from router.database import Base, partial_index
from router.training.sentences import Sentence

STARTER = "starter"


class Trigger(StrEnum):
    SCHEDULE = "schedule"
    DASHBOARD = "dashboard"
    COMMAND = "command"


class RunStatus(StrEnum):
    REQUESTED = "requested"
    RUNNING = "running"
    PROMOTED = "promoted"
    # Trained, but the live model stays.
    KEPT = "kept"
    SKIPPED = "skipped"
    FAILED = "failed"


UNFINISHED = (RunStatus.REQUESTED, RunStatus.RUNNING)


class Run(Base):
    __tablename__ = "training_runs"

    id: Mapped[int] = mapped_column(primary_key=True)
    trigger: Mapped[Trigger]
    requested_by_id: Mapped[int | None] = mapped_column(sa.ForeignKey("users.id"))
    # The local date of a scheduled run, so that no night gets two.
    night: Mapped[date | None] = mapped_column(unique=True)
    status: Mapped[RunStatus] = mapped_column(index=True)
    requested_at: Mapped[datetime] = mapped_column(default=clock.now)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    # While it runs: what it is doing, and the share of that which is done, if known.
    step: Mapped[str | None]
    progress: Mapped[float | None]
    said: Mapped[list[Any]] = mapped_column(sa.JSON, default=list)

    requested_by: Mapped[User | None] = relationship()

    @property
    def sentences(self) -> list[Sentence]:
        return [Sentence(*each) for each in self.said]


class Version(Base):
    """A model that a run trained. Only those that passed the gate have files."""

    __tablename__ = "model_versions"

    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[int] = mapped_column(sa.ForeignKey(Run.id), index=True)
    # The version that it was judged against; None for the starter.
    parent_id: Mapped[int | None] = mapped_column(sa.ForeignKey("model_versions.id"))
    is_live: Mapped[bool] = mapped_column(default=False)
    trained_at: Mapped[datetime] = mapped_column(default=clock.now)
    # When it last went live, and who did that; None for the gate in a run that nobody asked for.
    promoted_at: Mapped[datetime | None]
    promoted_by_id: Mapped[int | None] = mapped_column(sa.ForeignKey("users.id"))

    fingerprint: Mapped[str]
    encoder: Mapped[str | None]
    labelled_rows: Mapped[int]
    held_out_rows: Mapped[int]
    # Its own and its parent's, on the same held-out rows.
    accuracy: Mapped[float | None]
    parent_accuracy: Mapped[float | None]

    # In the model store; None once pruned, or if it never passed.
    folder: Mapped[str | None]
    checksums: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # Set while some process cannot load it.
    damaged_at: Mapped[datetime | None]

    settings: Mapped[dict[str, Any]]
    taxonomy: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    # A `classifier.evaluation.Report`; empty when no row was held out.
    figures: Mapped[dict[str, Any]] = mapped_column(deferred=True)

    promoted_by: Mapped[User | None] = relationship()

    __table_args__ = (
        partial_index("uq_model_versions_live", "is_live", where="is_live", unique=True),
    )

    @property
    def name(self) -> str:
        return version_name(self.id)


def version_name(version_id: int | None) -> str:
    return STARTER if version_id is None else f"v{version_id}"


class TrafficDay(Base):
    """What became of the questions received on one local day."""

    __tablename__ = "traffic_days"

    day: Mapped[date] = mapped_column(primary_key=True)
    questions: Mapped[int]
    # Those that a person answered or gave a topic.
    reviewed: Mapped[int]
    corrected: Mapped[int]
    # The model's mean confidence, and how often it guessed each topic.
    confidence: Mapped[float]
    guesses: Mapped[dict[str, float]]


class DoubtfulLabel(Base):
    """A corpus label that the models speak against."""

    __tablename__ = "doubtful_labels"

    number: Mapped[int] = mapped_column(
        sa.ForeignKey(Fatwa.number, ondelete="CASCADE"), primary_key=True, autoincrement=False
    )
    # The label that was doubted, so that a mended one is no longer shown.
    topics: Mapped[list[str]]
    suggested: Mapped[str]
    doubt: Mapped[float]

    fatwa: Mapped[Fatwa] = relationship()
