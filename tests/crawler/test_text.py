"""Markup becomes text with its paragraphs, and with every character but spacing unchanged."""

import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.page import Page


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>أ\n  ب</p>\n<p>&nbsp;</p><p>ج<br>\nد</p>", "أ ب\n\nج\nد"),
        ("<p><p>ل<font>ابن</font> <b>فضل</b></p>بعد</p>", "لابن فضل\n\nبعد"),
        ("<ul><li>أ</li><li>ب</li></ul>", "أ\nب"),
        ("<table><tr><td>أ</td><td>ب</td></tr><tr><td>ج</td></tr></table>", "أ ب\nج"),
        ("أ<script>play()</script><button>شارك</button><!-- س --><style>p{}</style>", "أ"),
        ("<font>" * 3000 + "عميق", "عميق"),
    ],
    ids=["paragraphs", "inline", "list", "table", "furniture", "deep"],
)
def test_text_is_what_a_reader_sees(markup, text):
    assert Page("", markup).text("body") == text


letters = st.characters(min_codepoint=0x600, max_codepoint=0x6FF) | st.sampled_from("﴿﴾ﷺ«<&\u200c")


@given(st.lists(st.tuples(st.text(letters, min_size=1), st.sampled_from(["b", "span", "font"]))))
def test_no_letter_mark_or_ornament_of_a_quotation_changes(pieces):
    markup = "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text, tag in pieces)
    assert Page("", f"<p>{markup}</p>").text("p") == "".join(text for text, _ in pieces)


def test_links_are_absolute_web_addresses_each_once():
    hrefs = ["x#top", "x", "mailto:a@example.org", "javascript:go()", "http://[bad", "/y"]
    page = Page("https://example.org/a/b", "".join(f"<a href='{href}'></a>" for href in hrefs))
    assert page.links("a") == ["https://example.org/a/x", "https://example.org/y"]
