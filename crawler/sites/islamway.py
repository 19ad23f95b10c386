"""ar.islamway.net, whose fatwa markup is inferred from the site's other sections."""

from crawler import schema_org
from crawler.items import LayoutError
from crawler.labels import Pair, split_pairs
from crawler.page import Page
from crawler.sites.base import Reading, Site
from crawler.text import text_of


class Islamway(Site):
    name = "islamway"
    address = "https://ar.islamway.net"
    start_pages = ("/fatawa",)
    listing_pattern = r"^/fatawa(?:/source/[^?]*)?/?(?:\?page=\d+)?$"
    fatwa_pattern = r"^/fatwa/(\d+)"

    def read(self, page: Page) -> Reading:
        mufti, date = page.line("h3.user-name"), page.line("span.darker")
        page.drop("h3.user-name, span.darker")
        panels = (split_pairs(text_of(panel)) for panel in page.all("div.iw-panel, article"))
        pairs = [Pair(entry.question, entry.answer) for entry in schema_org.entries(page)]
        pairs = pairs or next(filter(None, panels), [])
        if not pairs:
            raise LayoutError("question")
        return Reading(title=page.line("h1"), pairs=pairs, mufti=mufti, date=date)
