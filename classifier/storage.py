"""Writes a model folder whole or not at all, and refuses one that was altered since."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from classifier.errors import ClassifierError, ModelDamaged

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


@contextmanager
def writing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder that, once filled and checksummed, is renamed to `folder`."""
    if folder.exists() and not (folder / MANIFEST).exists() and any(folder.iterdir()):
        raise ClassifierError(f"{folder} holds files that are not a model; choose another folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as aside:
        draft = Path(aside, "new")
        draft.mkdir()
        yield draft
        checksums = {path.relative_to(draft).as_posix(): _checksum(path) for path in _files(draft)}
        manifest = {"format_version": FORMAT_VERSION, "sha256": checksums}
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
        for path in _files(draft):
            # Some libraries write for their owner alone, whatever the umask says.
            shutil.copymode(draft / MANIFEST, path)
            with path.open("rb") as written:
                os.fsync(written.fileno())
        if folder.exists():
            folder.rename(Path(aside, "old"))
        draft.rename(folder)


def verify(folder: Path) -> None:
    """Raise `ModelDamaged` unless the folder is as this version of `writing` left it."""
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if (version := manifest["format_version"]) != FORMAT_VERSION:
            raise ModelDamaged(
                f"The model in {folder} has format {version}, and this version reads format "
                f"{FORMAT_VERSION}: train it again."
            )
        for name, checksum in manifest["sha256"].items():
            if _checksum(folder / name) != checksum:
                raise ModelDamaged(f"{folder / name} has changed since the model was saved.")
    except OSError as error:
        raise ModelDamaged(f"Cannot read {error.filename}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelDamaged(f"{folder / MANIFEST} is not a model's manifest.") from error


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
