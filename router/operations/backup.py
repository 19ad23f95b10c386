"""Backs a running desk up to one zip file, restores it, and moves a desk to Postgres.

Whatever the desk runs on, the backup holds its database as SQLite. So an old backup is brought
up to date by the ordinary migrations, and any backup restores to either kind of database.
"""

import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from router import schema
from router.database import SQLITE_FILE, is_postgres
from router.desk import Desk
from router.errors import Conflict, InvalidInput
from router.operations.copying import copy_database
from router.settings import Settings

# What the data folder holds that cannot be made again from the database.
KEPT = ("secret_key", "models", "evidence")


def write_backup(desk: Desk, path: Path) -> None:
    if path.exists():
        raise Conflict("{path} already exists.", path=path)
    if not path.parent.is_dir():
        raise InvalidInput("There is no folder {path}.", path=path.parent)
    home = desk.settings.home
    with TemporaryDirectory(dir=path.parent, prefix=".backup-") as scratch:
        _snapshot(desk, Path(scratch))
        draft = Path(scratch) / "backup.zip"
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.write(Path(scratch) / SQLITE_FILE, SQLITE_FILE)
                for kept in (home / name for name in KEPT):
                    for each in filter(Path.is_file, (kept, *kept.rglob("*"))):
                        archive.write(each, each.relative_to(home), zipfile.ZIP_STORED)
            file.flush()
            os.fsync(file.fileno())
        draft.rename(path)


def restore_backup(desk: Desk, path: Path) -> None:
    home = desk.settings.home
    with TemporaryDirectory(dir=home, prefix=".restore-") as scratch:
        folder = Path(scratch)
        try:
            with zipfile.ZipFile(path) as archive:
                archive.getinfo(SQLITE_FILE)
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError):
            raise InvalidInput("{path} is not a backup, or is damaged.", path=path) from None
        schema.upgrade(desk.engine)
        with (
            _sqlite_desk(folder) as saved,
            saved.sessions() as source,
            desk.transaction() as target,
        ):
            copy_database(source, target)
            for kept in (folder / name for name in KEPT):
                if kept.is_dir():
                    shutil.copytree(kept, home / kept.name, dirs_exist_ok=True)
                elif kept.exists():
                    kept.chmod(0o600)
                    kept.replace(home / kept.name)


def move_to_postgres(desk: Desk) -> Path:
    """Copy the data folder's SQLite database into the desk's, and return where it is set aside."""
    old = desk.settings.home / SQLITE_FILE
    if desk.engine.dialect.name != "postgresql":
        raise InvalidInput("Set FATWA_DATABASE_URL to the Postgres database to move to.")
    if not old.exists():
        raise InvalidInput("There is no {path} to move.", path=old)
    schema.upgrade(desk.engine)
    with _sqlite_desk(old.parent) as embedded:
        # Closing every other connection is what lets this one have the file to itself.
        embedded.engine.dispose()
        with embedded.sessions() as source, desk.transaction() as target:
            source.execute(sa.text("PRAGMA busy_timeout = 1000"))
            source.execute(sa.text("PRAGMA locking_mode = EXCLUSIVE"))
            try:
                source.execute(sa.text("BEGIN EXCLUSIVE"))
            except sa.exc.OperationalError:
                raise Conflict(
                    "Stop the desk first, or it would take questions during the move."
                ) from None
            copy_database(source, target)
    return old.rename(old.with_suffix(".moved"))


def _snapshot(desk: Desk, folder: Path) -> None:
    with desk.sessions() as source:
        if not is_postgres(source):
            source.execute(sa.text("VACUUM INTO :path"), {"path": str(folder / SQLITE_FILE)})
            return
        source.connection(execution_options={"isolation_level": "REPEATABLE READ"})
        with _sqlite_desk(folder) as copy, copy.transaction() as target:
            copy_database(source, target)


@contextmanager
def _sqlite_desk(folder: Path) -> Iterator[Desk]:
    with closing(Desk.open(Settings.model_construct(home=folder.absolute()))) as desk:
        yield desk
