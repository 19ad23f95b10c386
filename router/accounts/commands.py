"""`user`: adds people and sets their passwords."""

import sys

import click

from router.accounts import people
from router.accounts.directory import remove_second_factor
from router.accounts.models import Role
from router.assignment.roster import enrol
from router.cli.context import open_desk
from router.sites.sites import get_site


def _read_password() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


@click.group()
def user() -> None:
    """Add people and set their passwords."""


@user.command()
@click.argument("email")
@click.option(
    "--role",
    "roles",
    type=click.Choice([role.value for role in Role]),
    multiple=True,
    required=True,
    help="Repeat for several roles.",
)
@click.option("--name", help="The name that colleagues and sites see.")
@click.option("--site", help="The site that an operator works for.")
def add(email: str, roles: tuple[str, ...], name: str | None, site: str | None) -> None:
    """Add a person. The password is asked for, or read from standard input."""
    password = _read_password()
    with open_desk() as desk, desk.transaction() as db:
        site_id = get_site(db, site).id if site else None
        person = people.add_user(db, email, list(map(Role, roles)), name=name, site_id=site_id)
        people.set_password(db, person, password)
        enrol(db, person)
    click.echo(f"Added {person.email}.")


@user.command()
@click.argument("email")
@click.option("--remove-totp", is_flag=True, help="Also turn off their second factor.")
def password(email: str, remove_totp: bool) -> None:
    """Set a person's password, such as an imported mufti's first."""
    new_password = _read_password()
    with open_desk() as desk, desk.transaction() as db:
        person = people.get_user(db, email)
        people.set_password(db, person, new_password)
        if remove_totp:
            remove_second_factor(db, person, None)
    click.echo(f"Set the password of {person.email}.")
