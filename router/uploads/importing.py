"""The job that has uploaded archives imported, in a process of their own."""

import subprocess
import tempfile
import threading
from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router import clock
from router.corpus.importing import import_fatwas
from router.desk import Desk
from router.errors import Conflict, DeskError
from router.locks import try_lock
from router.oversight.alerts import raise_alert
from router.uploads.models import Upload, UploadPiece, UploadState
from router.uploads.queue import as_stored

MOST_ATTEMPTS = 3
# An upload still arriving after this long lost its request.
LONGEST_ARRIVAL = timedelta(hours=1)

_LOCK = "uploads"


def _next_due(db: Session) -> Upload | None:
    abandoned = (Upload.state == UploadState.ARRIVING) & (
        Upload.uploaded_at < clock.now() - LONGEST_ARRIVAL
    )
    due = Upload.state.in_([UploadState.QUEUED, UploadState.IMPORTING]) | abandoned
    return db.scalar(sa.select(Upload).where(due).order_by(Upload.id).limit(1))


def start_importer(desk: Desk) -> bool:
    """The job. An import fills a core for minutes, so it must not share routing's process."""
    with desk.transaction() as db:
        if _next_due(db) is None:
            return False
    with try_lock(desk, _LOCK) as is_idle:
        pass
    if is_idle:
        importer = subprocess.Popen(
            desk.child_command("uploads"), env=desk.child_environment(), stdin=subprocess.DEVNULL
        )
        threading.Thread(target=importer.wait, daemon=True).start()
    return False


def import_uploads(desk: Desk) -> None:
    """Import whatever waits. One that was cut short starts again, which duplicates nothing."""
    with try_lock(desk, _LOCK) as held, desk.sessions() as db:
        while held and (upload := _next_due(db)):
            if upload.state is UploadState.ARRIVING or upload.attempts >= MOST_ATTEMPTS:
                _end(db, upload, Conflict("The import was cut short. Upload the file again."))
            else:
                upload.state, upload.attempts = UploadState.IMPORTING, upload.attempts + 1
                db.commit()
                _import(db, upload, desk)
            db.commit()


def _import(db: Session, upload: Upload, desk: Desk) -> None:
    pieces = sa.select(UploadPiece.content).where(UploadPiece.upload_id == upload.id)
    with tempfile.TemporaryFile(dir=desk.settings.home) as file:
        file.writelines(
            db.scalars(pieces.order_by(UploadPiece.number).execution_options(yield_per=4))
        )
        file.seek(0)
        report = import_fatwas(
            db,
            file,
            name=upload.name,
            source=upload.source,
            id_prefix=upload.id_prefix,
            encoding=upload.encoding,
        )
    stored = report.stored
    upload.added, upload.updated, upload.unchanged = stored.added, stored.updated, stored.unchanged
    upload.removed, upload.rejected = report.removed, report.rejected
    upload.problems = list(map(as_stored, report.problems))
    _end(db, upload, report.failure)


def _end(db: Session, upload: Upload, failure: DeskError | None) -> None:
    upload.state = UploadState.FAILED if failure else UploadState.FINISHED
    db.execute(sa.delete(UploadPiece).where(UploadPiece.upload_id == upload.id))
    if failure:
        upload.problems = [as_stored(failure), *upload.problems]
        raise_alert(
            db,
            f"upload:{upload.id}",
            "The archive {name} was not read to its end.",
            name=upload.name,
        )
