"""Turns Arabic and English into numbers that stand for each word's forms, stem and root."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from itertools import pairwise
from struct import Struct
from zlib import crc32

import numpy as np
import Stemmer
from numpy.typing import NDArray

from classifier.text import search_terms, strip_particles, words

Keys = NDArray[np.int32]
Floats = NDArray[np.float32]

KEY_SPACE = 1 << 22
# A word is one row of keys. These are its columns; 0 pads the runs of letters of a short word.
WORD, STEM_AND_ROOT, ROOT = slice(0, 1), slice(1, 3), slice(2, 3)
TRIPLES, QUADS = slice(3, 10), slice(10, 16)
_ROW = Struct("=16i")

# What a fatwa or a question is about shows long before these many characters.
_LONGEST_HEADING, _LONGEST_BODY, _LONGEST_QUESTION = 1000, 3000, 4000

_WORDING = tomllib.loads((files(__package__) / "wording.toml").read_text(encoding="utf-8"))
_EMPTY = frozenset(words(_WORDING["empty"]))
_MUFTIS_TERMS: dict[tuple[str, ...], str] = {
    tuple(search_terms(said)): terms for said, terms in _WORDING["terms"].items()
}

_PRONOUN = re.compile("(?<=...)(?:هما|كما|ها|هم|هن|كم|نا|ني|ه|ك|ي)$")
_INFLECTION = re.compile("(?<=...)(?:تان|تين|يات|ات|ون|ين|ان|وا|تم|يه|ت|ا|ي)$")
_DERIVATION = re.compile("^(?:[فبلك](?=...))?(?:[اينتم]ست(?=...)|[يتنم]ت(?=...)|[اينتم](?=...))?")
_WEAK = re.compile("[اويء]")


@dataclass(frozen=True, slots=True)
class Precedent:
    """A fatwa's words. Nothing here tells where it came from."""

    title: str | None
    question: str
    answer: str | None

    @property
    def heading(self) -> str:
        return (self.title or self.question)[:_LONGEST_HEADING]

    @property
    def body(self) -> str:
        asked = self.question[:_LONGEST_HEADING] if self.title else ""
        return f"{asked} {(self.answer or '')[:_LONGEST_BODY]}"


@dataclass(frozen=True, slots=True)
class Texts:
    """The words of several texts, in order."""

    keys: Keys
    lengths: NDArray[np.int64]

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Texts":
        rows = [b"".join(map(_rows_of_token, text.split())) for text in texts]
        keys = np.frombuffer(b"".join(rows), np.int32).reshape(-1, _ROW.size // 4)
        return cls(keys, np.array([len(row) // _ROW.size for row in rows], np.int64))

    def owners(self) -> NDArray[np.int64]:
        """Which text each word is from."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)


@dataclass(frozen=True, slots=True)
class Fields:
    """The headings and bodies of several fatwas."""

    headings: Texts
    bodies: Texts

    @classmethod
    def of(cls, fatwas: Sequence[Precedent]) -> "Fields":
        return cls(Texts.of([f.heading for f in fatwas]), Texts.of([f.body for f in fatwas]))

    def __len__(self) -> int:
        return len(self.headings.lengths)

    def word_weights(self) -> tuple[Floats, Floats]:
        """What one word counts for in each heading and each body: BM25F, at usual lengths."""
        in_heading = 3 / (0.5 + 0.5 * self.headings.lengths / 5)
        in_body = 1 / (0.1 + 0.9 * np.maximum(self.bodies.lengths, 10) / 90)
        return in_heading.astype(np.float32), in_body.astype(np.float32)


def saturated(counts: Floats, half: float = 3) -> Floats:
    """Repeating a word adds less and less: from 0 to 1, and 0.5 at `half`."""
    return counts / (counts + np.float32(half))


@dataclass(frozen=True, slots=True)
class Query:
    said: Keys
    # A mufti's terms for what the asker put in everyday words.
    meant: Keys

    @classmethod
    def of(cls, question: str) -> "Query":
        question = question[:_LONGEST_QUESTION]
        terms = search_terms(question)
        phrases = dict.fromkeys([*zip(terms), *pairwise(terms)])
        meant = " ".join(_MUFTIS_TERMS[phrase] for phrase in phrases if phrase in _MUFTIS_TERMS)
        return cls(Texts.of([question]).keys, Texts.of([meant]).keys)

    def terms(self, view: slice) -> tuple[Keys, Floats]:
        """The distinct keys of some columns, in order, and how much the question stresses each."""
        keys = np.concatenate([self.said[:, view], self.meant[:, view]])
        counts = np.repeat([1, 0.3], [self.said[:, view].size, self.meant[:, view].size])
        distinct, places = np.unique(keys.ravel(), return_inverse=True)
        stress = saturated(np.bincount(places, counts).astype(np.float32), 2)
        return distinct[distinct > 0], stress[distinct > 0]


@lru_cache(maxsize=300_000)
def _rows_of_token(token: str) -> bytes:
    telling = (word for word in words(token) if _EMPTY.isdisjoint((word, word.removeprefix("و"))))
    return b"".join(_row(strip_particles(word[:30])) for word in telling)


@lru_cache(maxsize=200_000)
def _row(word: str) -> bytes:
    if word.isascii():
        # A stemmer is cheap to make and must not be shared between threads.
        stem = root = Stemmer.Stemmer("english", 0).stemWord(word)
    else:
        stem = _INFLECTION.sub("", _PRONOUN.sub("", word))
        root = _root(stem)
    return _ROW.pack(
        _key(f"w {word}"), _key(f"s {stem}"), _key(f"r {root}"), *_runs(word, 3), *_runs(word, 4)
    )


def _root(stem: str) -> str:
    """A rough root that needs no dictionary, so that a word's keys never change."""
    bare = _DERIVATION.sub("", stem)
    strong = _WEAK.sub("", bare)
    if len(strong) == 4 and strong[1] == "ت":
        return strong[0] + strong[2:]
    return strong if len(strong) > 1 else bare


def _runs(word: str, length: int) -> list[int]:
    framed = f"<{word}>"
    runs = (framed[at : at + length] for at in range(10 - length))
    return [_key(run) if len(run) == length else 0 for run in runs]


def _key(term: str) -> int:
    return crc32(term.encode()) % (KEY_SPACE - 1) + 1
