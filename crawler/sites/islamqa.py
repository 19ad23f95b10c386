"""islamqa.info, in Arabic and in English, found through its sitemaps."""

import re

from crawler import schema_org
from crawler.dates import read_date
from crawler.items import LayoutError
from crawler.labels import Pair, bare_answer, bare_question
from crawler.page import Page
from crawler.sites.base import Reading, Site
from crawler.text import line_of, text_of

_TOPIC = re.compile(r"/categories/topics/\d")


class Islamqa(Site):
    name = "islamqa"
    address = "https://islamqa.info"
    checked_on_real_pages = True
    sitemaps = ("/sitemaps/sitemap-index.xml",)
    sitemap_pattern = r"/ar/answers/|fatawa-ar-"
    fatwa_pattern = r"^/ar/(?:answers/)?(\d+)"

    def read(self, page: Page) -> Reading:
        page.drop("#toc_container")
        stated = next(iter(schema_org.entries(page)), schema_org.Entry("", "", "", "", ""))
        question = page.text("[data-sut=question-number] + div", ".single_fatwa__question")
        # A summary may stand before the answer, in a block of the same kind.
        blocks = page.all("[data-sut=answer-text], .single_fatwa__answer__body")
        answer = max(map(text_of, blocks), key=len, default="")
        if not (question or stated.question):
            raise LayoutError("question")
        dates = (
            page.line("time[data-sut=publication-date]"),
            *page.lines(".level-item"),
            stated.date,
        )
        return Reading(
            title=page.line("h1[data-sut=question-title]", ".single-layout__title h1", "h1.title")
            or stated.title,
            pairs=[
                Pair(
                    bare_question(question or stated.question), bare_answer(answer or stated.answer)
                )
            ],
            categories=_topics(page),
            mufti=page.line("[data-sut=fatwa-source]", "span.has-text-muted + *"),
            date=next(filter(read_date, dates), ""),
        )


class IslamqaEnglish(Islamqa):
    name = "islamqa-en"
    checked_on_real_pages = False
    sitemap_pattern = r"/en/answers/|fatawa-en-"
    fatwa_pattern = r"^/en/(?:answers/)?(\d+)"


def _topics(page: Page) -> list[list[str]]:
    paths = [
        [line_of(link) for link in trail.css("a") if _TOPIC.search(link.attrs.sget("href"))]
        for trail in page.all("ol[aria-label=breadcrumb], [itemtype*=BreadcrumbList], .breadcrumb")
    ]
    named = {name for path in paths for name in path}
    return paths + [[name] for name in page.lines("a[data-gtm=link-topic]") if name not in named]
