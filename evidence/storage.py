"""Keeps named arrays in one safetensors file, which is replaced whole and read without copying."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from evidence.errors import EvidenceError, NotInstalled

Arrays = Mapping[str, NDArray[Any]]

# Raise it when a change to terms or features makes old files give wrong results.
_FORMAT = {"format": "1"}
_TYPES = {"U8": "u1", "I32": "<i4", "I64": "<i8", "F32": "<f4"}


def save(path: Path, arrays: Arrays) -> None:
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.stem}-") as aside:
            draft = Path(aside, path.name)
            save_file({name: np.ascontiguousarray(a) for name, a in arrays.items()}, draft, _FORMAT)
            # safetensors writes for its owner alone, and the web process may be another user.
            draft.chmod(path.parent.stat().st_mode & 0o666)
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(path)
    except (OSError, SafetensorError) as error:
        raise EvidenceError(f"Cannot write {path}: {error}") from error


def load(path: Path, remedy: str) -> Arrays:
    """Mapped, so that they cost nothing until read and outlive the file being replaced."""
    try:
        with safe_open(path, "np") as checked:
            if checked.metadata() != _FORMAT:
                raise SafetensorError("another version wrote it")
    except (OSError, SafetensorError) as error:
        raise NotInstalled(f"Cannot read {path} ({error}). Delete it and run: {remedy}") from None
    content = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header = json.loads(content[8:start].tobytes())
    del header["__metadata__"]
    return {
        name: content[start:][slice(*entry["data_offsets"])]
        .view(_TYPES[entry["dtype"]])
        .reshape(entry["shape"])
        for name, entry in header.items()
    }


def nested(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}


def packed(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value, ensure_ascii=False).encode(), np.uint8)


def unpacked(array: NDArray[np.uint8]) -> Any:
    return json.loads(array.tobytes())


class Records:
    """JSON values of which one can be read without the others."""

    def __init__(self, arrays: Arrays) -> None:
        self._content, self._ends = arrays["content"], arrays["ends"]

    @staticmethod
    def arrays_of(values: Iterable[object]) -> Arrays:
        parts = [np.empty(0, np.uint8), *map(packed, values)]
        return {"content": np.concatenate(parts), "ends": np.cumsum([len(part) for part in parts])}

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, number: int) -> Any:
        return unpacked(self._content[self._ends[number] : self._ends[number + 1]])
