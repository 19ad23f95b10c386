"""The branches and topics that questions are sorted into."""

import csv
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files

from classifier.errors import InvalidTaxonomy, UnknownTopic


@dataclass(frozen=True)
class Branch:
    slug: str
    name_ar: str
    name_en: str


@dataclass(frozen=True)
class Topic:
    slug: str
    branch: str
    name_ar: str
    name_en: str
    covers: str


@dataclass(frozen=True)
class Taxonomy:
    """The topics in use. A retired topic is simply absent; a merged one is a key of `merged`."""

    branches: tuple[Branch, ...]
    topics: tuple[Topic, ...]
    merged: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not self.topics:
            raise InvalidTaxonomy("A taxonomy needs at least one topic.")
        for slug, count in Counter(self.slugs).items():
            if count > 1:
                raise InvalidTaxonomy(f"The topic '{slug}' is listed {count} times.")
        branches = {branch.slug for branch in self.branches}
        for topic in self.topics:
            if topic.branch not in branches:
                raise InvalidTaxonomy(
                    f"The topic '{topic.slug}' is in an unknown branch, '{topic.branch}'."
                )

    @cached_property
    def slugs(self) -> tuple[str, ...]:
        return tuple(topic.slug for topic in self.topics)

    @cached_property
    def positions(self) -> Mapping[str, int]:
        """Each topic's place in `topics`, which is also its column in a model's scores."""
        return {slug: position for position, slug in enumerate(self.slugs)}

    def topic(self, slug: str) -> Topic:
        if slug not in self.positions:
            raise UnknownTopic(f"There is no topic '{slug}'.")
        return self.topics[self.positions[slug]]

    def resolve(self, slug: str) -> str | None:
        """The topic that `slug` stands for after any merges; None if it is retired or unknown."""
        # Bounded, so that merges that form a ring end as "unknown".
        for _ in range(len(self.merged) + 1):
            if slug in self.positions:
                return slug
            slug = self.merged.get(slug, slug)
        return None

    def resolve_all(self, slugs: Iterable[str]) -> tuple[str, ...]:
        """The distinct topics in use that a label allows."""
        return tuple(dict.fromkeys(filter(None, map(self.resolve, slugs))))


@cache
def default_taxonomy() -> Taxonomy:
    """The 52 topics in 9 branches that a new desk starts with."""
    table = files("classifier").joinpath("taxonomy.tsv").read_text(encoding="utf-8")
    rows = list(csv.DictReader(table.splitlines(), delimiter="\t"))
    branches = (Branch(row["branch"], row["branch_ar"], row["branch_en"]) for row in rows)
    topics = (
        Topic(row["topic"], row["branch"], row["topic_ar"], row["topic_en"], row["covers"])
        for row in rows
    )
    return Taxonomy(tuple(dict.fromkeys(branches)), tuple(topics))
