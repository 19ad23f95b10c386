"""islamweb.net, found through its listings, which put the newest first."""

import re

from crawler.dates import read_date
from crawler.items import LayoutError
from crawler.labels import Pair, bare_answer, bare_question, mark_labels, split_pairs
from crawler.page import Page
from crawler.sites.base import Reading, Site
from crawler.text import line_of, text_of

_ANSWER = "[itemprop=acceptedAnswer]"
_HEADING = "h3.mainitemtitle2"
_CATEGORY = re.compile(r"/fatawa/\d|FatwaCategory", re.IGNORECASE)


class Islamweb(Site):
    name = "islamweb"
    address = "https://www.islamweb.net"
    checked_on_real_pages = True
    start_pages = ("/ar/fatawa/",)
    listing_links = "ul.pagination a, ul.tree a"
    listing_pattern = r"^/ar/fatawa/"
    fatwa_links = "li .top-item h2 a, ul.oneitems > li h2 a"
    fatwa_pattern = r"/fatwa/(\d+)|(?:showfatwa|print\.php|printfatwa).*?[?&](?:fatwa)?id=(\d+)"

    def listing_urls(self, page: Page, *, nothing_new: bool) -> list[str]:
        return [] if nothing_new else super().listing_urls(page, nothing_new=False)

    def read(self, page: Page) -> Reading:
        page.drop(".links-shares, .static-nums, .linkedtab, #tab_container")
        dates = (
            page.line("meta[itemprop=datePublished]"),
            *page.lines(".item-fatwa .footer-item samp, .mainitemdetails"),
            page.line("meta[itemprop=dateCreated]"),
        )
        crumbs = page.all("[itemtype*=BreadcrumbList] a") or page.all("section ol li a")
        return Reading(
            title=page.line(".item-fatwa .top-item h2", "h1[itemprop=name]", "title"),
            categories=[[line_of(a) for a in crumbs if _CATEGORY.search(a.attrs.sget("href"))]],
            mufti="مركز الفتوى",
            date=next(filter(read_date, dates), ""),
            pairs=_marked_up_pair(page) or _headed_pairs(page),
        )


def _marked_up_pair(page: Page) -> list[Pair]:
    question = page.first(
        f".quest-fatwa:not({_ANSWER}) [itemprop=text]",
        f"[itemprop=mainEntity] [itemprop=text]:not({_ANSWER} *)",
    )
    if question is None:
        return []
    answer = page.text(f"{_ANSWER} [itemprop=text]", _ANSWER)
    return [Pair(bare_question(text_of(question)), bare_answer(answer))]


def _headed_pairs(page: Page) -> list[Pair]:
    """Earlier layouts and the print view have only the two headings to go by."""
    blocks = page.all(f".mainitem:has({_HEADING})")
    if blocks:
        mark_labels(page.all(_HEADING))
        pairs = split_pairs("\n\n".join(map(text_of, blocks[:2])))
    else:
        pairs = split_pairs(page.text("body")) if "print" in page.url.lower() else []
    if not pairs:
        raise LayoutError("question")
    return pairs
