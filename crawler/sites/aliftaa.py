"""aliftaa.jo, Jordan's fatwa office, found by counting up to the newest id on its home page."""

import re
from urllib.parse import urljoin

from crawler.labels import Pair, bare_answer, bare_question
from crawler.page import Page
from crawler.sites.base import Reading, Site
from crawler.text import line_of, text_of

# Far above the site's size, so that one stray link cannot start a crawl without end.
_HIGHEST_ID = 20_000


class Aliftaa(Site):
    name = "aliftaa"
    address = "https://www.aliftaa.jo"
    start_pages = ("/",)
    fatwa_pattern = r"^/fatwa/(\d+)|^/question\d?\.aspx\?(?:.*&)?questionid=(\d+)"
    # Ids have gaps, and a missing one may answer with an empty page.
    patience = 400

    def fatwa_urls(self, page: Page) -> list[str]:
        ids = (int(self.page_id(url) or 0) for url in super().fatwa_urls(page))
        newest = max((number for number in ids if number <= _HIGHEST_ID), default=0)
        return [urljoin(page.url, f"/Question.aspx?QuestionId={n + 1}") for n in range(newest)]

    def listing_urls(self, page: Page, *, nothing_new: bool) -> list[str]:
        return []

    def read(self, page: Page) -> Reading:
        question = page.require("question", "#txtQuestionText")
        whole = page.text("body")
        categories = page.all("a[href*='CatQuestion.aspx' i]")
        return Reading(
            title=page.line("title").partition("-")[2].strip(),
            pairs=[Pair(bare_question(text_of(question)), bare_answer(page.text("#txtBody")))],
            # Several such links are a menu; a single one is the fatwa's own category.
            categories=[[line_of(categories[0])]] if len(categories) == 1 else [],
            mufti=_labelled("اسم المفتي|المفتي", whole),
            date=_labelled("التاريخ", whole),
        )


def _labelled(label: str, text: str) -> str:
    found = re.search(rf"^(?:{label}) ?:\s*(.+)", text, re.MULTILINE)
    return found[1] if found else ""
