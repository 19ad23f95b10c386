"""The model that routes questions now."""

from functools import cache
from pathlib import Path

from classifier.model import Model
from classifier.starter import load_starter
from router.desk import Desk


def live_model(desk: Desk) -> tuple[str, Model]:
    """Its version and the model. Called before every batch, so it must be cheap."""
    return "starter", _starter(desk.settings.home / "starter")


@cache
def _starter(folder: Path) -> Model:
    return load_starter(folder)


def live_fast_model(desk: Desk) -> tuple[str, Model]:
    """The live version with only its fast stage; never imports torch."""
    return live_model(desk)
