"""Renames, adds, merges and retires topics.

Questions, specialities and corpus labels keep the slugs they were given; each is read through
`Taxonomy.resolve`, so a merge rewrites no history.
"""

import re

from sqlalchemy.orm import Session

from router import wording
from router.accounts.models import User
from router.errors import Conflict, InvalidInput
from router.jobs.waking import wake
from router.oversight.audit import audit
from router.questions.history import lock_desk
from router.topics.catalogue import all_topics, current_taxonomy, topic_in_use
from router.topics.models import StoredTopic

_SLUG = re.compile("[a-z][a-z0-9-]{1,59}")


def add_topic(
    db: Session, slug: str, branch: str, name_ar: str, name_en: str, covers: str, actor: User | None
) -> None:
    lock_desk(db)
    branches = {each.slug for each in current_taxonomy(db).branches}
    if not _SLUG.fullmatch(slug):
        raise InvalidInput("A slug is 2 to 60 small Latin letters, digits and hyphens.")
    if branch not in branches:
        raise InvalidInput("There is no branch {branch}.", branch=branch)
    topics = all_topics(db)
    if slug in branches or any(topic.slug == slug for topic in topics):
        raise Conflict("The slug {slug} is taken.", slug=slug)
    db.add(
        StoredTopic(
            slug=slug,
            position=len(topics),
            branch=branch,
            name_ar=wording.name(name_ar),
            name_en=wording.name(name_en),
            covers=wording.storable(covers, 1000),
        )
    )
    _changed(db, actor, "topic.added", slug=slug)


def rename_topic(db: Session, slug: str, name_ar: str, name_en: str, actor: User | None) -> None:
    topic = _locked(db, slug)
    was = [topic.name_ar, topic.name_en]
    topic.name_ar, topic.name_en = wording.name(name_ar), wording.name(name_en)
    _changed(db, actor, "topic.renamed", slug=topic.slug, was=was)


def merge_topic(db: Session, slug: str, into: str, actor: User | None) -> None:
    topic, target = _locked(db, slug), topic_in_use(db, into)
    if topic.slug == target.slug:
        raise InvalidInput("A topic cannot be merged into itself.")
    topic.in_use, topic.merged_into = False, target.slug
    _changed(db, actor, "topic.merged", slug=topic.slug, into=target.slug)


def retire_topic(db: Session, slug: str, actor: User | None) -> None:
    topic = _locked(db, slug)
    if len(current_taxonomy(db).topics) <= 2:
        raise Conflict("The desk must keep at least two topics.")
    topic.in_use = False
    _changed(db, actor, "topic.retired", slug=topic.slug)


def _locked(db: Session, slug: str) -> StoredTopic:
    lock_desk(db)
    db.info.pop("taxonomy", None)
    return db.get_one(StoredTopic, topic_in_use(db, slug).slug)


def _changed(db: Session, actor: User | None, action: str, **detail: object) -> None:
    db.flush()
    db.info.pop("taxonomy", None)
    audit(db, actor, action, **detail)
    wake(db, "route")
