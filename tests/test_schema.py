"""Migrations build exactly the tables that the models describe."""

import subprocess

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from router.database import Base
from router.desk import Desk
from router.errors import Conflict
from router.oversight.audit import audit
from router.settings import Settings


def is_modelled(name, kind, _parents):
    return not (kind == "table" and "_words" in name)


def test_migrations_match_the_models(db):
    context = MigrationContext.configure(db.connection(), opts={"include_name": is_modelled})
    assert compare_metadata(context, Base.metadata) == []


def test_postgres_is_upgraded_only_when_asked(postgres, tmp_path):
    with pytest.raises(Conflict, match="db upgrade"):
        Desk.open(Settings(home=tmp_path, database_url=postgres.create_database()))


def test_a_newer_release_s_database_is_left_alone(desk):
    with desk.transaction() as db:
        db.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Conflict, match="newer release"):
        Desk.open(desk.settings)


def test_commands_racing_to_create_a_database_all_succeed(tmp_path):
    desk = Desk(Settings(home=tmp_path))
    racers = [
        subprocess.Popen(desk.child_command("site", "add", name), env=desk.child_environment())
        for name in "abc"
    ]
    assert [racer.wait() for racer in racers] == [0, 0, 0]


@pytest.mark.parametrize("change", ["UPDATE audit_log SET action = 'x'", "DELETE FROM audit_log"])
def test_history_cannot_be_rewritten(db, change):
    audit(db, None, "site.added")
    db.commit()
    with pytest.raises(sa.exc.DBAPIError, match="append-only"):
        db.execute(sa.text(change))
