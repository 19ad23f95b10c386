"""Turns the sources into the arrays of a library: the texts as given, and their indexes."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from classifier.text import words
from evidence import quran
from evidence.library.sources import Hadith, Tafsir, range_reference
from evidence.postings import Cosines, Coverage, frequencies
from evidence.storage import Arrays, Records, nested, packed
from evidence.terms import Floats, View, Vocabulary

_ALL = tuple(View)
_WORDS = (View.STEM, View.ROOT)
# The usual length of a passage in the published division.
_PASSAGE_WORDS = 55
_NEIGHBOURS = 10
_BLOCK = 500


def build(tafsirs: Sequence[Tafsir], hadiths: Sequence[Hadith], division: Sequence[str]) -> Arrays:
    verses = quran.verses()
    quranic = [[words(verse.plain) for verse in verses]]
    quranic += [list(map(words, tafsir.comments)) for tafsir in tafsirs]
    matns = [words(hadith.matn or hadith.text) for hadith in hadiths]
    headings = [words(hadith.heading) for hadith in hadiths]
    whole = [words(f"{hadith.text} {hadith.english}") for hadith in hadiths]
    vocabulary = Vocabulary.of([t for each in quranic for t in each], matns + headings + whole)

    text, *comments = map(vocabulary.count_words, quranic)
    explained = sum(comments, text)
    passages = list(division) or _even_division()
    members = membership(passages)
    near = diags_array([1, 1, 1], offsets=[-1, 0, 1], shape=(len(verses),) * 2, dtype=np.float32)
    meanings = Cosines.of(explained, vocabulary, _ALL)
    indexes = {
        "verse": Cosines.of(text, vocabulary, _ALL),
        **{f"tafsir{n}": Cosines.of(each, vocabulary, _ALL) for n, each in enumerate(comments)},
        "explained": meanings,
        "context": Cosines.of(near.tocsr() @ explained, vocabulary, _WORDS),
        "verse words": Coverage.of(text, vocabulary, _ALL),
        "explained words": Coverage.of(explained, vocabulary, _ALL),
        "passage": Cosines.of(members @ explained, vocabulary, _WORDS),
        "passage words": Coverage.of(members @ text, vocabulary, _ALL),
        "explained passage words": Coverage.of(members @ explained, vocabulary, _ALL),
    }
    commonness = frequencies(explained)
    if hadiths:
        matn_counts = vocabulary.count_words(matns)
        commonness = (commonness + frequencies(matn_counts)) / 2
        indexes["matn"] = Cosines.of(matn_counts, vocabulary, _WORDS)
        indexes["heading"] = Cosines.of(vocabulary.count_words(headings), vocabulary, _WORDS)
        indexes["hadith words"] = Coverage.of(vocabulary.count_words(whole), vocabulary, _WORDS)

    arrays = {
        "tafsirs": packed([(tafsir.key, tafsir.name, tafsir.notice) for tafsir in tafsirs]),
        "division": packed(list(division)),
        "passages": packed(passages),
        "rarity": -np.log(commonness),
        "crowding": _crowding(meanings, explained),
        **nested("vocabulary", vocabulary.arrays()),
        **nested("hadiths", Records.arrays_of(map(astuple, hadiths))),
        **nested(
            "comments",
            Records.arrays_of([tafsir.comments[v.index] for tafsir in tafsirs] for v in verses),
        ),
    }
    for name, index in indexes.items():
        arrays |= nested(name, index.arrays())
    return arrays


def membership(passages: Sequence[str]) -> csr_array:
    """Passages by verses."""
    held = [[verse.index for verse in quran.passage(reference)] for reference in passages]
    columns = np.concatenate(held).astype(np.int32)
    ends = np.cumsum([0, *map(len, held)], dtype=np.int32)
    ones = np.ones(len(columns), np.float32)
    return csr_array((ones, columns, ends), (len(held), len(quran.verses())))


def _even_division() -> list[str]:
    passages, run = [], []
    for verse in quran.verses():
        run.append(verse)
        length = sum(len(each.plain_words) for each in run)
        if length >= _PASSAGE_WORDS or verse.number == verse.sura.length:
            passages.append(range_reference(run))
            run = []
    return passages


def _crowding(meanings: Cosines, explained: csr_array) -> Floats:
    """How like each verse is to its nearest few, and to all: some resemble everything."""
    parts = []
    for start in range(0, explained.shape[0], _BLOCK):
        cosines = meanings.against(explained[start : start + _BLOCK])
        np.fill_diagonal(cosines[:, start:], 0)
        nearest = np.partition(cosines, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS:]
        parts.append(np.stack([nearest.mean(axis=1), cosines.mean(axis=1)]))
    return np.concatenate(parts, axis=1)
