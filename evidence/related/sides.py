"""Turns verses and hadith into vectors, each widened by what scholars wrote around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array, vstack

from evidence.library.shelf import Library
from evidence.postings import best
from evidence.quran import Verse
from evidence.terms import Floats

if TYPE_CHECKING:
    from evidence.neural.encoder import Encoder

_NARRATIONS = 10
_SAME_MATTER = 0.3
_BLOCK = 100


@dataclass(frozen=True)
class Side:
    """A row for each text in each of the matrices that are compared with the other side's."""

    lexical: tuple[csr_array, csr_array]
    embedded: Floats | None

    def paired(self, other: "Side") -> Floats:
        """Rows by signals, for each row with the same row of the other side."""
        pairs = zip(self.lexical, other.lexical, strict=True)
        signals = [np.sqrt((left * right).sum(axis=1)) for left, right in pairs]
        if self.embedded is not None and other.embedded is not None:
            signals.append((self.embedded * other.embedded).sum(axis=1))
        return np.stack(signals, axis=-1)

    def crossed(self, other: "Side") -> Floats:
        """Rows by the other side's rows by signals."""
        pairs = zip(self.lexical, other.lexical, strict=True)
        signals = [np.sqrt((left @ right.T).toarray()) for left, right in pairs]
        if self.embedded is not None and other.embedded is not None:
            signals.append(self.embedded @ other.embedded.T)
        return np.stack(signals, axis=-1)


@dataclass(frozen=True)
class Sides:
    library: Library
    encoder: "Encoder | None" = None

    def verses(self, verses: Sequence[Verse]) -> Side:
        return self.verse_texts([verse.plain for verse in verses], [[verse] for verse in verses])

    def verse_texts(self, texts: Sequence[str], found: Sequence[Sequence[Verse]]) -> Side:
        """`found` gives the verses that each text quotes, whose tafsir is added."""
        explained = [self.library.explained(v) or t for t, v in zip(texts, found, strict=True)]
        return Side((self._vectors(texts), self._vectors(explained)), self._embedded(texts))

    def prose(self, texts: Sequence[str]) -> Side:
        vectors = self._vectors(texts)
        return Side((vectors, vectors), self._embedded(texts))

    def hadiths(self, texts: Sequence[str]) -> Side:
        """With the headings under which the collectors filed this hadith and its parallels."""
        if not self.library.hadith_count:
            return self.prose(texts)
        blocks = [self._headings(texts[at : at + _BLOCK]) for at in range(0, len(texts), _BLOCK)]
        vectors = _normalised(self._vectors(texts) + vstack(blocks, format="csr"))
        return Side((vectors, vectors), self._embedded(texts))

    def _headings(self, texts: Sequence[str]) -> csr_array:
        library = self.library
        cosines = library.cosines("matn").against(library.vocabulary.count(texts))
        nearest = [[n for n in best(row, _NARRATIONS) if row[n] >= _SAME_MATTER] for row in cosines]
        rows = np.repeat(np.arange(len(texts)), [len(numbers) for numbers in nearest])
        numbers = np.array([number for numbers in nearest for number in numbers], np.int64)
        places = (rows, np.arange(len(rows)))
        shares = csr_array((cosines[rows, numbers] ** 2, places), (len(texts), len(rows)))
        return _normalised(shares @ self._vectors([library.hadith(n).heading for n in numbers]))

    def _vectors(self, texts: Sequence[str]) -> csr_array:
        return self.library.vectors(self.library.vocabulary.count(texts))

    def _embedded(self, texts: Sequence[str]) -> Floats | None:
        if self.encoder is None:
            return None
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        return self.encoder.embed(list(rows))[[rows[text] for text in texts]]


def _normalised(vectors: csr_array) -> csr_array:
    lengths = np.sqrt((vectors * vectors).sum(axis=1))
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors
