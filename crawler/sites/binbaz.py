"""binbaz.org.sa, found through its four collections, which grow at the end."""

import re

from selectolax.lexbor import LexborNode

from crawler.items import LayoutError
from crawler.labels import bare_question, split_pairs
from crawler.page import Page, route_of
from crawler.sites.base import Reading, Site
from crawler.text import line_of, text_of

# The site draws honorifics with a symbol font; outside it these code points show as boxes.
_HONORIFICS = str.maketrans(
    {
        "\uf049": "سبحانه وتعالى",
        "\uf055": "عز وجل",
        "\uf059": "جل جلاله",
        "\uf065": "صلى الله عليه وسلم",
        "\uf072": "صلى الله عليه وسلم",
        "\uf074": "رضي الله عنه",
        "\uf075": "عليه السلام",
        "\uf079": "رضي الله عنهم",
    }
)
_FATWA = "article.fatwa:not(.box__body__element)"
_PAGE_NUMBER = re.compile(r"[?&]page=(\d+)")


class Binbaz(Site):
    name = "binbaz"
    address = "https://binbaz.org.sa"
    checked_on_real_pages = True
    # Some recordings have no transcript.
    answer_patience = 500
    start_pages = tuple(f"/fatwas/kind/{kind}" for kind in range(1, 5))
    listing_pattern = r"^/fatwas/kind/\d\?page=\d+$"
    fatwa_links = "article.box__body__element.fatwa a"
    # The slug is required: without it the site reads the number as a different id.
    fatwa_pattern = r"/fatwas/(\d+)/[^?]"

    def own_id(self, page: Page) -> str | None:
        ids = map(self.page_id, [*page.links("link[rel=canonical]"), page.url])
        return next(filter(None, ids), None)

    def listing_urls(self, page: Page, *, nothing_new: bool) -> list[str]:
        urls = super().listing_urls(page, nothing_new=nothing_new)
        return sorted(urls, key=_page_number)[-1:] if nothing_new else urls

    def read(self, page: Page) -> Reading:
        article = page.require("question", _FATWA)
        heading = article.css_first("[itemprop=alternativeHeadline]")
        body = article.css_first("[itemprop=articleBody]")
        if heading is None and body is None:
            raise LayoutError("question")
        # Footnotes follow the last answer, numbered as the marks in the text are.
        notes = [line_of(note) for note in article.css("section.footnotes li")]
        page.drop(f"{_FATWA} section.footnotes:has(li)")
        citations = "\n".join(f"[{number}] {note}" for number, note in enumerate(notes, start=1))
        question = bare_question(text_of(heading).translate(_HONORIFICS))
        text = f"{text_of(body)}\n\n{citations}".translate(_HONORIFICS)
        return Reading(
            title=line_of(article.css_first("h1")).translate(_HONORIFICS),
            pairs=split_pairs(text, question),
            categories=[
                _path(page, link)
                for link in page.all("div.categories:not(.box__body__element *) a.categories__item")
            ],
            mufti="عبد العزيز بن باز",
            date=citations,
        )


def _page_number(url: str) -> int:
    found = _PAGE_NUMBER.search(url)
    return int(found[1]) if found else 1


def _path(page: Page, category: LexborNode) -> list[str]:
    """A fatwa names only its leaf; the ancestors come from the trees in the sidebar."""
    route = route_of(category.attrs.sget("href"))
    links = page.all("#fiqhi a, #objective a")
    node = next((link for link in links if link.attrs.sget("href").endswith(route)), None)
    path: list[str] = []
    while node is not None:
        if node.tag == "li":
            path.insert(0, line_of(node.css_first("a")))
        node = node.parent
    return path or [line_of(category)]
