"""Storing, labelling and removing fatwas, on both databases."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from router.corpus.counts import corpus_counts
from router.corpus.labels import UnmappedPath, map_path, unmap_path, unmapped_paths
from router.corpus.reading import read_corpus
from router.corpus.search import search_fatwas
from router.corpus.store import FatwaRecord, Stored, find_fatwa, remove_fatwa, store_fatwas
from router.errors import InvalidInput, NotFound
from router.topics.models import StoredTopic


def fatwa(id, question="ما حكم السواك؟", source="office", **details):
    return FatwaRecord(id=id, source=source, question=question, **details)


def labels(db):
    return {row.id: " ".join(row.topics) for row in read_corpus(db)}


def test_storing_again_updates_and_never_duplicates(db):
    batch = [fatwa("1"), fatwa(None, site_id="9"), fatwa(None, "Is zakat due?", answer="Yes.")]
    assert store_fatwas(db, batch) == Stored(added=3)
    assert store_fatwas(db, batch) == Stored(unchanged=3)
    assert store_fatwas(db, [fatwa(None, "متى يبدأ الصوم؟", site_id="9")]) == Stored(updated=1)
    assert find_fatwa(db, "office/9").question == "متى يبدأ الصوم؟"
    assert [row.language for row in read_corpus(db)] == ["ar", "ar", "en"]


def test_what_a_later_record_leaves_out_is_kept(db):
    store_fatwas(db, [fatwa("1", answer="سنة.", categories=[["الوضوء"]])])
    store_fatwas(db, [fatwa("1", title="السواك"), fatwa("1", mufti="المفتي")])
    kept = find_fatwa(db, "1")
    assert (kept.answer, kept.title, kept.mufti) == ("سنة.", "السواك", "المفتي")
    assert (kept.categories, kept.topics) == ([["الوضوء"]], ["wudu"])


def test_a_fatwa_needs_a_question_and_an_id_that_can_be_indexed():
    with pytest.raises(InvalidInput, match="needs a question"):
        fatwa("1", " ")
    with pytest.raises(InvalidInput, match="at most 500"):
        fatwa("1" * 501)


def test_two_writers_of_the_same_fatwas_store_each_once(desk):
    start = Barrier(2)

    def store(numbers):
        with desk.transaction() as db:
            start.wait()
            store_fatwas(db, [fatwa(str(number)) for number in numbers])

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(store, [range(200), range(199, -1, -1)]))
    with desk.sessions() as db:
        assert sorted(map(int, labels(db))) == list(range(200))


def test_a_removed_fatwa_leaves_search_counts_and_training(db):
    store_fatwas(db, [fatwa("1", topics=["wudu"]), fatwa("2", "متى يبدأ الصوم؟")])
    assert remove_fatwa(db, "1") and not remove_fatwa(db, "1")
    assert search_fatwas(db, "السواك") == []
    assert (corpus_counts(db).fatwas, list(labels(db))) == (1, ["2"])
    with pytest.raises(NotFound):
        find_fatwa(db, "1")


def test_an_admin_s_mapping_relabels_old_and_new_fatwas_of_that_source_only(db):
    path = ["ركن السائل"]
    store_fatwas(
        db,
        [
            fatwa("plain", categories=[path]),
            fatwa("twin", categories=[path]),
            fatwa("below", categories=[[*path, "أخرى"]]),
            fatwa("given", categories=[path], topics=["zakat"]),
            fatwa("elsewhere", source="other", categories=[path]),
        ],
    )
    assert unmapped_paths(db)[0] == UnmappedPath("office", tuple(path), 2)
    assert map_path(db, "office", path, ["manners"]) == 3
    store_fatwas(db, [fatwa("later", categories=[[*path, "جديد"]])])
    assert find_fatwa(db, "later").topics == ["manners"]
    assert labels(db) == {"given": "zakat", "elsewhere": ""} | dict.fromkeys(
        ["plain", "twin", "below", "later"], "manners"
    )
    assert [entry.source for entry in unmapped_paths(db)] == ["other"]
    assert unmap_path(db, "office", path) == 4
    assert labels(db)["plain"] == ""


def test_a_mapping_overrides_the_rules_and_may_name_a_branch_or_nothing(db):
    store_fatwas(db, [fatwa("1", categories=[["الزكاة"]]), fatwa("2", categories=[["أ", "الوتر"]])])
    map_path(db, "office", ["الزكاة"], [])
    map_path(db, "office", ["أ"], ["prayer"])
    assert labels(db) == {"1": "", "2": "voluntary-prayer"}
    assert unmapped_paths(db) == []
    with pytest.raises(InvalidInput, match="no topic astrology"):
        map_path(db, "office", ["أ"], ["astrology"])


def test_counts_and_training_follow_merged_topics(db):
    given = {"1": ["wudu"], "2": ["wudu", "impurities"], "3": ["wudu", "zakat"], "4": []}
    store_fatwas(db, [fatwa(id, topics=topics) for id, topics in given.items()])
    merged = db.get(StoredTopic, "wudu")
    merged.in_use, merged.merged_into = False, "impurities"
    db.commit()
    counts = corpus_counts(db)
    [source] = counts.sources
    assert (source.labelled, source.partly_labelled, source.unlabelled) == (2, 1, 1)
    [topic] = [count for count in counts.topics if count.topic == "impurities"]
    assert (topic.labelled, topic.partly_labelled) == (2, 1)
    assert [row.topics for row in read_corpus(db, labelled_only=True)] == [
        ("impurities",),
        ("impurities",),
        ("impurities", "zakat"),
    ]
