"""`db`, `backup` and `restore`: commands on the desk as a whole."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from router import schema
from router.cli.context import open_desk, plain_errors, read_settings
from router.desk import Desk
from router.operations.backup import move_to_postgres, restore_backup, write_backup


@contextmanager
def _desk_of_any_schema() -> Iterator[Desk]:
    with plain_errors(), closing(Desk(read_settings())) as desk:
        yield desk


@click.group()
def db() -> None:
    """Look after the database."""


@db.command()
def upgrade() -> None:
    """Create the tables, or bring them to this release."""
    with _desk_of_any_schema() as desk:
        schema.upgrade(desk.engine)
    click.echo("The database is up to date.")


@db.command()
def move() -> None:
    """Move a stopped SQLite desk into the empty Postgres database of FATWA_DATABASE_URL."""
    with _desk_of_any_schema() as desk:
        old = move_to_postgres(desk)
    click.echo(
        f"The desk is on Postgres. Delete {old} once you are satisfied: erasure cannot reach it."
    )


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Write the database, models and secret key to a new zip file, while the desk runs.

    The file holds every private question and is not encrypted.
    """
    with open_desk() as desk:
        write_backup(desk, file)
    click.echo(f"Wrote {file}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Fill an empty desk, on SQLite or Postgres, from a backup."""
    with _desk_of_any_schema() as desk:
        restore_backup(desk, file)
    click.echo(f"Restored {file}.")
