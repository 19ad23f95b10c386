"""Describes each word of a passage by what suggests that it belongs to the answer."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from classifier.text import words
from evidence import asking, quran
from evidence.errors import InvalidSource
from evidence.library.shelf import Library
from evidence.locating import Place, locate, places_in
from evidence.postings import best, unit_vectors
from evidence.terms import Floats, Numbers, View

TAG_COUNT = 4096
_TOKEN = re.compile(r"\S+")
_EDGE_MARKS = ".,;:!?،؛؟\"'«»()[]{}﴿﴾"
_VOWELS = re.compile("[\u064b-\u065f\u0670]")
_FULL_STOP = re.compile("[.!?؟\n۝]")
_MOST_WORDS = 2000
_COMMON = 2.6
_FEEDBACK_VERSES = 15
_FADES = (0.5, 0.85)


@dataclass(frozen=True)
class Passage:
    text: str
    bounds: list[tuple[int, int]]
    """Where each word starts and ends in the text."""
    words: list[str]
    places: list[Place | None]

    @classmethod
    def of(cls, library: Library, text: str) -> "Passage":
        bounds, normalised = [], []
        for token in _TOKEN.finditer(text):
            if parts := words(token[0]):
                start = token.end() - len(token[0].lstrip(_EDGE_MARKS))
                bounds.append((start, start + len(token[0].strip(_EDGE_MARKS))))
                normalised.append("".join(parts))
        if len(bounds) > _MOST_WORDS:
            raise InvalidSource(
                f"A passage of {len(bounds):,} words is too long: the limit is {_MOST_WORDS:,}."
            )
        places = locate(library, normalised) if normalised else []
        modern = [p.word if p else word for p, word in zip(places, normalised, strict=True)]
        return cls(text, bounds, modern, places)

    @property
    def spellings(self) -> list[str]:
        """The words as an encoder knows them: unvowelled, with a stop where a verse ends."""
        stops, _ = _breaks(self)
        return [
            (place.spelt if place else _VOWELS.sub("", self.text[start:end])) + "." * int(stop)
            for place, (start, end), stop in zip(self.places, self.bounds, stops, strict=True)
        ]

    def words_between(self, start: int, end: int) -> tuple[int, int]:
        """The first and last word that a stretch of characters touches."""
        touched = [n for n, (left, right) in enumerate(self.bounds) if left < end and right > start]
        return touched[0], touched[-1]


@dataclass(frozen=True)
class Clues:
    signals: Floats  # words by signals
    tags: Numbers  # words by tags: hashed names of a word's shape and its neighbours'
    asking: Floats  # of the question alone


def clues_for(library: Library, question: str, passage: Passage, remembered: Floats) -> Clues:
    """`remembered` says, for each word, how it served in answers to other questions."""
    subject = asking.subject(question)
    asked = _Terms(library, subject)
    found = _Terms(library, passage.words)
    shares = asked.rarity / max(asked.rarity.sum(), 1e-6)
    weights = asked.rarity / max(asked.rarity.max(initial=0), 1e-6)
    same_stem = found.stems[:, None] == asked.stems
    same_root = found.roots[:, None] == asked.roots
    likeness = np.maximum((found.letters @ asked.letters.T).toarray(), same_stem)
    matches = np.maximum(likeness * (likeness > 0.45), 0.7 * same_root)
    glossed = _glossed(library, passage, asked)
    by_verse, feedback = _searched(library, tuple(subject))

    stop, pause = _breaks(passage)
    in_verse = np.array([by_verse[p.verse.index] if p else 0 for p in passage.places])
    hits = np.column_stack(
        [
            (same_stem * weights).max(axis=1, initial=0),
            (matches * weights).max(axis=1, initial=0),
            (glossed * weights).max(axis=1, initial=0),
            np.array([feedback.get(root, 0) for root in found.roots.tolist()]),
        ]
    )
    either = np.maximum(matches, 0.6 * glossed) * shares
    covered = np.column_stack([_covered(either, stop), _covered(either, stop | pause), in_verse])
    local = np.column_stack([hits, found.rarity / 6, stop, pause, remembered])
    before, after = _shifted(local, 1), _shifted(local, -1)
    before[0, hits.shape[1] + 1] = 1
    size = len(passage.words)
    relative = covered / np.maximum(covered.max(axis=0), 1e-6)
    wider = np.column_stack([hits, stop | pause])
    signals = np.column_stack(
        [
            local,
            before,
            after,
            *(faded(wider, fade, side) for fade in _FADES for side in (1, -1)),
            hits / np.maximum(hits.max(axis=0), 1e-6),
            covered,
            relative,
            relative > 0.999,
            _shifted(relative, 1),
            _shifted(relative, -1),
            np.arange(size) / size,
            (found.stems[:, None] == found.stems).sum(axis=1) > 1,
        ]
    )
    about = np.zeros(asking.KIND_COUNT + 3, np.float32)
    about[asking.kind_of(question)] = 1
    about[-3:] = np.log1p(len(subject)) - 1, matches.max(axis=0) @ shares, np.log(size / 70)
    return Clues(
        signals.astype(np.float32),
        _tags(passage.words, found.rarity),
        about,
    )


class _Terms:
    def __init__(self, library: Library, normalised: Sequence[str]) -> None:
        vocabulary = library.vocabulary
        hashes = [vocabulary.analyser.word(word).hashes for word in normalised]
        self.stems = np.array([each[0] for each in hashes], np.int64)
        self.roots = np.array([each[1] for each in hashes], np.int64)
        columns, known = vocabulary.columns(self.stems)
        self.rarity = np.where(known, library.rarity[columns], 6).clip(max=7)
        only_letters = library.rarity * (vocabulary.views == View.LETTERS)
        counts = vocabulary.count_words([word] for word in normalised)
        self.letters = unit_vectors(counts, only_letters, vocabulary.views)


def _glossed(library: Library, passage: Passage, asked: _Terms) -> Floats:
    """Words by the question's words: whether a tafsir uses the one to explain the other."""
    glossed = np.zeros((len(passage.words), len(asked.stems)), np.float32)
    wanted = list(zip(asked.stems.tolist(), asked.roots.tolist(), strict=True))
    for row, place in enumerate(passage.places):
        if place and (gloss := _glosses(library, place.verse.index).get(place.position)):
            glossed[row] = [1 if stem in gloss else 0.6 * (root in gloss) for stem, root in wanted]
    return glossed


@lru_cache(maxsize=2048)
def _glosses(library: Library, index: int) -> dict[int, set[int]]:
    """A tafsir follows its verse: each word of its own explains the last one that it echoed."""
    analyse = library.vocabulary.analyser.word
    positions = defaultdict(list)
    for place in places_in(index):
        positions[analyse(place.word).stem].append(place.position)
    glosses: defaultdict[int, set[int]] = defaultdict(set)
    for comment in library.comments(quran.verses()[index]):
        at = 0
        for word in map(analyse, words(comment)):
            ahead = [position for position in positions.get(word.stem, ()) if position >= at]
            # A short word is too common to justify a long jump.
            if ahead and ahead[0] - at <= (12 if len(word.stem) > 2 else 2):
                at = ahead[0]
            else:
                glosses[at].update(word.hashes[:2])
    return dict(glosses)


@lru_cache(maxsize=256)
def _searched(library: Library, subject: tuple[str, ...]) -> tuple[Floats, dict[int, float]]:
    """How well each verse covers the question, and the roots that mark the best of them."""
    vocabulary = library.vocabulary
    by_view = library.coverage("explained words").against(vocabulary.count_words([subject]))
    by_verse = by_view[: View.PAIR].mean(axis=0)
    nearest = best(by_verse, _FEEDBACK_VERSES)
    counts = vocabulary.count(library.explained([quran.verses()[index]]) for index in nearest)
    weights = by_verse[nearest] ** 2
    shares = (weights / max(weights.sum(), 1e-6)) @ counts.sign()
    marks = shares * np.maximum(np.log(shares + 1e-6) + library.rarity, 0) / 3
    roots = np.flatnonzero((marks > 0) & (vocabulary.views == View.ROOT))
    return by_verse, dict(zip(vocabulary.hashes[roots].tolist(), marks[roots], strict=True))


def _breaks(passage: Passage) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether a verse or sentence ends after each word, and whether a reader pauses there."""
    starts = [start for start, _ in passage.bounds[1:]]
    gaps = [
        passage.text[end:start] for (_, end), start in zip(passage.bounds, starts, strict=False)
    ]
    stops, pauses = [], []
    for place, gap in zip(passage.places, [*gaps, "."], strict=True):
        stops.append(bool(_FULL_STOP.search(gap) or (place and place.ends_verse)))
        pauses.append(place.pause_after if place else bool(gap.strip()))
    return np.array(stops), np.array(pauses)


def _covered(shares: Floats, ends: NDArray[np.bool_]) -> Floats:
    """For each word, the share of the question that its stretch of the passage holds."""
    starts = np.flatnonzero(np.r_[True, ends[:-1]])
    held: Floats = np.maximum.reduceat(shares, starts).sum(axis=1)
    return np.repeat(held, np.diff([*starts, len(ends)]))


def _shifted(values: Floats, by: int) -> Floats:
    moved = np.roll(values, by, axis=0)
    moved[0 if by > 0 else -1] = 0
    return moved


def faded(values: Floats, fade: float, side: int) -> Floats:
    """The values of the words on one side, each counting less than the nearer one."""
    distance = side * np.subtract.outer(np.arange(len(values)), np.arange(len(values)))
    sums: Floats = (fade ** np.abs(distance) * (distance > 0)) @ values * (1.5 - fade)
    return sums


def _tags(normalised: Sequence[str], rarity: Floats) -> Numbers:
    """Common words go by name and rare ones by their affixes, so that no answer is memorised."""
    shapes = [
        (word if rare < _COMMON else "", word[:2] if word[1:2] in "اليت" else word[0], word[-2:])
        for word, rare in zip(normalised, rarity, strict=True)
    ]
    edge = ("|",) * 3
    padded = [edge, *shapes, edge]
    return np.array(
        [
            [
                crc32(f"{side} {part} {name}".encode()) % TAG_COUNT
                for side, shape in enumerate(padded[at : at + 3])
                for part, name in enumerate(shape)
            ]
            for at in range(len(shapes))
        ]
    )
