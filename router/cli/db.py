"""`db`: commands on the database as a whole."""

from contextlib import closing

import click

from router import schema
from router.cli.context import plain_errors, read_settings
from router.desk import Desk


@click.group()
def db() -> None:
    """Look after the database."""


@db.command()
def upgrade() -> None:
    """Create the tables, or bring them to this release."""
    with plain_errors(), closing(Desk(read_settings())) as desk:
        schema.upgrade(desk.engine)
    click.echo("The database is up to date.")
