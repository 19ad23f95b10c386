"""Weighs each word of harm in cues.toml by the words and ideas around it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from classifier.distress.vocabulary import FOLDER, KINDS, Distress, book, readings, spelt_out

WEIGHTS = FOLDER / "weights.tsv"

# Log odds, set so that real questions stay within the alarm rates of docs/distress.md.
_ARABIC_THRESHOLD = 0.0
_ENGLISH_THRESHOLD = 1.0
# In words. Nothing further from a cue counts, so a long letter cannot dilute it.
_BESIDE = 3
_AROUND = 12


class Word(NamedTuple):
    text: str
    ideas: tuple[str, ...] = ()
    harms: tuple[str, ...] = ()
    stem: str = ""

    @property
    def arabic(self) -> bool:
        return not self.text.isascii()


class _Lexicon:
    def __init__(self) -> None:
        cues = book("cues")
        self._harms = set(cues["harms"])
        self._beginnings = spelt_out(cues["beginnings"]) | {""}
        self._endings = spelt_out(cues["endings"]) | {""}
        self._longest_affix = max(map(len, self._beginnings | self._endings))
        self._words: dict[str, set[str]] = defaultdict(set)
        self._stems: dict[str, set[str]] = defaultdict(set)
        for idea, entries in (cues["harms"] | cues["contexts"]).items():
            for entry in entries.split():
                for word in spelt_out(entry.removesuffix("*")):
                    (self._stems if entry.endswith("*") else self._words)[word].add(idea)

    def read(self, word: str) -> Word:
        for text in readings(word):
            stems = [stem for stem in self._without_affixes(text) if stem in self._stems]
            if stems or text in self._words:
                ideas = set(self._words.get(text, ())).union(*(self._stems[stem] for stem in stems))
                harms = tuple(sorted(ideas & self._harms))
                return Word(text, tuple(ideas), harms, min(stems, key=len, default=text))
        return Word(word)

    def _without_affixes(self, word: str) -> list[str]:
        lengths = range(min(len(word), self._longest_affix + 1))
        rests = [word[length:] for length in lengths if word[:length] in self._beginnings]
        ends = [length for length in lengths if word[len(word) - length :] in self._endings]
        return [rest[: -length or None] for rest in rests for length in ends]


_lexicon = cache(_Lexicon)


def read_word(word: str) -> Word:
    return _lexicon().read(word)


def cues_in(text: Sequence[Word]) -> Iterator[tuple[Word, list[str]]]:
    """Each word of harm with its features, which the head of weights.tsv explains."""
    for place, cue in enumerate(text):
        if not cue.harms:
            continue
        before = text[max(place - _AROUND, 0) : place]
        after = text[place + 1 : place + 1 + _AROUND]
        setting = {"~" + idea for word in (*before, *after) for idea in word.ideas}
        setting.update(["<" + idea for word in before[-_BESIDE:] for idea in word.ideas])
        setting.update([">" + idea for word in after[:_BESIDE] for idea in word.ideas])
        # Affixes tell who does it, when, and to whom.
        setting.add("$" + cue.text.partition(cue.stem)[2])
        if cue.arabic:
            setting.add("^" + cue.text[0])
        features = ["=" + cue.text, "*" + cue.stem, *cue.harms, *setting]
        features += {"@" + word.text for word in (*before[-_BESIDE:], *after[:_BESIDE])}
        setting.update(["-" + word.text for word in before[-1:]])
        setting.update(["+" + word.text for word in after[:1]])
        yield cue, features + [harm + part for harm in cue.harms for part in setting]


@cache
def weights() -> dict[str, dict[str, float]]:
    """The weight of each feature, for "danger" and for each kind of it."""
    lines = WEIGHTS.read_text(encoding="utf-8").splitlines()
    head, *rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {
        name: {row[0]: float(row[column]) for row in rows if row[column]}
        for column, name in enumerate(head[1:], start=1)
    }


def log_odds(name: str, features: Sequence[str]) -> float:
    weight = weights()[name]
    return weight.get("bias", 0.0) + sum(filter(None, map(weight.get, features)))


def danger_in_cues(text: Sequence[Word]) -> Distress | None:
    alarming = (
        features
        for cue, features in cues_in(text)
        if log_odds("danger", features) > (_ARABIC_THRESHOLD if cue.arabic else _ENGLISH_THRESHOLD)
    )
    strongest = max(alarming, key=lambda features: log_odds("danger", features), default=None)
    return max(KINDS, key=lambda kind: log_odds(kind, strongest)) if strongest else None
