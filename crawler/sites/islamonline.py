"""fiqh.islamonline.net, found through its category pages."""

from crawler.labels import Pair, split_pairs
from crawler.page import Page
from crawler.sites.base import Reading, Site
from crawler.text import text_of


class Islamonline(Site):
    name = "islamonline"
    address = "https://fiqh.islamonline.net"
    start_pages = ("/",)
    listing_pattern = r"^/(?:category/[^?]+|page/\d+/?)$"
    fatwa_pattern = r"^/([^/?]*[ء-ي][^/?]*)/?$"

    def read(self, page: Page) -> Reading:
        body = text_of(page.require("answer", "article#article", "[itemprop=articleBody]"))
        title = page.line("h1[itemprop~=headline]", "h1")
        labelled = split_pairs(body)
        # Most articles have no question but their title; a labelled one must open the article.
        opens = labelled and body.find(labelled[0].question[:40]) < 40
        return Reading(
            title=title,
            pairs=labelled if opens else [Pair(title, body)],
            categories=[page.lines("nav#breadcrumb a[href*='/category/']")],
            date=page.line("meta[property='article:published_time']"),
        )
