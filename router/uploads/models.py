"""The tables of uploaded archives. The bytes wait in the database, which every worker can reach."""

from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from router import clock
from router.database import Base


class UploadState(StrEnum):
    ARRIVING = "arriving"
    QUEUED = "queued"
    IMPORTING = "importing"
    FINISHED = "finished"
    FAILED = "failed"


class Upload(Base):
    __tablename__ = "uploads"

    id: Mapped[int] = mapped_column(primary_key=True)
    state: Mapped[UploadState] = mapped_column(default=UploadState.ARRIVING)
    name: Mapped[str]
    source: Mapped[str | None]
    id_prefix: Mapped[str]
    encoding: Mapped[str]
    uploaded_at: Mapped[datetime] = mapped_column(default=clock.now)
    attempts: Mapped[int] = mapped_column(default=0)

    added: Mapped[int] = mapped_column(default=0)
    updated: Mapped[int] = mapped_column(default=0)
    unchanged: Mapped[int] = mapped_column(default=0)
    removed: Mapped[int] = mapped_column(default=0)
    rejected: Mapped[int] = mapped_column(default=0)
    # Each is an error's template and values. What stopped the import, if anything, comes first.
    problems: Mapped[list[dict[str, Any]]] = mapped_column(sa.JSON, default=list)


class UploadPiece(Base):
    __tablename__ = "upload_pieces"

    upload_id: Mapped[int] = mapped_column(sa.ForeignKey("uploads.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]
