"""Map a site's category paths to topics, by the rule files and the admins' own mappings."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files

from classifier.taxonomy import default_taxonomy
from classifier.text import strip_particles, words

CategoryPath = tuple[str, ...]
# The topics that a path allows. Empty: it is known to be off topic. None: nothing is known.
Label = frozenset[str] | None

# A heading this broad is only a hint, so a name below it may lead outside it.
_BROAD = 4
_HARAKAT = re.compile("[\u064b-\u0652\u0640]")
_PREPOSITION = re.compile("[بل]....")
_AND = re.compile("[,،&/]")


@dataclass(frozen=True)
class _Name:
    terms: tuple[str, ...]
    # Where each item of "the first and the second" begins.
    joints: frozenset[int]

    @classmethod
    def parse(cls, text: str) -> "_Name":
        # Faith and oaths differ only in a hamza, which normalising would fold away, and
        # the blessing on the Prophet would read as "and forward sales".
        text = _HARAKAT.sub("", unicodedata.normalize("NFKC", text)).replace("وسلم", "")
        text = text.replace("إيمان", "إييمان").replace("أيمان", "أيماان")
        terms: list[str] = []
        joints = set()
        for word in words(_AND.sub(" and ", text)):
            term = strip_particles(word)
            if word in ("and", "و") or (word != term and word.startswith("و")):
                joints.add(len(terms))
            if word not in ("and", "و") and not word.isdigit():
                terms.append(term)
        return cls(tuple(terms), frozenset(joints))


@dataclass(frozen=True)
class _Match:
    label: Label
    joined: bool


@dataclass
class _Phrases:
    """Phrases to look for anywhere in a name, and those that count only when they stand alone."""

    anywhere: dict[tuple[str, ...], Label] = field(default_factory=dict)
    alone: dict[tuple[str, ...], Label] = field(default_factory=dict)

    def add(self, table: Mapping[str, str]) -> None:
        for slugs, phrases in table.items():
            for phrase in map(str.strip, phrases.split("|")):
                known = self.alone if phrase.startswith("=") else self.anywhere
                known[_Name.parse(phrase).terms] = _parse_label(slugs)

    def find(self, name: _Name, filler: frozenset[str]) -> list[_Match]:
        """The phrases in a name, from its beginning; the longest wins where they overlap."""
        terms, matches, start = name.terms, [], 0
        while start < len(terms):
            item_start = max((joint for joint in name.joints if joint <= start), default=0)
            leads = filler.issuperset(terms[item_start:start])
            for end in range(min(len(terms), start + 8), start, -1):
                item_end = min((joint for joint in name.joints if joint >= end), default=None)
                alone = leads and filler.issuperset(terms[end:item_end])
                phrase = terms[start:end]
                known = self.alone if alone and phrase in self.alone else self.anywhere
                if phrase not in known and _PREPOSITION.match(phrase[0]):
                    phrase = (phrase[0][1:], *phrase[1:])
                if phrase in known:
                    matches.append(_Match(known[phrase], joined=item_start > 0 and leads))
                    start = end - 1
                    break
            start += 1
        return matches


@dataclass(frozen=True)
class _Rules:
    filler: frozenset[str]
    names: _Phrases
    under: Mapping[Label, _Phrases]


def _parse_label(slugs: str) -> Label:
    if slugs == "unknown":
        return None
    return frozenset() if slugs == "none" else frozenset(_expand(slugs.split()))


def _expand(slugs: Iterable[str]) -> Iterable[str]:
    taxonomy = default_taxonomy()
    for slug in slugs:
        in_branch = [topic.slug for topic in taxonomy.topics if topic.branch == slug]
        yield from in_branch or [taxonomy.topic(slug).slug]


@cache
def _rules() -> _Rules:
    filler: set[str] = set()
    names = _Phrases()
    under: dict[Label, _Phrases] = {}
    for file in sorted(files("router.corpus").joinpath("rules").iterdir(), key=str):
        if file.name.endswith(".toml"):
            rules = tomllib.loads(file.read_text(encoding="utf-8"))
            filler.update(_Name.parse(rules["filler"]).terms)
            names.add(rules["names"])
            for labels, table in rules["under"].items():
                for slugs in labels.split("|"):
                    under.setdefault(_parse_label(slugs), _Phrases()).add(table)
    for topic in default_taxonomy().topics:
        for name in (topic.slug, topic.name_ar, topic.name_en):
            names.alone.setdefault(_Name.parse(name).terms, frozenset([topic.slug]))
    return _Rules(frozenset(filler), names, under)


@lru_cache(maxsize=50_000)
def _descend(label: Label, category: str) -> Label:
    """The label of a category, given its parent's."""
    rules, name = _rules(), _Name.parse(category)
    if label in rules.under and (exceptions := rules.under[label].find(name, rules.filler)):
        return _combine(exceptions)
    matches = rules.names.find(name, rules.filler)
    if label is not None:
        inside = [
            _Match(match.label & label, match.joined)
            for match in matches
            if match.label and match.label & label
        ]
        if inside or len(label) < _BROAD:
            matches = inside
    return _combine(matches) if matches else label


def _combine(matches: Sequence[_Match]) -> Label:
    """The first phrase is the subject. A later one adds to it after "and", or else narrows it."""
    label = matches[0].label
    for match in matches[1:]:
        if label and match.label:
            label = label | match.label if match.joined else label & match.label or label
    return label


def label_of_path(path: CategoryPath, chosen: Mapping[CategoryPath, Label] | None = None) -> Label:
    """Walk from the root. `chosen` holds admins' mappings, which override the rules above them."""
    label = None
    for depth, category in enumerate(path, 1):
        if chosen and path[:depth] in chosen:
            label = chosen[path[:depth]]
        else:
            label = _descend(label, category)
    return label


def topics_of_paths(
    paths: Iterable[Sequence[str]], chosen: Mapping[CategoryPath, Label] | None = None
) -> list[str]:
    """The topics that a fatwa's paths allow. A coarse path yields to a finer one inside it."""
    labels = [label for path in paths if (label := label_of_path(tuple(path), chosen))]
    finest = [label for label in labels if not any(other < label for other in labels)]
    return sorted(frozenset().union(*finest))
