"""Category paths that no rule maps, and the admins' own mappings of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import Session

from router.accounts.models import User
from router.corpus.categories import CategoryPath, Label, label_of_path, topics_of_paths
from router.corpus.models import Fatwa, Filing, PathMapping
from router.corpus.records import key_of
from router.database import lock
from router.errors import InvalidInput, NotFound
from router.oversight.audit import audit
from router.topics.catalogue import current_taxonomy, topic_in_use

CORPUS_LOCK = "corpus"


@dataclass(frozen=True)
class UnmappedPath:
    source: str
    path: CategoryPath
    fatwas: int


def unmapped_paths(db: Session) -> list[UnmappedPath]:
    """The paths of fatwas that have no topic, commonest first, bar those known to be off topic."""
    taxonomy, chosen = current_taxonomy(db), chosen_labels(db)
    counts: Counter[tuple[str, CategoryPath]] = Counter()
    for filing, fatwas in filing_sizes(db):
        if not filing.topics_given and not taxonomy.resolve_all(filing.topics):
            for path in map(tuple, filing.categories):
                if label_of_path(path, chosen.get(filing.source)) != frozenset():
                    counts[filing.source, path] += fatwas
    ranked = sorted(counts.items(), key=lambda counted: (-counted[1], counted[0]))
    return [UnmappedPath(source, path, fatwas) for (source, path), fatwas in ranked]


def filing_sizes(db: Session) -> Iterator[tuple[Filing, int]]:
    """Each filing in use, with how many fatwas it has."""
    count = sa.func.count().label("fatwas")
    sizes = sa.select(Fatwa.filing_key, count).group_by(Fatwa.filing_key).subquery()
    query = sa.select(Filing, sizes.c.fatwas).join(sizes, sizes.c.filing_key == Filing.key)
    return ((filing, fatwas) for filing, fatwas in db.execute(query))


def path_mappings(db: Session) -> list[PathMapping]:
    return sorted(db.scalars(sa.select(PathMapping)), key=lambda each: (each.source, each.path))


def chosen_labels(db: Session) -> dict[str, dict[CategoryPath, Label]]:
    """The admins' mappings, by source."""
    chosen: dict[str, dict[CategoryPath, Label]] = {}
    for mapping in path_mappings(db):
        chosen.setdefault(mapping.source, {})[tuple(mapping.path)] = frozenset(mapping.topics)
    return chosen


def map_path(
    db: Session, source: str, path: Sequence[str], topics: Sequence[str], actor: User | None = None
) -> int:
    """Give a source's path, and the paths below it, these topics or branches; none: off topic.

    Returns how many fatwas were relabelled. Topics that a file or a mufti gave are left alone.
    """
    if not path:
        raise InvalidInput("Choose a category path to map.")
    taxonomy = current_taxonomy(db)
    slugs: set[str] = set()
    for slug in topics:
        in_branch = [topic.slug for topic in taxonomy.topics if topic.branch == slug]
        slugs.update(in_branch or [topic_in_use(db, slug).slug])
    lock(db, CORPUS_LOCK)
    key = key_of(source, list(path))
    db.merge(PathMapping(key=key, source=source, path=list(path), topics=sorted(slugs)))
    audit(db, actor, "path.mapped", source=source, path=list(path), topics=sorted(slugs))
    return relabel(db)


def unmap_path(db: Session, source: str, path: Sequence[str], actor: User | None = None) -> int:
    """Hand a path back to the rules. Returns how many fatwas were relabelled."""
    lock(db, CORPUS_LOCK)
    mapping = db.get(PathMapping, key_of(source, list(path)))
    if mapping is None:
        raise NotFound("No admin has mapped this path.")
    db.delete(mapping)
    audit(db, actor, "path.unmapped", source=source, path=list(path))
    return relabel(db)


def relabel(db: Session) -> int:
    """Bring mapped topics up to date with the rules and mappings; returns how many changed."""
    chosen = chosen_labels(db)
    changed = []
    for filing in db.scalars(sa.select(Filing).where(~Filing.topics_given)):
        topics = topics_of_paths(filing.categories, chosen.get(filing.source))
        if topics != filing.topics:
            filing.topics = topics
            changed.append(filing.key)
    return db.scalar(sa.select(sa.func.count()).where(Fatwa.filing_key.in_(changed))) or 0
