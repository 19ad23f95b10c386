"""Takes an archive in, and tells how each one fared."""

from collections.abc import Mapping
from functools import partial
from typing import IO, Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import wording
from router.accounts.models import User
from router.errors import DeskError, InvalidInput
from router.jobs.waking import wake
from router.oversight.audit import audit
from router.uploads.models import Upload, UploadPiece, UploadState

PIECE_BYTES = 2 << 20


def queue_archive(
    db: Session,
    file: IO[bytes],
    *,
    name: str,
    source: str = "",
    id_prefix: str = "",
    encoding: str = "utf-8",
    actor: User | None = None,
) -> Upload:
    """Store the file for a worker, committing piece by piece so that intake is never held up."""
    upload = Upload(
        name=wording.name(name),
        source=wording.name(source) if source.strip() else None,
        id_prefix=wording.storable(id_prefix.strip(), wording.MAX_NAME_LENGTH),
        encoding=wording.name(encoding),
    )
    db.add(upload)
    db.flush()
    for number, content in enumerate(iter(partial(file.read, PIECE_BYTES), b"")):
        db.add(UploadPiece(upload_id=upload.id, number=number, content=content))
        db.commit()
    upload.state = UploadState.QUEUED
    audit(db, actor, "corpus.uploaded", name=upload.name)
    wake(db, "uploads")
    return upload


def recent_uploads(db: Session, limit: int = 5) -> list[Upload]:
    return list(db.scalars(sa.select(Upload).order_by(Upload.id.desc()).limit(limit)))


def as_stored(error: DeskError) -> dict[str, Any]:
    """An error as JSON, still fit to translate. A row's error holds its cause as a value."""

    def plain(value: object) -> object:
        if isinstance(value, DeskError):
            return as_stored(value)
        return value if isinstance(value, int | float) else str(value)

    values = {name: plain(value) for name, value in error.values.items()}
    return {"template": error.template, "values": values}


def from_stored(stored: Mapping[str, Any]) -> DeskError:
    values = {
        name: from_stored(value) if isinstance(value, dict) else value
        for name, value in stored["values"].items()
    }
    return InvalidInput(stored["template"], **values)
