"""The tables of evidence. What was found points at public sources and holds no private word."""

from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from router.database import Base, partial_index


class SourceChoice(Base):
    """The sources of a site's precedents. A site with no row here has the default."""

    __tablename__ = "source_choices"

    site_id: Mapped[int] = mapped_column(sa.ForeignKey("sites.id"), primary_key=True)
    sources: Mapped[list[str]]


class Pass(StrEnum):
    # By words alone, in a moment.
    QUICK = "quick"
    # With the neural models, in seconds.
    CLOSE = "close"


class Preparation(Base):
    """One question's evidence, and the work still to do on it."""

    __tablename__ = "preparations"
    __table_args__ = (partial_index("ix_preparations_due", "due", where="due IS NOT NULL"),)

    question_id: Mapped[int] = mapped_column(sa.ForeignKey("questions.id"), primary_key=True)
    due: Mapped[Pass | None]
    # A person has the question open, so it goes before those that are prepared ahead.
    is_awaited: Mapped[bool]
    wanted_at: Mapped[datetime]
    # The state of the corpus, the site's sources and the conversation that it was wanted for.
    basis: Mapped[int] = mapped_column(sa.BigInteger)
    is_finished: Mapped[bool]
    found: Mapped[dict[str, Any] | None]


class Search(Base):
    """A search on its way to a worker and back. The worker empties `asked` as it takes it."""

    __tablename__ = "searches"

    id: Mapped[str] = mapped_column(primary_key=True)
    asked: Mapped[str | None]
    asked_at: Mapped[datetime]
    found: Mapped[dict[str, Any] | None]
