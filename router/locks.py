"""Locks for work that outlasts a transaction. They are released when their process dies."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa
from filelock import FileLock, Timeout

from router.database import lock_key
from router.desk import Desk


@contextmanager
def try_lock(desk: Desk, name: str) -> Iterator[bool]:
    """Hold the named lock for the block if it is free; gives False, without waiting, if not."""
    if desk.engine.dialect.name == "postgresql":
        with desk.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            # Out of the pool, so that no later user inherits the lock.
            connection.detach()
            held = connection.scalar(sa.select(sa.func.pg_try_advisory_lock(lock_key(name))))
            try:
                yield bool(held)
            finally:
                # Closing releases it too, but only some time after `close` returns.
                with suppress(sa.exc.DBAPIError):
                    connection.execute(sa.select(sa.func.pg_advisory_unlock_all()))
        return
    file_lock = FileLock(desk.settings.home / f"{name}.lock", thread_local=False)
    try:
        file_lock.acquire(blocking=False)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        file_lock.release()
