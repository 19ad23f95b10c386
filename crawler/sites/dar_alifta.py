"""dar-alifta.org, Egypt's fatwa office, found through its sitemap."""

import re

from selectolax.lexbor import LexborNode

from crawler import schema_org
from crawler.items import LayoutError
from crawler.labels import Pair, bare_answer, bare_question, mark_labels, split_pairs
from crawler.page import Page
from crawler.sites.base import Reading, Site
from crawler.text import line_of, text_of

_RELATED = re.compile(r"^اقرأ أيض(?:اً|ًا|ا) ?(?::|$).*", re.MULTILINE | re.DOTALL)
_DATE = re.compile(r"تاريخ الفتوى\s*:?\s*(.+)")


class DarAlifta(Site):
    name = "dar-alifta"
    address = "https://www.dar-alifta.org"
    sitemaps = ("/ar/sitemap.xml",)
    fatwa_pattern = r"^/ar/(?:fatwa/details/|fatawa/|viewfatwa\.aspx\?(?:.*&)?id=)(\d+)"

    def read(self, page: Page) -> Reading:
        date = _DATE.search(page.text("body"))
        names = (node for node in page.all("span.text-gold + span") if _follows_mufti_label(node))
        return Reading(
            title=page.line("div.fatwa-details h2", "h1"),
            categories=schema_org.breadcrumbs(page),
            mufti=line_of(next(names, None)),
            date=date[1] if date else "",
            pairs=[Pair(pair.question, _without_summary(pair.answer)) for pair in _pairs(page)],
        )


def _follows_mufti_label(node: LexborNode) -> bool:
    label = node.prev
    while label is not None and not label.is_element_node:
        label = label.prev
    return line_of(label).startswith("من فتاوى")


def _pairs(page: Page) -> list[Pair]:
    if body := page.first("div.question-answer"):
        for label in body.css("label"):
            label.insert_before(label.parser.create_node("br"))
        mark_labels(body.css("label"))
        return split_pairs(_RELATED.sub("", text_of(body)))
    # The layout of early 2025.
    question = bare_question(page.text("label.Questionlbl")) or page.text("label.Questionlbl + *")
    if question:
        return [Pair(question, bare_answer(page.text("article#shortquestion")))]
    raise LayoutError("question")


def _without_summary(answer: str) -> str:
    """A short answer may stand before the detailed one, which then repeats it word for word."""
    summary, _, rest = answer.partition("\n\n")
    return rest if len(summary) > 40 and summary in rest else answer
