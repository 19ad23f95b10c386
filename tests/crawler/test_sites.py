"""Each site's reader, on made-up text set in that site's structure."""

import json
from dataclasses import asdict

import pytest

from crawler.items import LayoutError
from crawler.page import Page
from crawler.sites import BUILT_IN

TITLE, QUESTION = "قضاء الصوم", "أفطرت يومين، فماذا علي؟"
ANSWER = "تقضيهما؛ لقوله: ﴿فَعِدَّةٌ مِنْ أَيَّامٍ أُخَرَ﴾.\n\nوالله أعلم."
BODY = "".join(f"<p>{paragraph}</p>" for paragraph in ANSWER.split("\n\n"))
PATH = [["العبادات", "الصيام"]]


def crumbs(prefix):
    return f"<a href='{prefix}1'>العبادات</a><a href='{prefix}2'>الصيام</a>"


ISLAMWEB_CRUMBS = (
    "<ol itemtype='http://schema.org/BreadcrumbList'><a href='/ar/fatwa/'>الرئيسية</a>"
    f"{crumbs('/ar/fatawa/')}</ol>"
)
QA_PAGE = json.dumps(
    {
        "@type": "QAPage",
        "mainEntity": {
            "@type": "Question",
            "name": TITLE,
            "text": QUESTION,
            "datePublished": "2024-03-10T21:00:00.000Z",
            "acceptedAnswer": {"text": BODY},
        },
    }
)

# name: (site, path, markup, (categories, mufti, date))
PAGES = {
    "islamweb": (
        "islamweb",
        "/ar/fatwa/7/slug",
        f"""{ISLAMWEB_CRUMBS}<h1>الفتاوى</h1><div class='item-fatwa'>
        <div class='top-item'><h2>{TITLE}</h2></div><div class='footer-item'><samp>7</samp>
        <samp>20200101</samp><samp>الاثنين 1 رمضان 1445 هـ - 11-3-2024 م</samp></div></div>
        <div class='quest-fatwa'><span class='links-shares'>شارك</span>
        <div itemprop='text'>{QUESTION}</div></div>
        <div class='quest-fatwa' itemprop='acceptedAnswer'><h3>الإجابــة</h3>
        <div itemprop='text'><p>{BODY}</p></div></div>""",
        (PATH, "مركز الفتوى", "2024-03-11"),
    ),
    "islamweb of 2023": (
        "islamweb",
        "/ar/fatwa/7/",
        f"""{ISLAMWEB_CRUMBS}<div itemprop='mainEntity'><h1 itemprop='name'>{TITLE}</h1>
        <meta itemprop='datePublished' content='2024-03-11'><div itemprop='text'>{QUESTION}</div>
        <div itemprop='acceptedAnswer'><div itemprop='text'>{BODY}</div></div></div>""",
        (PATH, "مركز الفتوى", "2024-03-11"),
    ),
    "islamweb with headings only": (
        "islamweb",
        "/fatwa/index.php?page=showfatwa&Option=FatwaId&Id=7",
        f"""<title>{TITLE}</title><div class='mainitem'><h3 class='mainitemtitle2'>السؤال</h3>
        <p>{QUESTION}</p></div><div class='mainitem'><h3 class='mainitemtitle2'>الإجابــة</h3>
        {BODY}</div><div class='mainitem'><h3 class='mainitemtitle2'>مواد ذات صلة</h3></div>""",
        ([], "مركز الفتوى", None),
    ),
    "islamweb in print": (
        "islamweb",
        "/ar/fatwa/print.php?id=7",
        f"<title>{TITLE}</title><b>السؤال</b><p>{QUESTION}</p><b>الإجابــة</b>{BODY}",
        ([], "مركز الفتوى", None),
    ),
    "islamqa": (
        "islamqa",
        "/ar/answers/7",
        f"""<ol aria-label='breadcrumb'><a href='/ar/categories/topics'>الموضوعية</a>
        {crumbs("/ar/categories/topics/")}<a href='#'>{TITLE}</a></ol>
        <h1 data-sut='question-title'>{TITLE}</h1>
        <time data-sut='publication-date'>1/رمضان/1445 الموافق 11/مارس/2024</time>
        <h2 data-sut='question-number'>السؤال 7</h2><div>{QUESTION}</div>
        <div data-sut='answer-text'><div id='toc_container'>المحتويات</div>{BODY}</div>
        <a data-gtm='link-topic'>الصيام</a><a data-gtm='link-topic'>القضاء</a>
        <p data-sut='fatwa-source'>الموقع</p>""",
        ([*PATH, ["القضاء"]], "الموقع", "2024-03-11"),
    ),
    "islamqa before its redesign": (
        "islamqa",
        "/ar/answers/7/slug",
        f"""<nav class='breadcrumb'>{crumbs("/ar/categories/topics/")}</nav>
        <div class='single-layout__title'><h1>{TITLE}</h1></div>
        <div class='level-item'>7</div><div class='level-item'>تاريخ النشر : 11-03-2024</div>
        <section class='single_fatwa__question'><h2>السؤال</h2><div>{QUESTION}</div></section>
        <section class='single_fatwa__answer__body'><div class='content'>{BODY}</div></section>
        <p><span class='has-text-muted'>المصدر:</span> <span>الموقع</span></p>""",
        (PATH, "الموقع", "2024-03-11"),
    ),
    "islamqa with JSON-LD only": (
        "islamqa-en",
        "/en/answers/7",
        f"<script type='application/ld+json'>{QA_PAGE}</script>",
        ([], None, "2024-03-11"),
    ),
    "binbaz": (
        "binbaz",
        "/fatwas/7/slug",
        f"""<article class='fatwa'><h1>{TITLE}</h1>
        <h2 itemprop='alternativeHeadline'><p>السؤال:</p><p>{QUESTION}</p></h2>
        <div class='audio'>تحميل</div><div itemprop='articleBody'>ج: {BODY}</div></article>
        <div class='categories'><a class='categories__item' href='/categories/fiqhi/2'>الصيام</a>
        </div><article class='box__body__element fatwa'><div class='categories'>
        <a class='categories__item' href='/categories/fiqhi/1'>العبادات</a></div></article>
        <div id='fiqhi'><ul><li><a href='/categories/fiqhi/1'>العبادات</a>
        <ul><li><a href='/categories/fiqhi/2'>الصيام</a></li></ul></li></ul></div>""",
        (PATH, "عبد العزيز بن باز", None),
    ),
    "binothaimeen": (
        "binothaimeen",
        "/content/7",
        f"""<div id='view-list-body-title'>{TITLE}</div><div class='item-term'>
        <div class='voclink'>اسم السلسلة:</div><a class='tidlikn'>الشريط الأول</a></div>
        <div class='item-term'><a class='voclink'>تصنيف فقهي:</a><a class='tidlikn'>العبادات</a>
        <a class='tidlikn'>الصيام</a></div><div id='view-list-body-body'>
        <a href='Download/1.mp3'>تحميل</a><div id='mat-parts-c'>المقاطع</div>{QUESTION}
        <span class='sidetitle'>الجواب</span>:{BODY}</div>""",
        (PATH, "محمد بن صالح العثيمين", None),
    ),
    "dar-alifta": (
        "dar-alifta",
        "/AR/Fatwa/Details/7/slug",
        f"""<div class='fatwa-details'><h2>{TITLE}</h2><p>تاريخ الفتوى: 11 مارس 2024 م</p>
        <span class='text-gold'>رقم الفتوى:</span> <span>99</span>
        <span class='text-gold'>من فتاوى:</span> <span>أمانة الفتوى</span></div>
        <div class='question-answer'><label>السؤال:</label>{QUESTION}<label>الجواب:</label>
        <p>{ANSWER.splitlines()[0]}</p>{BODY}<label>اقرأ أيضا :</label><a>أخرى</a></div>""",
        ([], "أمانة الفتوى", "2024-03-11"),
    ),
    "dar-alifta of 2025": (
        "dar-alifta",
        "/ar/fatawa/7/",
        f"""<h1>{TITLE}</h1><label class='Questionlbl'>{QUESTION}</label>
        <article id='shortquestion'>{BODY}</article>""",
        ([], None, None),
    ),
    "aliftaa": (
        "aliftaa",
        "/fatwa/7/slug/piled/up",
        f"""<title>دار الإفتاء - {TITLE}</title><p>التاريخ : 11-03-2024</p><p>المفتي : اللجنة</p>
        <a href='CatQuestion.aspx?Id=3'>الصيام</a><div id='txtQuestionText'>{QUESTION}</div>
        <div id='txtBody'>{BODY}</div><aside>السؤال: آخر</aside>""",
        ([["الصيام"]], "اللجنة", "2024-03-11"),
    ),
    "islamonline": (
        "islamonline",
        "/قضاء-الصوم/",
        f"""<meta property='article:published_time' content='2024-03-11T09:00:00+03:00'>
        <nav id='breadcrumb'><a href='/'>الرئيسية</a>{crumbs("/category/")}</nav>
        <h1 itemprop='name headline'>{TITLE}</h1>
        <article id='article'><p>السؤال: {QUESTION}</p><p>الجواب:</p>{BODY}</article>""",
        (PATH, None, "2024-03-11"),
    ),
    "islamway": (
        "islamway",
        "/fatwa/7/",
        f"""<h1>{TITLE}</h1><div class='iw-panel'><h3 class='user-name'>اللجنة</h3>
        <p>السؤال: {QUESTION}</p><p>الإجابة:</p>{BODY}
        <span class='darker'>2024-03-11</span></div>""",
        ([], "اللجنة", "2024-03-11"),
    ),
    "fatawapedia": (
        "fatawapedia",
        "/anything-7",
        f"""<div id='content_item'><div>{crumbs("/")}</div><h1>{TITLE}</h1>
        <div><p>السؤال</p><p>{QUESTION}</p></div><div><p>الإجابة</p>{BODY}</div>
        <div><p>المصدر</p><p>اللجنة</p></div></div>""",
        (PATH, "اللجنة", None),
    ),
}
IDS = {"islamonline": "قضاء-الصوم", "fatawapedia": "/anything-7"}


def page(site, path, markup):
    return Page(BUILT_IN[site].address + path, markup)


def read(site, path, markup):
    return BUILT_IN[site].fatwas(page(site, path, markup))


@pytest.mark.parametrize("name", PAGES)
def test_every_field_is_read(name):
    site, path, markup, (categories, mufti, date) = PAGES[name]
    (fatwa,) = read(site, path, markup)
    assert asdict(fatwa) | {"date": fatwa.date and str(fatwa.date)} == {
        "source": site,
        "site_id": IDS.get(site, "7"),
        "url": BUILT_IN[site].address + path,
        "title": TITLE,
        "question": QUESTION,
        "answer": ANSWER,
        "categories": categories,
        "mufti": mufti,
        "date": date,
    }


@pytest.mark.parametrize("site", BUILT_IN)
def test_an_unknown_layout_is_an_error_not_an_item(site):
    with pytest.raises(LayoutError):
        read(site, "/", "<title>موقع</title><h1>عنوان</h1><main>نص</main>")


def test_every_site_is_a_scrapy_spider():
    from scrapy.settings import Settings
    from scrapy.spiderloader import SpiderLoader

    loader = SpiderLoader(Settings({"SPIDER_MODULES": ["crawler.spiders"]}))
    assert {name: loader.load(name)().site for name in loader.list()} == BUILT_IN


def binbaz(question="", body=""):
    markup = f"""<article class='fatwa'><h1>{TITLE}</h1>
    <h2 itemprop='alternativeHeadline'>{question}</h2><div itemprop='articleBody'>{body}</div>"""
    return read("binbaz", "/fatwas/7/slug", markup)


def test_no_question_is_no_item_but_no_answer_is_one():
    assert binbaz(body=BODY) == binbaz("السؤال: ...", BODY) == []
    assert [(fatwa.question, fatwa.answer) for fatwa in binbaz(QUESTION)] == [(QUESTION, None)]


def test_binbaz_keeps_honorifics_and_citations():
    (fatwa,) = binbaz(
        QUESTION,
        "قاله عمر <span class='arabisque'>\uf074</span><sup>[1]</sup>."
        "<section class='footnotes'><ol><li>نشر في 1/9/1445هـ.</li></ol></section>",
    )
    assert fatwa.answer == "قاله عمر رضي الله عنه[1].\n\n[1] نشر في 1/9/1445هـ."
    assert str(fatwa.date) == "2024-03-11"


def test_further_pairs_on_a_page_get_ids_of_their_own():
    fatwas = binbaz(QUESTION, "<p>الجواب: اقض.</p><p>السؤال: متى؟</p><p>الجواب: غدا.</p>")
    assert [(each.site_id, each.answer) for each in fatwas] == [("7", "اقض."), ("7#2", "غدا.")]


def test_binbaz_is_known_by_its_canonical_number():
    link = "<link rel='canonical' href='/fatwas/7/slug'>"
    (fatwa,) = read("binbaz", "/fatwas/900", link + PAGES["binbaz"][2])
    assert fatwa.site_id == "7"


def test_binbaz_skips_to_its_last_page_when_nothing_is_new():
    pager = "".join(f"<a href='?page={number}'></a>" for number in (2, 9, 120, 3))
    urls = BUILT_IN["binbaz"].listing_urls(
        page("binbaz", "/fatwas/kind/1", pager), nothing_new=True
    )
    assert urls == ["https://binbaz.org.sa/fatwas/kind/1?page=120"]


def test_an_islamonline_article_is_asked_by_its_title():
    (fatwa,) = read("islamonline", "/صوم/", f"<h1>{TITLE}</h1><article id='article'>{BODY}")
    assert (fatwa.question, fatwa.answer) == (TITLE, ANSWER)


def test_aliftaa_counts_up_to_the_newest_id():
    home = page("aliftaa", "/", "<a href='/fatwa/3/a'></a><a href='/fatwa/99999999/a'></a>")
    site = BUILT_IN["aliftaa"]
    assert list(map(site.page_id, site.fatwa_urls(home))) == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("site", "fatwa", "listing"),
    [
        ("islamonline", "/صوم/", "/category/عبادات/page/2/"),
        ("islamway", "/fatwa/7/", "/fatawa?page=2"),
        ("fatawapedia", "/7-صوم", "/558-فقه/page/20"),
    ],
)
def test_listings_lead_to_fatwas_and_further_listings_only(site, fatwa, listing):
    markup = f"""<div id='content_cat'><div><a href='{fatwa}'></a></div></div>
    <a href='{listing}'></a><a href='/about'></a><a href='/كتاب.pdf'></a>"""
    reader, home = BUILT_IN[site], page(site, "/", markup)
    assert reader.fatwa_urls(home) == [reader.address + fatwa]
    assert reader.listing_urls(home, nothing_new=False) == [reader.address + listing]
