"""Engines, column types and locks that behave alike on SQLite and Postgres."""

import hashlib
import json
import sqlite3
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.orm import DeclarativeBase, Session

from router.errors import InvalidInput
from router.settings import Settings

SQLITE_FILE = "desk.sqlite3"
SQLITE_LOCK_WAIT_SECONDS = 30


class UtcDateTime(sa.TypeDecorator[datetime]):
    """SQLite drops time zones, so moments go in as UTC and come out marked as UTC."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    metadata = sa.MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: sa.Text,
        datetime: UtcDateTime,
        # Stored as plain text, so that a new member needs no migration.
        StrEnum: sa.Enum(
            StrEnum,
            native_enum=False,
            length=32,
            values_callable=lambda members: [member.value for member in members],
        ),
        list[str]: sa.JSON,
        list[int]: sa.JSON,
        dict[str, float]: sa.JSON,
        dict[str, Any]: sa.JSON,
    }


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> sa.Index:
    condition = sa.text(where)
    return sa.Index(
        name, *columns, unique=unique, sqlite_where=condition, postgresql_where=condition
    )


def create_engine(settings: Settings) -> sa.Engine:
    url = _url(settings)
    make = partial(
        sa.create_engine,
        url,
        # Parameters hold questions, and errors end up in logs.
        hide_parameters=True,
        json_serializer=partial(json.dumps, ensure_ascii=False, separators=(",", ":")),
        max_overflow=20,
    )
    if url.get_backend_name() == "postgresql":
        engine = make(
            pool_pre_ping=True,
            executemany_mode="values_plus_batch",
            connect_args={"connect_timeout": 5, "client_encoding": "utf8"},
        )
        sa.event.listen(engine, "connect", _configure_postgres)
        return engine
    # Reads see the latest commit and the first write takes the write lock, as under
    # Postgres's READ COMMITTED, so one body of logic is right on both.
    engine = make(
        connect_args={"isolation_level": "IMMEDIATE", "timeout": SQLITE_LOCK_WAIT_SECONDS}
    )
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        return sa.URL.create("sqlite", database=str(settings.home / SQLITE_FILE))
    try:
        url = sa.make_url(settings.database_url.get_secret_value())
    except (sa.exc.ArgumentError, ValueError):
        raise InvalidInput(
            "FATWA_DATABASE_URL is not a URL such as postgresql://user:password@host/name."
        ) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg2")
    if url.get_backend_name() != "sqlite":
        raise InvalidInput("FATWA_DATABASE_URL must start with postgresql:// or sqlite://.")
    return url


def _configure_postgres(connection: DBAPIConnection, _record: object) -> None:
    # The default is for spinning disks, and has searches read whole tables to avoid an index.
    connection.cursor().execute("SET random_page_cost = 1.1")
    connection.commit()


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    # A 202 promises that the question survives a power cut.
    connection.execute("PRAGMA synchronous = FULL")
    # Erased text must not linger in free pages.
    connection.execute("PRAGMA secure_delete = ON")


def is_postgres(db: Session | sa.Connection) -> bool:
    bind = db.get_bind() if isinstance(db, Session) else db
    return bind.dialect.name == "postgresql"


def is_disk_full(error: Exception) -> bool:
    cause = getattr(error, "orig", None)
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "pgcode", None)
    return code in ("SQLITE_FULL", "53100")


def lock_key(name: str) -> int:
    """The number by which Postgres knows an advisory lock of this name."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)


def lock(db: Session | sa.Connection, name: str) -> None:
    """Wait for the named lock, and hold it until the transaction ends."""
    if is_postgres(db):
        db.execute(sa.select(sa.func.pg_advisory_xact_lock(lock_key(name))))
        return
    connection = db.connection() if isinstance(db, Session) else db
    driver = connection.connection.driver_connection
    assert driver is not None
    if not driver.in_transaction:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
