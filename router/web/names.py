"""The names of topics, languages, countries and madhhabs, in the reader's language."""

from babel import Locale
from flask import g

from classifier.taxonomy import Branch, default_taxonomy
from router.topics.catalogue import all_topics, current_taxonomy
from router.topics.models import StoredTopic
from router.web.context import current_db
from router.web.labels import MADHHABS
from router.web.language import _, current_locale

Choices = list[tuple[str, str]]


def topic_name(slug: str | None) -> str:
    """A topic's or a branch's name, even if it has since been merged or retired."""
    if "topic_names" not in g:
        subjects: list[Branch | StoredTopic] = [*default_taxonomy().branches]
        subjects += all_topics(current_db())
        g.topic_names = {each.slug: getattr(each, f"name_{current_locale()}") for each in subjects}
    return str(g.topic_names.get(slug, slug or _("No topic yet")))


def topic_choices() -> list[tuple[str, Choices]]:
    """The topics in use under their branches' names, as the `select` macro takes them."""
    taxonomy = current_taxonomy(current_db())
    return [
        (
            topic_name(branch.slug),
            [(t.slug, topic_name(t.slug)) for t in taxonomy.topics if t.branch == branch.slug],
        )
        for branch in taxonomy.branches
    ]


def language_name(code: str) -> str:
    if code == "other":
        return _("Unknown language")
    return str(Locale(current_locale()).languages.get(code, code))


def country_name(code: str) -> str:
    return str(Locale(current_locale()).territories.get(code.upper(), code))


def madhhab_name(slug: str) -> str:
    return _(MADHHABS[slug]) if slug in MADHHABS else slug


def madhhab_choices() -> Choices:
    return [(slug, madhhab_name(slug)) for slug in MADHHABS]
