"""Every saved real page, field by field, against a second reading made with another parser.

The pages may not be redistributed, so nothing of their text is written here.
"""

import json
import re

import pytest
from parsel import Selector

from crawler.items import LayoutError
from crawler.page import Page
from crawler.sites import BUILT_IN

PAIRS = {"7221": 2, "16929": 3}
DATES = {"411118": "2020-01-14", "508244": "2024-05-21"}
MUFTIS = {"islamweb": "الفتوى", "islamqa": "الإسلام", "binbaz": "باز", "binothaimeen": "عثيمين"}
OTHER_CATEGORIES = {
    "3577": [["العبادات", "الطهارة", "المياه"]],
    "21305": [["العبادات", "الحج والعمرة", "التحلل"]],
    "411118": [["الفضائل والتراجم"]],
    "508244": [["العلم والدعوة"]],
}
# Where the title stands, and the markup that holds the questions and answers and nothing else.
SOURCE = {
    "islamweb": (".item-fatwa h2", r'<div itemprop="text">(.*?)</div>'),
    "islamqa": ("h1", r'(?:question-number.*?</h2><div[^>]*|"answer-text"[^>]*)>(.*?)</div>'),
    "binbaz": ("article h1", r'(?:alternativeHeadline"|"article-content")>(.*?)</(?:h2|article)>'),
    "binothaimeen": ("#view-list-body-title", r'class="part-content">(.*?)<script'),
}


@pytest.fixture(scope="module")
def saved(shared_data):
    folder = shared_data / "pages"
    return [
        (
            entry["kind"],
            BUILT_IN[entry["file"].partition(".")[0]],
            entry["url"],
            (folder / entry["file"]).read_text(encoding="utf-8"),
        )
        for entry in json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    ]


def words(selector):
    return " ".join(selector.xpath("string()").get().split())


def squeezed(text):
    return "".join(text.split())


def test_every_fatwa_page_is_read_whole_and_unaltered(saved):
    details = [entry for entry in saved if entry[0] == "detail"]
    assert len(details) >= 22
    for _, site, url, markup in details:
        number = re.search(r"/(\d+)", url)[1]
        source, (title, body) = Selector(markup), SOURCE[site.name]
        rows = source.css(".item-term").xpath("self::*[a[contains(@href, 'vid=')]]")
        categories = [[words(link) for link in row.css(".tidlikn")] for row in rows]
        fatwas = site.fatwas(Page(url, markup))

        ids = [number, *(f"{number}#{n}" for n in range(2, PAIRS.get(number, 1) + 1))]
        assert [fatwa.site_id for fatwa in fatwas] == ids
        for fatwa in fatwas:
            assert (fatwa.source, fatwa.url) == (site.name, url)
            assert fatwa.title == words(source.css(title)[0])
            assert fatwa.categories == OTHER_CATEGORIES.get(number, categories)
            assert (fatwa.date and str(fatwa.date)) == DATES.get(number)
            assert MUFTIS[site.name] in fatwa.mufti
            assert not re.match(r"(السؤال|الجواب|الشيخ)?\s*:", fatwa.answer)
            assert not re.match(r"(السؤال)?\s*:", fatwa.question)

        # With the labels put back, the items are the page's text to the letter.
        blocks = re.findall(body, markup, re.DOTALL)
        printed = squeezed("".join(words(Selector(f"<div>{block}")) for block in blocks))
        greeting = "(?:الشيخ:.{,20})?"
        expected = greeting + "".join(
            f"(?:السؤال:)?{re.escape(squeezed(fatwa.question))}"
            f"{'' if site.name.startswith('islam') else '(?:الجواب:|الشيخ:){1,2}'}"
            + re.escape(squeezed(re.sub(r"\n\[1\] ", "", fatwa.answer)))
            for fatwa in fatwas
        )
        assert re.fullmatch(expected, printed.replace("\uf074", "رضياللهعنه")), url
        if site.name.startswith("islam"):
            assert fatwas[0].question == words(Selector(f"<div>{blocks[0]}"))
            paragraphs = [p for p in Selector(blocks[1]).css("p") if words(p)]
            assert fatwas[0].answer.split("\n\n") == list(map(words, paragraphs))


def test_no_other_page_gives_an_item(saved):
    for kind, site, url, markup in saved:
        if kind.startswith("content page"):
            assert site.fatwas(Page(url, markup)) == []
        elif kind != "detail":
            assert site.page_id(url) is None
            with pytest.raises(LayoutError):
                site.fatwas(Page(url, markup))


def test_listings_give_their_fatwas_and_the_way_on(saved):
    listings = [entry for entry in saved if entry[0].startswith(("listing", "section"))]
    assert listings
    for kind, site, url, markup in listings:
        page, keys = Page(url, markup), Selector(markup).css(".keys span::text").getall()
        onward = [link.rpartition("=")[2] for link in site.listing_urls(page, nothing_new=False)]
        if kind == "section index":
            assert onward == keys
            continue
        assert list(map(site.page_id, site.fatwa_urls(page))) == keys
        number = int(url.partition("content_page=")[2] or 1)
        assert onward == [str(number if "last" in kind else number + 1)]
