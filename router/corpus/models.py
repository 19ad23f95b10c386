"""The corpus's tables."""

from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from router.database import Base, partial_index
from router.search import SearchIndex

# Titles, questions and a tag for the source, by `Fatwa.number`.
FATWA_WORDS = SearchIndex("fatwa_words")


class Filing(Base):
    """A source, category paths and topics, shared by every fatwa that is filed alike.

    A million fatwas have a few thousand filings, so counting by topic is quick and mapping a
    path relabels all its fatwas in one short transaction.
    """

    __tablename__ = "filings"

    # A hash of what the source said, so that a batch needs no look-ups.
    key: Mapped[int] = mapped_column(sa.BigInteger, primary_key=True, autoincrement=False)
    source: Mapped[str]
    categories: Mapped[list[list[str]]] = mapped_column(sa.JSON)
    topics: Mapped[list[str]]
    # False when the topics were mapped from the categories.
    topics_given: Mapped[bool]


class Fatwa(Base):
    __tablename__ = "fatwas"
    __table_args__ = (partial_index("ix_fatwas_site_id", "site_id", where="site_id IS NOT NULL"),)

    number: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    filing_key: Mapped[int] = mapped_column(sa.BigInteger, sa.ForeignKey(Filing.key), index=True)
    source: Mapped[str]
    site_id: Mapped[str | None]
    language: Mapped[str]
    mufti: Mapped[str | None]
    madhhab: Mapped[str | None]
    # As the source wrote it, Hijri or Gregorian.
    date: Mapped[str | None]
    stored_at: Mapped[datetime]
    # Long text comes last, so that SQLite reaches the other columns without reading it.
    url: Mapped[str | None]
    title: Mapped[str | None]
    question: Mapped[str]
    answer: Mapped[str | None]

    filing: Mapped[Filing] = relationship(lazy="joined", innerjoin=True)

    @property
    def categories(self) -> list[list[str]]:
        return self.filing.categories

    @property
    def topics(self) -> list[str]:
        """As stored: pass them through the taxonomy's `resolve_all` to follow merges."""
        return self.filing.topics


class Sketch(Base):
    """What finds a fatwa's near-duplicates, kept apart so that grouping reads no text."""

    __tablename__ = "fatwa_sketches"
    __table_args__ = (partial_index("ix_fatwa_sketches_new", "number", where="NOT compared"),)

    number: Mapped[int] = mapped_column(
        sa.ForeignKey(Fatwa.number, ondelete="CASCADE"), primary_key=True, autoincrement=False
    )
    group_key: Mapped[int] = mapped_column(sa.BigInteger)
    compared: Mapped[bool]
    minhash: Mapped[bytes]


class Change(Base):
    """Some fatwas were added, reworded or removed."""

    __tablename__ = "corpus_changes"

    place: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    # Random, so that a restored database cannot be taken for the one that an index followed.
    token: Mapped[str] = mapped_column(unique=True)
    size: Mapped[int]
    numbers: Mapped[list[int]]


class PathMapping(Base):
    """An admin's topics for a category path and the paths below it. No topics: off topic."""

    __tablename__ = "path_mappings"

    key: Mapped[int] = mapped_column(sa.BigInteger, primary_key=True, autoincrement=False)
    source: Mapped[str]
    path: Mapped[list[str]]
    topics: Mapped[list[str]]


class RemovedFatwa(Base):
    """The id of a retracted or erased fatwa, so that an old export cannot bring it back."""

    __tablename__ = "removed_fatwas"

    id: Mapped[str] = mapped_column(primary_key=True)
