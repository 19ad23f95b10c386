"""Keeps each version's files in a folder or at an fsspec URL, and checks them on the way back."""

import hashlib
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock
from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from classifier.errors import ModelDamaged
from classifier.storage import MANIFEST
from router.errors import InvalidInput
from router.settings import Settings

MODEL = "model"
LEDGER = "ledger.safetensors"
# The manifest holds the checksums of the model's other files.
_CHECKED = (f"{MODEL}/{MANIFEST}", LEDGER)
_COPIES_KEPT = 3


class ModelStore:
    def __init__(self, settings: Settings) -> None:
        self._scratch = settings.home / "model-copies"
        url = settings.model_store
        try:
            self._files, self._root = url_to_fs(
                url.get_secret_value() if url else str(settings.home / "models")
            )
        except (ValueError, ImportError) as error:
            raise InvalidInput(
                "FATWA_MODEL_STORE cannot be used: {cause}", cause=str(error)
            ) from None

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty local folder, to fill and `put`."""
        self._scratch.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._scratch, prefix=".draft-") as draft:
            yield Path(draft)

    def put(self, draft: Path, folder: str) -> dict[str, str]:
        """Upload a draft and return its checksums. Nothing reads it until the registry names it."""
        for path in draft.rglob("*"):
            if path.is_file():
                target = f"{self._root}/{folder}/{path.relative_to(draft).as_posix()}"
                self._files.makedirs(target.rpartition("/")[0], exist_ok=True)
                self._files.put_file(str(path), target)
        return _checksums(draft)

    @contextmanager
    def fetched(self, folder: str, checksums: Mapping[str, str]) -> Iterator[Path]:
        """A local folder with the version's files, to read before the block ends."""
        source = f"{self._root}/{folder}"
        if isinstance(self._files, LocalFileSystem):
            yield _checked(Path(source), checksums)
            return
        copy = self._scratch / folder
        self._scratch.mkdir(exist_ok=True)
        with FileLock(self._scratch / ".lock"):
            if not copy.exists():
                by_age = sorted(self._scratch.glob("[!.]*"), key=lambda old: -old.stat().st_mtime)
                for old in by_age[_COPIES_KEPT - 1 :]:
                    shutil.rmtree(old)
                with self.draft() as draft:
                    self._files.get(source, str(draft / folder), recursive=True)
                    (draft / folder).rename(copy)
            try:
                yield _checked(copy, checksums)
            except (ModelDamaged, OSError):
                # The fault may be this host's alone: the next try fetches it afresh.
                shutil.rmtree(copy)
                raise

    def remove(self, folders: Collection[str]) -> None:
        for folder in folders:
            with suppress(FileNotFoundError):
                self._files.rm(f"{self._root}/{folder}", recursive=True)

    def clear_drafts(self) -> None:
        """For the sole trainer: remove what a killed run was writing."""
        if self._scratch.exists():
            with FileLock(self._scratch / ".lock"):
                for draft in self._scratch.glob(".draft-*"):
                    shutil.rmtree(draft)


def _checked(folder: Path, checksums: Mapping[str, str]) -> Path:
    for name, checksum in _checksums(folder).items():
        if checksum != checksums[name]:
            raise ModelDamaged(f"{folder / name} has changed since the model was saved.")
    return folder


def _checksums(folder: Path) -> dict[str, str]:
    return {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in _CHECKED}
