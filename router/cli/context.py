"""Gives a command its desk, and turns the surroundings' failures into plain messages."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import click
import sqlalchemy as sa
from pydantic import ValidationError

from classifier.errors import ClassifierError
from router.desk import Desk
from router.logs import configure_logging
from router.settings import Settings


def read_settings() -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise click.ClickException(
            f"FATWA_{first['loc'][0]}".upper() + f": {first['msg']}"
        ) from None
    configure_logging(as_json=settings.log_format == "json")
    return settings


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except sa.exc.OperationalError as error:
        raise click.ClickException(f"The database failed: {str(error.orig).strip()}") from error
    except BrokenPipeError:
        raise
    except (ClassifierError, OSError) as error:
        raise click.ClickException(str(error)) from error


@contextmanager
def open_desk(settings: Settings | None = None) -> Iterator[Desk]:
    with plain_errors(), closing(Desk.open(settings or read_settings())) as desk:
        yield desk
