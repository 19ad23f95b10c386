"""`serve`: the API and the dashboard."""

import click

from router.cli.context import open_desk, read_settings
from router.web.first_run import setup_link
from router.web.serving import address_of, listen, serve_desk


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
def serve(host: str, port: int) -> None:
    """Serve the API and the dashboard; with no broker set, run the jobs too."""
    settings = read_settings()
    with listen(host, port) as listener:
        address = address_of(listener)
        if "base_url" not in settings.model_fields_set:
            settings = settings.model_copy(update={"base_url": address})
        with open_desk(settings) as desk:
            with desk.transaction() as db:
                link = setup_link(db, settings)
            ready = f"Serving on {address}"
            if link:
                ready += f"\nThe desk has no admin yet. Add one at this one-time link:\n{link}"
            serve_desk(desk, listener, lambda: click.echo(ready, err=True))
