"""The index of precedents on disk. It holds numbers alone: no fatwa can be read from it."""

import os
import secrets
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import pairwise
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from safetensors import SafetensorError

from evidence.precedents.keys import STEM_AND_ROOT, Fields, Precedent, Query
from evidence.precedents.lexicon import Lexicon
from evidence.precedents.segments import MOST_FATWAS, Numbers, Segment

_MANIFEST = "manifest.json"
# A search reads no more entries than this, giving up its commonest words first.
_MOST_ENTRIES = 2_000_000
_NONE: Numbers = np.zeros(0, np.int64)


@dataclass(frozen=True, slots=True)
class Entry:
    number: int
    source: str
    words: Precedent


class _Manifest(BaseModel):
    mark: str
    lexicon: str
    segments: list[str]


@dataclass(frozen=True)
class Index:
    """The index as it stood when it was opened."""

    mark: str
    """The writer's note of how far it had got."""
    lexicon: Lexicon
    lexicon_name: str
    segments: dict[str, Segment]

    def __len__(self) -> int:
        return sum(map(len, self.segments.values()))

    def candidates(self, query: Query, sources: Collection[str] | None, limit: int) -> list[int]:
        """The numbers of the fatwas with the best BM25F, from these sources or from any."""
        keys, stress = query.terms(STEM_AND_ROOT)
        segments = list(self.segments.values())
        if not (segments and len(keys)):
            return []
        spans = [segment.spans(keys) for segment in segments]
        holders = np.sum([ends - starts for starts, ends in spans], axis=0)
        weights = stress * np.log1p((len(self) - holders + 0.5) / (holders + 0.5))
        order = np.argsort(-weights)
        read = order[: max(1, np.searchsorted(np.cumsum(holders[order]), _MOST_ENTRIES))]
        allowed = [_source_key(source) for source in sources or ()]
        numbers, scores = [], []
        for segment, own in zip(segments, spans, strict=True):
            found = segment.scores(own[:, read], weights[read])
            places = np.flatnonzero(found)
            if sources is not None:
                places = places[np.isin(segment.sources[places], allowed)]
            if len(places) > limit:
                places = places[np.argpartition(-found[places], limit)[:limit]]
            numbers.append(segment.numbers[places])
            scores.append(found[places])
        best = np.argsort(-np.concatenate(scores), kind="stable")[:limit]
        return [int(number) for number in np.concatenate(numbers)[best]]


def open_index(folder: Path, known: Index | None = None) -> Index | None:
    """The index now in the folder, reusing what is `known`; None if it is absent or damaged."""
    # A writer may sweep a file away between the reading of the manifest and its own.
    for _ in range(2):
        try:
            manifest = _Manifest.model_validate_json((folder / _MANIFEST).read_bytes())
            opened = {} if known is None else known.segments
            segments = {
                name: opened[name] if name in opened else Segment.load(folder / name)
                for name in manifest.segments
            }
            same = (
                known.lexicon
                if known is not None and known.lexicon_name == manifest.lexicon
                else None
            )
            lexicon = same or Lexicon.load(folder / manifest.lexicon)
        except (FileNotFoundError, EOFError, ValueError, SafetensorError):
            continue
        return Index(manifest.mark, lexicon, manifest.lexicon, segments)
    return None


class Writer:
    """Changes an index, or with no `base` starts one. Readers see nothing until `commit`.

    The caller makes sure that a folder has one writer at a time.
    """

    def __init__(self, folder: Path, base: Index | None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._lexicon = None if base is None else base.lexicon_name
        self._segments = {} if base is None else dict(base.segments)
        self._unpublished: set[str] = set()

    def __len__(self) -> int:
        return sum(map(len, self._segments.values()))

    def learn(self, sample: Sequence[Precedent]) -> None:
        self._lexicon = f"{secrets.token_hex(8)}.safetensors"
        Lexicon.learn(Fields.of(sample)).save(self._folder / self._lexicon)

    def remove(self, numbers: Collection[int]) -> None:
        gone = np.fromiter(numbers, np.int64)
        for name, segment in list(self._segments.items()):
            if np.isin(segment.numbers, gone).any():
                self._join([name], gone)

    def add(self, entries: Sequence[Entry]) -> None:
        """A few thousand at a time, none of which is in the index."""
        if not entries:
            return
        numbers = np.array([entry.number for entry in entries], np.int64)
        sources = np.array([_source_key(entry.source) for entry in entries], np.int64)
        self._keep(Segment.of(numbers, sources, Fields.of([entry.words for entry in entries])))
        while pair := self._alike():
            self._join(pair, _NONE)

    def _alike(self) -> tuple[str, str] | None:
        """Segments of like size are joined, so there are few, and each is rewritten seldom."""
        by_size = sorted(self._segments, key=lambda name: len(self._segments[name]))
        for pair in pairwise(by_size):
            smaller, larger = (len(self._segments[name]) for name in pair)
            if larger <= max(2 * smaller, 1000) and smaller + larger <= MOST_FATWAS:
                return pair
        return None

    def commit(self, mark: str) -> None:
        assert self._lexicon, "a new index must learn before it is committed"
        manifest = _Manifest(mark=mark, lexicon=self._lexicon, segments=list(self._segments))
        aside = self._folder / f"{_MANIFEST}.new"
        aside.write_text(manifest.model_dump_json(), encoding="utf-8")
        for path in filter(Path.is_file, self._folder.rglob("*")):
            with path.open("rb") as written:
                os.fsync(written.fileno())
        aside.replace(self._folder / _MANIFEST)
        self._unpublished.clear()
        for path in self._folder.iterdir():
            if path.name not in (_MANIFEST, self._lexicon, *self._segments):
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _join(self, names: Sequence[str], without: Numbers) -> None:
        self._keep(Segment.joined([self._segments.pop(name) for name in names], without))
        # No reader knows of these, and a whole archive's would fill the disk before the commit.
        for name in self._unpublished.intersection(names):
            shutil.rmtree(self._folder / name)

    def _keep(self, segment: Segment) -> None:
        if len(segment):
            name = secrets.token_hex(8)
            segment.save(self._folder / name)
            self._unpublished.add(name)
            self._segments[name] = Segment.load(self._folder / name)


def _source_key(source: str) -> int:
    return int.from_bytes(blake2b(source.encode(), digest_size=8).digest(), signed=True)
