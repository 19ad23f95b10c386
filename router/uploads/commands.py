"""The hidden `uploads`, which the job of that name starts."""

import gc
import os

import click

from router.cli.context import open_desk
from router.uploads.importing import import_uploads


@click.command()
def uploads() -> None:
    """Import the archives that were uploaded in the dashboard."""
    # Routing comes first.
    os.nice(10)
    gc.set_threshold(200_000)
    with open_desk() as desk:
        import_uploads(desk)
