"""binothaimeen.net, read from the HTML edition that it keeps beside its JavaScript app."""

from crawler.labels import mark_labels, split_pairs
from crawler.page import Page
from crawler.sites.base import Reading, Site
from crawler.text import line_of, text_of

_BODY = "#view-list-body-body"


class Binothaimeen(Site):
    name = "binothaimeen"
    address = "https://old.binothaimeen.net"
    checked_on_real_pages = True
    # Some recordings have no transcript.
    answer_patience = 500
    start_pages = ("/content/Menu/ftawa",)
    listing_links = "a.item-series-link, .pager li.next a"
    fatwa_links = "a.type-list-item-title"
    fatwa_pattern = r"^/content/(\d+)"

    def read(self, page: Page) -> Reading:
        body = page.require("question", _BODY)
        page.drop(f"#mat-parts-c, {_BODY} a.classname, {_BODY} a[href*='Download/']")
        mark_labels(body.css(".sidetitle"))
        return Reading(
            title=page.line("#view-list-body-title"),
            pairs=split_pairs(text_of(body)),
            categories=[
                [line_of(link) for link in row.css("a.tidlikn")]
                for row in page.all("div.item-term")
                # The series (a programme, then its tape) says nothing of the topic.
                if "السلسلة" not in line_of(row.css_first(".voclink"))
            ],
            mufti="محمد بن صالح العثيمين",
        )
