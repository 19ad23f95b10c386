"""`mufti`: imports and lists the roster."""

import json
from pathlib import Path

import click

from router.accounts.models import Role
from router.assignment.roster import Profile, all_muftis
from router.assignment.roster_file import import_roster, read_roster
from router.cli.context import open_desk


@click.group()
def mufti() -> None:
    """Import and list the roster."""


@mufti.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--encoding", default="utf-8", show_default=True)
def import_(file: Path, encoding: str) -> None:
    """Add or update the muftis of a CSV, TSV, xlsx or JSON file.

    Columns: email, name, specialities (branches or topics), languages and capacity, and
    optionally secondary, madhhab, sex, sites and review.
    """
    with open_desk() as desk, desk.transaction() as db:
        entries = read_roster(db, file, encoding=encoding)
        added = import_roster(db, entries)
    click.echo(f"Imported {len(entries)} muftis, {added} of them new.")
    if added:
        click.echo(
            "To let them sign in, invite them from the dashboard or run `user password EMAIL`.",
            err=True,
        )


@mufti.command("list")
def list_() -> None:
    """Print the active muftis, one JSON line each."""
    with open_desk() as desk, desk.transaction() as db:
        for each in all_muftis(db):
            if each.user.holds(Role.MUFTI):
                person = {"email": each.user.email, "name": each.user.name}
                profile = Profile.model_validate(each).model_dump()
                click.echo(json.dumps(person | profile, ensure_ascii=False))
