"""Reads the desk's topics."""

from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy.orm import Session

from classifier.taxonomy import Taxonomy, Topic, default_taxonomy
from router.errors import InvalidInput
from router.topics.models import StoredTopic


def all_topics(db: Session) -> list[StoredTopic]:
    """Every topic there has been, in the order of the fiqh books."""
    return list(db.scalars(sa.select(StoredTopic).order_by(StoredTopic.position)))


def current_taxonomy(db: Session) -> Taxonomy:
    """The topics in use, read once a transaction."""
    if "taxonomy" not in db.info:
        rows = db.execute(sa.select(StoredTopic.__table__).order_by(StoredTopic.position)).all()
        db.info["taxonomy"] = Taxonomy(
            default_taxonomy().branches,
            tuple(
                Topic(r.slug, r.branch, r.name_ar, r.name_en, r.covers) for r in rows if r.in_use
            ),
            {r.slug: r.merged_into for r in rows if r.merged_into},
        )
    taxonomy: Taxonomy = db.info["taxonomy"]
    return taxonomy


def topic_in_use(db: Session, slug: str) -> Topic:
    """The topic that a slug stands for today."""
    taxonomy = current_taxonomy(db)
    if (resolved := taxonomy.resolve(slug)) is None:
        raise InvalidInput("There is no topic {slug}.", slug=slug)
    return taxonomy.topic(resolved)


def resolved_probabilities(
    taxonomy: Taxonomy, probabilities: Mapping[str, float]
) -> dict[str, float]:
    """Merged topics' probabilities added together, and retired ones' dropped."""
    resolved: dict[str, float] = {}
    for slug, probability in probabilities.items():
        if topic := taxonomy.resolve(slug):
            resolved[topic] = resolved.get(topic, 0.0) + probability
    return resolved
