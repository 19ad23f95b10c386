"""A desk comes back whole from a backup, and moves whole to Postgres."""

from contextlib import closing

import pytest
import sqlalchemy as sa

from router.answers.answering import answer
from router.corpus.search import search_fatwas
from router.corpus.store import FatwaRecord, store_fatwas
from router.database import Base
from router.desk import Desk
from router.errors import Conflict, InvalidInput
from router.operations import copying
from router.operations.backup import move_to_postgres, restore_backup, write_backup
from router.questions import listing
from router.secret_key import secret_key
from router.settings import Settings
from router.webhooks.webhooks import add_webhook
from router.working_hours import WorkingHours
from tests.support.factories import ask, make_mufti, make_site


def fill(desk):
    with desk.sessions() as db:
        site, mufti = make_site(db), make_mufti(db, "fasting", capacity=2)
        add_webhook(db, site, "https://site.example.org/hook")
        WorkingHours(time_zone="Africa/Cairo").save(db)
        first = ask(
            db, site, text=" مَا حُكْمُ السِّواك؟\r\n😀", needed_by="2030-01-01T10:00:00.123456+03:00"
        )
        answer(db, first, mufti, "جواب")
        later = [ask(db, site, follow_up_to=first.public_id) for _ in range(4)]
        first.repeat_of_id = later[-1].id
        store_fatwas(db, [FatwaRecord(source="archive", question="زكاة الحلي", topics=["zakat"])])
        db.commit()


def contents(desk):
    with desk.sessions() as db:
        rows = {
            table.name: db.execute(table.select().order_by(*table.primary_key)).all()
            for table in Base.metadata.sorted_tables
        }
        questions = db.scalars(listing.search(db, sa.true(), listing.Filters(words="سواك"))).all()
        assert (len(questions), len(search_fatwas(db, "الزكاه"))) == (1, 1)
        return rows


def assert_it_goes_on_working(desk):
    with desk.sessions() as db:
        mufti = make_mufti(db, "sales")
        assert ask(db, make_site(db), "sales").assignee == mufti


@pytest.fixture(params=["sqlite", "postgres"])
def empty(request, tmp_path):
    url = (
        request.getfixturevalue("postgres").create_database()
        if request.param == "postgres"
        else None
    )
    with closing(Desk(Settings(home=tmp_path / "new", database_url=url))) as desk:
        yield desk


def test_a_backup_restores_whole_to_either_database(desk, empty, tmp_path, monkeypatch):
    monkeypatch.setattr(copying, "BATCH", 2)
    fill(desk)
    key, model = secret_key(desk.settings), "models/v1/weights"
    (desk.settings.home / model).parent.mkdir(parents=True)
    (desk.settings.home / model).write_bytes(b"\0\1")
    write_backup(desk, backup := tmp_path / "desk.zip")
    assert backup.stat().st_mode & 0o077 == 0

    restore_backup(empty, backup)
    assert contents(empty) == contents(desk)
    assert (secret_key(empty.settings), (empty.settings.home / model).read_bytes()) == (
        key,
        b"\0\1",
    )
    assert_it_goes_on_working(empty)


def test_nothing_is_overwritten_by_a_backup_or_a_restore(sqlite_desk, tmp_path):
    fill(sqlite_desk)
    before = contents(sqlite_desk)
    write_backup(sqlite_desk, backup := tmp_path / "desk.zip")
    with pytest.raises(Conflict, match="already exists"):
        write_backup(sqlite_desk, backup)
    with pytest.raises(Conflict, match="not empty"):
        restore_backup(sqlite_desk, backup)
    assert contents(sqlite_desk) == before


def test_a_damaged_backup_is_refused(sqlite_desk, tmp_path):
    write_backup(sqlite_desk, backup := tmp_path / "desk.zip")
    whole = backup.read_bytes()
    for damaged in (whole[:-100], whole[:2000] + b"\xff" * 8 + whole[2008:]):
        backup.write_bytes(damaged)
        with pytest.raises(InvalidInput, match="damaged"):
            restore_backup(sqlite_desk, backup)


def test_a_desk_moves_to_postgres_whole_but_only_once_stopped(sqlite_desk, postgres):
    fill(sqlite_desk)
    before = contents(sqlite_desk)
    settings = Settings(home=sqlite_desk.settings.home, database_url=postgres.create_database())
    with closing(Desk(settings)) as moved:
        with pytest.raises(Conflict, match="Stop the desk"):
            move_to_postgres(moved)
        sqlite_desk.close()
        assert move_to_postgres(moved).exists()
        assert contents(moved) == before
        assert_it_goes_on_working(moved)
