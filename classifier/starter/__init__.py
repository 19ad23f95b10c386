"""The model that serves a desk until it has a corpus."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from classifier.errors import ModelDamaged
from classifier.model import Model
from classifier.taxonomy import default_taxonomy


def load_starter(cache: Path) -> Model:
    """The starter model, built on first use and kept in `cache`."""
    folder = cache / f"starter-{_fingerprint()}"
    with suppress(ModelDamaged):
        return Model.load(folder)
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "starter.lock"):
        # Another process may have built it while this one waited.
        with suppress(ModelDamaged):
            return Model.load(folder)
        # Imported here because training reads this package's material.
        from classifier.training import train_fast

        model = train_fast([], default_taxonomy())
        for stale in cache.glob("starter-" + "[0-9a-f]" * 16):
            shutil.rmtree(stale)
        model.save(folder)
        return model


def _fingerprint() -> str:
    """Changes with the material, the taxonomy, and the code that trains on them."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.parent.rglob("*")):
        if path.suffix in (".py", ".toml", ".tsv"):
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:16]
