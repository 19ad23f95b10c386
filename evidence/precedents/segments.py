"""An unchanging part of the index: for each stem and root, the fatwas that have it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, vstack

from evidence.precedents.keys import KEY_SPACE, STEM_AND_ROOT, Fields, Floats, Keys, saturated

Numbers = NDArray[np.int64]

# So that a fatwa's place in its segment takes two bytes.
MOST_FATWAS = 65_535


@dataclass(frozen=True)
class Segment:
    numbers: Numbers
    sources: Numbers
    keys: Keys
    starts: Numbers
    """Where each key's entries begin in `places` and `strengths`."""
    places: NDArray[np.uint16]
    strengths: NDArray[np.uint8]

    @classmethod
    def of(cls, numbers: Numbers, sources: Numbers, fatwas: Fields) -> "Segment":
        both = (fatwas.headings, fatwas.bodies)
        owners = [texts.owners().repeat(2).astype(np.int32) for texts in both]
        weights = [each[own] for each, own in zip(fatwas.word_weights(), owners, strict=True)]
        keys = np.concatenate([texts.keys[:, STEM_AND_ROOT].ravel() for texts in both])
        entries = (np.concatenate(weights), (np.concatenate(owners), keys))
        counts = csc_array(entries, (len(numbers), KEY_SPACE))
        counts.data = np.ceil(255 * saturated(counts.data)).astype(np.uint8)
        return cls._packed(numbers, sources, counts)

    @classmethod
    def joined(cls, parts: Sequence["Segment"], without: Numbers) -> "Segment":
        """The parts as one, with no trace of the fatwas whose numbers are `without`."""
        numbers = np.concatenate([part.numbers for part in parts])
        sources = np.concatenate([part.sources for part in parts])
        kept = ~np.isin(numbers, without)
        rows = vstack([part._rows() for part in parts], "csr")
        return cls._packed(numbers[kept], sources[kept], rows[kept].tocsc())

    @classmethod
    def _packed(cls, numbers: Numbers, sources: Numbers, entries: csc_array) -> "Segment":
        keys = np.flatnonzero(np.diff(entries.indptr)).astype(np.int32)
        starts = np.append(entries.indptr[keys], entries.nnz).astype(np.int64)
        return cls(numbers, sources, keys, starts, entries.indices.astype(np.uint16), entries.data)

    def _rows(self) -> csr_array:
        entries = (self.strengths, self.places.astype(np.int32), self.starts.astype(np.int32))
        rows = csc_array(entries, (len(self), len(self.keys))).tocsr()
        return csr_array((rows.data, self.keys[rows.indices], rows.indptr), (len(self), KEY_SPACE))

    def __len__(self) -> int:
        return len(self.numbers)

    def spans(self, keys: Keys) -> Numbers:
        """The start and the end of each key's entries, as two rows."""
        return self.starts[[np.searchsorted(self.keys, keys, side) for side in ("left", "right")]]

    def scores(self, spans: Numbers, weights: Floats) -> NDArray[np.float64]:
        runs = [slice(start, end) for start, end in spans.T.tolist()]
        places = np.concatenate([self.places[run] for run in runs])
        strengths = np.concatenate([self.strengths[run] for run in runs])
        sums = np.bincount(places, strengths * weights.repeat(spans[1] - spans[0]), len(self))
        return np.asarray(sums, np.float64)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for field in fields(self):
            np.save(folder / field.name, getattr(self, field.name))

    @classmethod
    def load(cls, folder: Path) -> "Segment":
        """Mapped, not read, so that every process on a host shares one copy."""
        return cls(*(np.asarray(np.load(folder / f"{f.name}.npy", "r")) for f in fields(cls)))
