"""Read schema.org's QAPage and BreadcrumbList, as JSON-LD or as microdata."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborNode

from crawler.page import Page, route_of
from crawler.text import line_of, text_of

_QUESTION = "[itemtype$='/Question']"
_ANSWERS = ("[itemprop~=acceptedAnswer]", "[itemprop~=suggestedAnswer]")
_MARKUP = re.compile(r"</[a-z][a-z0-9]*>|<br ?/?>|&#?\w+;", re.IGNORECASE)
# JSON can spell these, though no text holds them.
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_HOME = re.compile(r"/(?:[a-z]{2}/?)?")


@dataclass(frozen=True, slots=True)
class Entry:
    title: str
    question: str
    answer: str
    author: str
    date: str


def entries(page: Page) -> list[Entry]:
    """The page's questions. Microdata is preferred: JSON-LD usually loses the paragraphs."""
    marked_up = [entry for entry in map(_microdata_entry, page.all(_QUESTION)) if entry.question]
    return marked_up or [_linked_entry(node) for node in _linked(page, "Question")]


def breadcrumbs(page: Page) -> list[list[str]]:
    """Each trail's names, less the home page and the page itself."""
    trails = [
        [
            (line_of(crumb), link.attrs.sget("href") if (link := crumb.css_first("a")) else "")
            for crumb in trail.css("[itemprop=itemListElement]")
        ]
        for trail in page.all("[itemtype$='/BreadcrumbList']")
    ] or [
        [_linked_crumb(crumb) for crumb in _objects(trail.get("itemListElement"))]
        for trail in _linked(page, "BreadcrumbList")
    ]
    here = route_of(page.url)
    return [
        [
            name
            for name, href in trail
            if href.partition("#")[0]
            and route_of(href) != here
            and not _HOME.fullmatch(route_of(href))
        ]
        for trail in trails
    ]


def _microdata_entry(scope: LexborNode) -> Entry:
    answer = next((node for css in _ANSWERS if (node := scope.css_first(css))), None)
    return Entry(
        title=_property(scope, "name"),
        question=_property(scope, "text") or _property(scope, "name"),
        answer=_property(answer, "text") if answer else "",
        author=_property(answer, "author") if answer else "",
        date=_property(scope, "datePublished") or _property(scope, "dateCreated"),
    )


def _property(scope: LexborNode, name: str) -> str:
    """A property of the item itself, not of an answer or a comment nested in it."""
    for node in scope.css(f"[itemprop~={name}]"):
        owner = node.parent
        while owner and owner.mem_id != scope.mem_id and "itemscope" not in owner.attrs:
            owner = owner.parent
        if owner and owner.mem_id == scope.mem_id:
            return node.attrs.sget("content") or node.attrs.sget("datetime") or text_of(node)
    return ""


def _linked(page: Page, kind: str) -> Iterator[dict[str, Any]]:
    for script in page.all("script[type='application/ld+json']"):
        # Sites often paste raw newlines into these strings; a broken block is passed over.
        with suppress(ValueError):
            yield from _typed(json.loads(script.text(), strict=False), kind)


def _typed(value: object, kind: str) -> Iterator[dict[str, Any]]:
    for node in _objects(value):
        stated = node.get("@type")
        if kind in (stated if isinstance(stated, list) else [stated]):
            yield node
        else:
            yield from _typed(node.get("@graph") or node.get("mainEntity"), kind)


def _objects(value: object) -> list[dict[str, Any]]:
    return [node for node in (value if isinstance(value, list) else [value]) if type(node) is dict]


def _linked_entry(node: dict[str, Any]) -> Entry:
    answers = _objects(node.get("acceptedAnswer") or node.get("suggestedAnswer"))
    answer = answers[0] if answers else {}
    authors = _objects(answer.get("author"))
    return Entry(
        title=_plain(node.get("name")),
        question=_plain(node.get("text")) or _plain(node.get("name")),
        answer=_plain(answer.get("text")),
        author=_plain(authors[0].get("name") if authors else answer.get("author")),
        date=_plain(node.get("datePublished") or node.get("dateCreated")),
    )


def _linked_crumb(crumb: dict[str, Any]) -> tuple[str, str]:
    item = crumb.get("item")
    if isinstance(item, dict):
        return _plain(crumb.get("name") or item.get("name")), str(item.get("@id", ""))
    return _plain(crumb.get("name")), str(item or "")


def _plain(value: object) -> str:
    if not isinstance(value, str):
        return ""
    value = _UNSTORABLE.sub("", value)
    return Page("", value).text("body") if _MARKUP.search(value) else value.strip()
