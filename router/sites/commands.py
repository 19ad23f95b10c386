"""`site`: adds sites and issues their keys."""

import click

from router.cli.context import open_desk
from router.sites import keys, sites


@click.group()
def site() -> None:
    """Add the sites that send questions."""


@site.command()
@click.argument("name")
def add(name: str) -> None:
    """Add a site and print its API key, once."""
    with open_desk() as desk, desk.transaction() as db:
        key = keys.issue_key(db, sites.add_site(db, name))
    _show(key)


@site.command()
@click.argument("name")
@click.option("--revoke-others", is_flag=True, help="Stop the site's earlier keys from working.")
def key(name: str, revoke_others: bool) -> None:
    """Print a new API key for a site, once."""
    with open_desk() as desk, desk.transaction() as db:
        owner = sites.get_site(db, name)
        for old in keys.keys_of(db, owner) if revoke_others else ():
            keys.revoke_key(db, owner, old.id)
        new = keys.issue_key(db, owner)
    _show(new)


@site.command("list")
def list_() -> None:
    """Print the sites' names."""
    with open_desk() as desk, desk.transaction() as db:
        for each in sites.all_sites(db):
            click.echo(each.name)


def _show(key: str) -> None:
    click.echo("Keep this API key: it is not stored and cannot be shown again.", err=True)
    click.echo(key)
