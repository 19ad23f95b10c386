"""Brings the database to this release's schema, or says that it is not there."""

from importlib.resources import files
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from router.database import is_postgres, lock
from router.errors import Conflict

MIGRATIONS = Path(str(files("migrations")))


def is_current(connection: sa.Connection) -> bool:
    return _stored_revision(connection) == _revisions()[-1]


def ensure_current(engine: sa.Engine) -> None:
    """Upgrade SQLite unasked. Postgres is shared by many processes, so its admin decides when."""
    with engine.connect() as connection:
        if is_current(connection):
            return
        if is_postgres(connection):
            raise Conflict("The database is not of this release: run `fatwa-router db upgrade`.")
    upgrade(engine)


def upgrade(engine: sa.Engine) -> None:
    """Run the missing migrations in one transaction, one process at a time."""
    from alembic import command
    from alembic.config import Config

    with engine.connect() as connection:
        _stored_revision(connection)
        if not is_postgres(connection):
            _prepare_sqlite(connection)
        lock(connection, "schema")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
        connection.commit()


def _prepare_sqlite(connection: sa.Connection) -> None:
    path = Path(str(connection.engine.url.database))
    # Changing the journal mode does not wait its turn as other statements do.
    with FileLock(path.with_suffix(".lock")):
        path.chmod(0o600)
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def _revisions() -> list[str]:
    # Files are named after their revisions, which spares every command the import of Alembic.
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def _stored_revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    stored: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if stored and stored not in _revisions():
        raise Conflict("A newer release wrote this database: upgrade fatwa-router.")
    return stored
