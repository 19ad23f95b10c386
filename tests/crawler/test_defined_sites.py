"""Sites described by selectors or by schema.org, without code."""

import json

import pytest

from crawler.items import LayoutError
from crawler.page import Page
from crawler.sites.defined import DefinedSite, SiteDefinition


def office(**fields):
    return DefinedSite(SiteDefinition(name="office", sitemap="https://example.org/s.xml", **fields))


def read(markup, path="/f/7", **fields):
    return office(**fields).fatwas(Page(f"https://example.org{path}", markup))


def pairs(markup, **fields):
    return [(fatwa.question, fatwa.answer) for fatwa in read(markup, **fields)]


def test_selectors_give_every_field():
    (fatwa,) = read(
        """<h2>عنوان</h2><nav><a href='/'>الرئيسية</a><a href='/1'>فقه</a><a href='/2'>حج</a></nav>
        <i>المرأة</i><time datetime='2024-03-11'>أمس</time><b>اللجنة</b>
        <div id='q'>السؤال: متى؟</div>
        <div id='a'>غدا.<span class='share'>شارك</span></div>""",
        fatwa_pattern=r"/f/(\d+)",
        question="#q",
        answer="#a",
        title="h2",
        categories="nav, i",
        mufti="b",
        date="time",
        remove=".share",
    )
    assert (fatwa.site_id, fatwa.title, fatwa.mufti) == ("7", "عنوان", "اللجنة")
    assert (fatwa.question, fatwa.answer, str(fatwa.date)) == ("متى؟", "غدا.", "2024-03-11")
    assert fatwa.categories == [["فقه", "حج"], ["المرأة"]]


def test_an_unanswered_question_does_not_take_the_next_one_s_answer():
    markup = "<dl><dt>متى؟</dt><dt>أين؟</dt><dd>هنا.</dd><dd>وهناك.</dd></dl>"
    found = pairs(markup, question="dt", answer="dd")
    assert found == [("متى؟", None), ("أين؟", "هنا.\n\nوهناك.")]


def test_paragraphs_of_one_question_are_joined():
    found = pairs("<div><p>سافرت.</p><p>أأقصر؟</p></div><b>نعم.</b>", question="div p", answer="b")
    assert found == [("سافرت.\n\nأأقصر؟", "نعم.")]


def test_one_body_is_divided_by_its_labels():
    assert pairs("<main>س: متى؟<br>ج: غدا.</main>", body="main") == [("متى؟", "غدا.")]


def test_numbered_short_labels_are_separate_pairs():
    found = pairs("<main>س1: متى؟<br>ج1: غدا.<br>س2: أين؟<br>ج2: هنا.</main>", body="main")
    assert found == [("متى؟", "غدا."), ("أين؟", "هنا.")]


def test_microdata_keeps_the_answer_s_properties_apart_from_the_question_s():
    (fatwa,) = read(
        """<div itemscope itemtype='https://schema.org/Question'><h1 itemprop='name'>متى؟</h1>
        <div itemprop='acceptedAnswer' itemscope><meta itemprop='author' content='اللجنة'>
        <div itemprop='text'><p>غدا.</p><p>صباحا.</p></div></div></div>"""
    )
    assert (fatwa.question, fatwa.answer, fatwa.mufti) == ("متى؟", "غدا.\n\nصباحا.", "اللجنة")


def test_json_ld_is_read_from_a_graph_past_a_broken_block():
    trail = [("الرئيسية", "/"), ("فقه", "/c/1"), ("عنوان", "/f/7")]
    question = {
        "@type": "Question",
        "text": "أهو < النصاب\0؟",
        "acceptedAnswer": [{"text": "<p>نعم.</p>", "author": {"name": "اللجنة"}}],
    }
    graph = [
        {"@type": ["WebPage", "QAPage"], "mainEntity": question},
        {
            "@type": "BreadcrumbList",
            "itemListElement": [{"name": n, "item": f"https://example.org{u}"} for n, u in trail],
        },
    ]
    script = "<script type='application/ld+json'>{}</script>".format
    (fatwa,) = read(script("{oops") + script(json.dumps({"@graph": graph})))
    assert (fatwa.question, fatwa.answer, fatwa.mufti) == ("أهو < النصاب؟", "نعم.", "اللجنة")
    assert fatwa.categories == [["فقه"]]


def test_a_page_without_schema_org_names_the_missing_field():
    with pytest.raises(LayoutError, match="question"):
        read("<p>نص</p>")


@pytest.mark.parametrize("path", ["/" + "ص" * 900, "/a%00b"], ids=["long", "nul"])
def test_any_address_gives_an_id_that_can_be_stored(path):
    (fatwa,) = read("<p>متى؟</p>", path, question="p")
    assert fatwa.site_id.isalnum() and len(fatwa.site_id) < 100


def test_addresses_that_pile_up_are_not_followed():
    page = Page("https://example.org/", "<a href='/a/b/a/b/a/c'></a><a href='/c/1/page/1'></a>")
    assert office().listing_urls(page, nothing_new=False) == ["https://example.org/c/1/page/1"]
