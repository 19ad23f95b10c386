"""fatawapedia.com, found through its category pages."""

from crawler.items import LayoutError
from crawler.labels import Pair, bare_answer, bare_question
from crawler.page import Page
from crawler.sites.base import Reading, Site
from crawler.text import text_of


class Fatawapedia(Site):
    name = "fatawapedia"
    address = "https://fatawapedia.com"
    start_pages = ("/",)
    listing_links = "a[href]:not(#content_cat > div > a)"
    listing_pattern = r"^/\d+-[^/?]+(?:/page/\d+)?/?$"
    fatwa_links = "#content_cat > div > a"

    def read(self, page: Page) -> Reading:
        # Question, answer and source: each block has a caption, then its text.
        blocks = page.all("#content_item h1 ~ :has(> p + p)")
        if not blocks:
            raise LayoutError("question")
        for block in blocks:
            block.css("p")[0].decompose()
        question, answer, source = [*map(text_of, blocks), "", ""][:3]
        return Reading(
            title=page.line("#content_item h1"),
            pairs=[Pair(bare_question(question), bare_answer(answer))],
            categories=[page.lines("#content_item > :first-child a")],
            mufti=" ".join(source.split()),
        )
