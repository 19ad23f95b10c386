"""Word search over the corpus."""

import pytest

from router.corpus import search
from router.corpus.search import search_fatwas
from router.corpus.store import FatwaRecord, store_fatwas

FATWAS = {
    "gold": ("a", "زكاة الذهب", "هل تجب الزَّكاة في الذهب الذي تلبسه المرأة؟"),
    "copy": ("b", None, "هل تجب الزكاه في الذهب الذي تلبسه المراه"),
    "land": ("a", None, "اشتريت أرضا للتجارة، فكيف أحسب زكاة ثمنها؟"),
    "wudu": ("b", "الوضوء بماء البحر", "هل يصح ذلك؟"),
    "chat": ("b", None, "هل يقع الطلاق عبر الواتساب؟"),
    "socks": ("b", None, "Can I wipe over my Socks?"),
}


@pytest.fixture
def found(db):
    store_fatwas(
        db,
        [
            FatwaRecord(id=id, source=source, title=title, question=question)
            for id, (source, title, question) in FATWAS.items()
        ],
    )
    return lambda query, **options: [each.id for each in search_fatwas(db, query, **options)]


def test_spelling_and_attached_particles_do_not_matter(found):
    assert found("وضوء") == found("وَالوُضوء") == ["wudu"]
    assert found("ارضا") == ["land"]
    assert found("بالواتساب") == ["chat"]
    assert found("SOCKS") == ["socks"]


def test_the_best_match_comes_first_and_its_copies_are_left_out(found):
    assert found("السلام عليكم، عند زوجتي ذهب، فهل فيه زكاة؟") == ["gold", "land"]
    assert found("زكاة التجارة", limit=1) == ["land"]


def test_search_keeps_to_the_given_sources(found):
    assert found("الزكاة", sources=["b"]) == ["copy"]
    assert found("الزكاة", sources=[]) == []


def test_a_loose_match_can_be_left_out(found):
    assert found("زكاة الذهب", min_share=0.9) == ["gold"]


def test_a_rare_word_is_found_among_more_common_matches_than_are_ranked(db, found, monkeypatch):
    monkeypatch.setattr(search, "RANKED_ROWS", 5)
    common = [FatwaRecord(source="a", question=f"الصلاة {number}") for number in range(30)]
    store_fatwas(db, [*common, FatwaRecord(id="plane", source="a", question="الصلاة في الطائرة")])
    assert found("الصلاة في الطائرة وأنا مسافر")[0] == "plane"


def test_a_small_source_is_not_drowned_by_a_large_one(db, found, monkeypatch):
    monkeypatch.setattr(search, "RANKED_ROWS", 5)
    crawled = [FatwaRecord(source="big", question=f"زكاة الذهب {number}") for number in range(30)]
    store_fatwas(db, crawled)
    assert found("زكاة الذهب 7", sources=["a"]) == ["gold", "land"]


def test_search_syntax_is_only_text(found):
    for query in ("", "؟", '" OR *', "a:* & !b'); --", "\0", "\ud83d", "ز" * 50_000):
        assert found(query) == []
