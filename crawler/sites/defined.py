"""A site that an operator describes with addresses and selectors instead of code."""

import re
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from selectolax.lexbor import SelectolaxError

from crawler import schema_org
from crawler.items import LayoutError
from crawler.labels import Pair, bare_answer, bare_question, split_pairs
from crawler.page import Page
from crawler.sites.base import Reading, Site, check_address
from crawler.text import line_of, text_of


def _check_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,39}", name):
        raise ValueError("use up to 40 lower-case letters, digits, dots, hyphens or underscores")
    return name


def _check_selector(selector: str) -> str:
    try:
        if selector:
            Page("", "").all(selector)
    except SelectolaxError:
        raise ValueError("it is not a CSS selector") from None
    return selector


def _check_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error:
        raise ValueError("it is not a regular expression") from None
    if "://" in pattern:
        raise ValueError("a pattern is matched against the path, so leave out the scheme and host")
    return pattern


Address = Annotated[str, AfterValidator(check_address)]
Selector = Annotated[str, AfterValidator(_check_selector)]
Pattern = Annotated[str, AfterValidator(_check_pattern)]


class SiteDefinition(BaseModel):
    """With neither `question` nor `body`, pages are read as schema.org QAPage."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, str_max_length=2000
    )

    name: Annotated[str, AfterValidator(_check_name)]
    sitemap: Address | None = None
    start_page: Address | None = None
    fatwa_pattern: Pattern = ""
    fatwa_links: Selector = ""
    listing_pattern: Pattern = ""
    question: Selector = ""
    answer: Selector = ""
    body: Selector = ""
    title: Selector = ""
    categories: Selector = ""
    mufti: Selector = ""
    date: Selector = ""
    remove: Selector = ""
    delay: float = Field(default=Site.delay, ge=0, le=600)

    @model_validator(mode="after")
    def _can_be_crawled(self) -> Self:
        if not (self.sitemap or self.start_page):
            raise ValueError("give a sitemap or a start page")
        if self.start_page and not (self.fatwa_pattern or self.fatwa_links):
            raise ValueError("a start page needs a fatwa pattern or a selector for fatwa links")
        if self.body and (self.question or self.answer):
            raise ValueError("give either a body selector, or question and answer selectors")
        if self.answer and not self.question:
            raise ValueError("an answer selector needs a question selector")
        return self


class DefinedSite(Site):
    def __init__(self, definition: SiteDefinition) -> None:
        self.definition = definition
        self.name = definition.name
        self.delay = definition.delay
        self.sitemaps = [definition.sitemap] if definition.sitemap else []
        self.start_pages = [definition.start_page] if definition.start_page else []
        entrance = urlsplit([*self.start_pages, *self.sitemaps][0])
        self.address = f"{entrance.scheme}://{entrance.netloc}"
        self.fatwa_pattern = definition.fatwa_pattern
        self.fatwa_links = definition.fatwa_links or Site.fatwa_links
        self.listing_pattern = definition.listing_pattern
        if definition.question and not definition.answer:
            self.answer_patience = None

    def read(self, page: Page) -> Reading:
        selectors = self.definition
        if selectors.remove:
            page.drop(selectors.remove)
        entries = schema_org.entries(page)
        stated = entries[0] if len(entries) == 1 else schema_org.Entry("", "", "", "", "")
        return Reading(
            pairs=self._pairs(page, entries),
            title=page.line(selectors.title)
            if selectors.title
            else stated.title or page.line("h1"),
            categories=self._categories(page),
            mufti=page.line(selectors.mufti) if selectors.mufti else stated.author,
            date=self._date(page) if selectors.date else stated.date,
        )

    def _pairs(self, page: Page, entries: list[schema_org.Entry]) -> list[Pair]:
        selectors = self.definition
        if selectors.body:
            return split_pairs(text_of(page.require("body", selectors.body)))
        if selectors.question:
            found = self._selected(page)
        else:
            found = [Pair(entry.question, entry.answer) for entry in entries]
        if not found:
            raise LayoutError("question")
        return [Pair(bare_question(pair.question), bare_answer(pair.answer)) for pair in found]

    def _selected(self, page: Page) -> list[Pair]:
        """Answers go with the question before them, so an unanswered one shifts nothing."""
        selectors = self.definition
        questions = {node.mem_id for node in page.all(selectors.question)}
        found: list[tuple[list[str], list[str]]] = []
        previous_parent = None
        for node in page.all(", ".join(filter(None, (selectors.question, selectors.answer)))):
            if node.mem_id not in questions:
                if found:
                    found[-1][1].append(text_of(node))
                continue
            parent = node.parent.mem_id if node.parent else None
            # Neighbouring paragraphs are one question.
            if not (found and node.tag == "p" and parent == previous_parent and not found[-1][1]):
                found.append(([], []))
            found[-1][0].append(text_of(node))
            previous_parent = parent
        return [Pair("\n\n".join(asked), "\n\n".join(said)) for asked, said in found]

    def _categories(self, page: Page) -> list[list[str]]:
        """Each match is one path: the links inside it, or else its own text."""
        if not self.definition.categories:
            return schema_org.breadcrumbs(page)
        return [
            [line_of(link) for link in node.css("a") if link.attrs.get("href") != "/"]
            or [line_of(node)]
            for node in page.all(self.definition.categories)
        ]

    def _date(self, page: Page) -> str:
        node = page.first(self.definition.date)
        return (node and node.attrs.sget("datetime")) or page.line(self.definition.date)
