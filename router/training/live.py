"""The model that routes questions now."""

import logging
import threading
import time
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from classifier.errors import ClassifierError, NeuralExtraMissing
from classifier.model import Model
from classifier.starter import load_starter
from router import clock
from router.database import lock
from router.desk import Desk
from router.errors import DeskError
from router.logs import describe
from router.oversight.alerts import clear_alert, raise_alert
from router.training.models import Version, version_name
from router.training.registry import DAMAGE_ALERTS, lineage, live_version_id
from router.training.runs import REGISTRY_LOCK

log = logging.getLogger(__name__)

# How long a batch waits for a new version before the old one takes it.
PATIENCE_SECONDS = 0.1
RETRY_SECONDS = 60


@dataclass(frozen=True)
class Loaded:
    """`version_id` is the live version's, or an earlier one's if that could not be loaded."""

    version_id: int | None
    model: Model
    wanted_id: int | None
    at: float = field(default_factory=time.monotonic)

    @property
    def name(self) -> str:
        return version_name(self.version_id)


def live_model(desk: Desk) -> tuple[str, Model]:
    """Its version and the model. Called before every batch, so it must be cheap."""
    return _serving(desk, fast_only=False)


def live_fast_model(desk: Desk) -> tuple[str, Model]:
    """The live version with only its fast stage; never imports torch."""
    return _serving(desk, fast_only=True)


def load_live(desk: Desk, *, fast_only: bool = False, held: Loaded | None = None) -> Loaded:
    """Read the live version, or else the newest sound one before it, which may be `held`."""
    with desk.sessions() as db:
        line = lineage(db)
    wanted_id = line[0].id if line else None
    for version in line:
        if held and held.version_id == version.id:
            return Loaded(version.id, held.model, wanted_id)
        try:
            model = load_version(desk, version, fast_only=fast_only)
        except Exception as error:
            # A remote store fails in ways of its own, and none of them may stop routing.
            _report_damage(desk, version, error)
        else:
            if version.damaged_at and not fast_only:
                _report_mended(desk, version)
            return Loaded(version.id, model, wanted_id)
    return Loaded(None, starter_model(desk), wanted_id)


def load_version(desk: Desk, version: Version, *, fast_only: bool = False) -> Model:
    # Not at the top: a desk that runs on the starter has no use for fsspec.
    from router.training.store import MODEL, ModelStore

    assert version.folder
    with ModelStore(desk.settings).fetched(version.folder, version.checksums) as folder:
        try:
            return Model.load(folder / MODEL, fast_only=fast_only)
        except NeuralExtraMissing:
            log.warning("Without the 'neural' extra, %s uses only its fast stage.", version.name)
            return Model.load(folder / MODEL, fast_only=True)


def starter_model(desk: Desk) -> Model:
    return _starter(desk.settings.home / "starter")


@cache
def _starter(folder: Path) -> Model:
    return load_starter(folder)


@dataclass
class _Slot:
    """One process's model, and the thread that is fetching its successor."""

    guard: threading.Lock = field(default_factory=threading.Lock)
    loaded: Loaded | None = None
    loader: threading.Thread | None = None


_slots: WeakKeyDictionary[Desk, dict[bool, _Slot]] = WeakKeyDictionary()


def _serving(desk: Desk, *, fast_only: bool) -> tuple[str, Model]:
    slot = _slots.setdefault(desk, {}).setdefault(fast_only, _Slot())
    with desk.sessions() as db:
        wanted_id = live_version_id(db)
    with slot.guard:
        if slot.loaded is None:
            slot.loaded = load_live(desk, fast_only=fast_only)
        elif _is_stale(slot.loaded, wanted_id) and not (slot.loader and slot.loader.is_alive()):
            slot.loader = threading.Thread(
                target=_replace, args=(desk, slot, fast_only), name="model loader", daemon=True
            )
            slot.loader.start()
            slot.loader.join(PATIENCE_SECONDS)
        loaded = slot.loaded
    return loaded.name, loaded.model


def _is_stale(loaded: Loaded, wanted_id: int | None) -> bool:
    may_retry = loaded.version_id != wanted_id and time.monotonic() - loaded.at >= RETRY_SECONDS
    return loaded.wanted_id != wanted_id or may_retry


def _replace(desk: Desk, slot: _Slot, fast_only: bool) -> None:
    try:
        loaded = load_live(desk, fast_only=fast_only, held=slot.loaded)
        if transformer := loaded.model.transformer:
            # It starts on first use, which takes seconds that no question should wait.
            transformer.log_probabilities(["?"])
        slot.loaded = loaded
    except Exception as error:
        log.error("The new model could not be loaded: %s", describe(error))


def _report_damage(desk: Desk, version: Version, error: Exception) -> None:
    is_plain = isinstance(error, ClassifierError | DeskError | OSError)
    cause = str(error) if is_plain else type(error).__name__
    log.error("The model %s cannot be loaded: %s", version.name, cause)
    with desk.transaction() as db:
        lock(db, REGISTRY_LOCK)
        unmarked = (Version.id == version.id) & Version.damaged_at.is_(None)
        # Once only, so that an alert which an admin has dismissed is not mailed every minute.
        if db.scalar(
            sa.update(Version).where(unmarked).values(damaged_at=clock.now()).returning(Version.id)
        ):
            raise_alert(
                db,
                DAMAGE_ALERTS + version.name,
                "The model {version} cannot be loaded, so an earlier one is routing: {cause}",
                version=version.name,
                cause=cause,
            )


def _report_mended(desk: Desk, version: Version) -> None:
    with desk.transaction() as db:
        db.execute(sa.update(Version).where(Version.id == version.id).values(damaged_at=None))
        clear_alert(db, DAMAGE_ALERTS + version.name)
