"""`demo`: a desk that is deleted when it stops."""

import socket
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from router.cli.context import open_desk
from router.demo.sample import Sample, fill
from router.errors import InvalidInput
from router.logs import configure_logging
from router.settings import Settings
from router.web.serving import address_of, listen, serve_desk


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 8000, or else a free one]")
def demo(port: int | None) -> None:
    """Run a throwaway desk with sample people and questions. It never touches your own."""
    configure_logging()
    with TemporaryDirectory(prefix="fatwa-demo-") as home, _listen(port) as listener:
        address = address_of(listener)
        # Built without the environment, which may name a real database, broker or mail server.
        settings = Settings.model_construct(home=Path(home), base_url=address)
        with open_desk(settings) as desk:
            with desk.transaction() as db:
                sample = fill(db)
            serve_desk(desk, listener, lambda: _welcome(address, sample))


def _listen(port: int | None) -> socket.socket:
    if port is not None:
        return listen("127.0.0.1", port)
    try:
        return listen("127.0.0.1", 8000)
    except InvalidInput:
        return listen("127.0.0.1", 0)


def _welcome(address: str, sample: Sample) -> None:
    click.echo(f"The demo desk is at {address}\n\nSign in as:")
    for person in sample.people:
        click.echo(f"  {person.role_names[0]:9} {person.email:22} password: {sample.password}")
    click.echo(f"\nAPI key: {sample.api_key}\nCtrl-C stops the desk and deletes it.")
