"""An uploaded archive waits in the database, and a process of its own imports it."""

import io
import subprocess
from datetime import timedelta

import sqlalchemy as sa

from router import clock
from router.corpus.counts import corpus_counts
from router.locks import try_lock
from router.oversight.alerts import open_alerts
from router.uploads import importing, queue
from router.uploads.models import UploadPiece, UploadState

ARCHIVE = "السؤال,topics\nما حكم صوم المسافر؟,fasting\nكيف تقسم التركة؟,nonsense\n".encode()


def queued(db, content=ARCHIVE):
    upload = queue.queue_archive(db, io.BytesIO(content), name="office.csv")
    db.commit()
    return upload


def test_good_rows_are_stored_bad_ones_named_and_the_bytes_dropped(desk, db, monkeypatch):
    monkeypatch.setattr(queue, "PIECE_BYTES", 7)
    upload = queued(db)
    importing.import_uploads(desk)
    db.refresh(upload)
    assert (upload.state, upload.added, upload.rejected) == (UploadState.FINISHED, 1, 1)
    assert "office.csv, line 3, column topics" in str(queue.from_stored(upload.problems[0]))
    assert [each.source for each in corpus_counts(db).sources] == ["office"]
    assert db.scalars(sa.select(UploadPiece)).all() == []


def test_an_unreadable_file_fails_with_its_cause_and_an_alert(desk, db):
    upload = queued(db, ARCHIVE.decode().encode("cp1256"))
    importing.import_uploads(desk)
    db.refresh(upload)
    assert upload.state is UploadState.FAILED
    assert "is not utf-8 text" in str(queue.from_stored(upload.problems[0]))
    assert [alert.values for alert in open_alerts(db)] == [{"name": "office.csv"}]


def test_a_killed_import_starts_again_but_not_for_ever(desk, db):
    once, often = queued(db), queued(db)
    once.state, once.attempts = UploadState.IMPORTING, 1
    often.state, often.attempts = UploadState.IMPORTING, importing.MOST_ATTEMPTS
    db.commit()
    importing.import_uploads(desk)
    db.expire_all()
    assert (once.state, often.state) == (UploadState.FINISHED, UploadState.FAILED)


def test_half_an_upload_is_never_imported(desk, db, time_machine):
    upload = queued(db)
    upload.state = UploadState.ARRIVING
    db.commit()
    importing.import_uploads(desk)
    db.refresh(upload)
    assert upload.state is UploadState.ARRIVING
    time_machine.move_to(clock.now() + timedelta(hours=2))
    importing.import_uploads(desk)
    db.refresh(upload)
    assert (upload.state, corpus_counts(db).fatwas) == (UploadState.FAILED, 0)


def test_the_job_starts_one_importer_and_only_when_there_is_work(sqlite_desk, monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1]
    )
    importing.start_importer(sqlite_desk)
    with sqlite_desk.sessions() as db:
        queued(db)
        with try_lock(sqlite_desk, "uploads"):
            importing.start_importer(sqlite_desk)
        assert started == []
        importing.start_importer(sqlite_desk)
        assert [child.wait() for child in started] == [0]
        assert corpus_counts(db).fatwas == 1
