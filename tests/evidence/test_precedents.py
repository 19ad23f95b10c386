"""Finding earlier fatwas, and keeping the index in step with the corpus."""

import random
import shutil
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from evidence.precedents import index as indexes
from evidence.precedents.keys import Fields, Precedent, Query
from evidence.precedents.lexicon import Lexicon
from router.corpus import changes
from router.corpus.store import FatwaRecord, remove_fatwa
from router.desk import Desk
from router.evidence import indexing
from router.evidence.indexing import current_index, follow_corpus, update_index
from router.evidence.precedents import closest_fatwas
from router.evidence.showing import cited_fatwas
from tests.support.encoders import tiny_encoder
from tests.support.evidence import FATWAS, stock

CRYPTO = FatwaRecord(id="crypto", source="archive", question="تداول البتكوين", answer="فيه غرر.")


@pytest.fixture
def closest(desk, db):
    stock(db)
    follow_corpus(desk)
    return lambda question, sources=None: closest_fatwas(desk, db, question, sources)


def test_an_askers_own_words_find_the_fatwa(closest):
    assert closest("السلام عليكم، سأسافر غدًا فهل أفطر؟ جزاكم الله خيرا")[0] == "travel"
    assert closest("أبي يشتري السجائر") == ["smoking"]
    assert closest("Can I take a loan to buy houses?") == ["mortgage"]
    assert closest("السلام عليكم") == closest("؟") == closest("بطريق") == []


def test_only_the_given_sources_are_searched(closest):
    assert closest("التدخين", ["book"]) == ["smoking"]
    assert closest("التدخين", ["archive"]) == closest("التدخين", []) == []


def test_a_new_fatwa_is_found_before_the_index_has_it(db, closest):
    stock(db, CRYPTO)
    assert closest("البتكوين") == ["crypto"]
    assert closest("البتكوين", ["book"]) == []


def test_a_stale_index_never_offers_a_removed_or_reworded_fatwa(db, closest):
    remove_fatwa(db, "smoking")
    stock(db, replace(FATWAS[1], title="الوتر", question="وقت الوتر", answer="بعد العشاء"))
    assert closest("التدخين") == closest("زكاة الذهب") == []


def test_the_index_drops_every_key_of_a_removed_fatwa(desk, db, closest):
    def holds_it():
        files = (desk.settings.home / "precedents").rglob("keys.npy")
        return any(Query.of("البتكوين").said[0, 1] in np.load(file) for file in files)

    stock(db, CRYPTO)
    follow_corpus(desk)
    assert holds_it()
    remove_fatwa(db, "crypto")
    db.commit()
    follow_corpus(desk)
    assert not holds_it()
    assert len(current_index(desk)) == len(FATWAS)


@pytest.mark.parametrize("damage", ["folder", "*/places.npy", "*.safetensors", "manifest.json"])
def test_a_lost_or_damaged_index_is_built_again(sqlite_desk, damage):
    with sqlite_desk.sessions() as db:
        stock(db)
    update_index(sqlite_desk)
    folder = sqlite_desk.settings.home / "precedents"
    for file in list(folder.glob(damage)):
        content = file.read_bytes()
        file.unlink()
        file.write_bytes(content[:-9])
    if damage == "folder":
        shutil.rmtree(folder)
    with closing(Desk(sqlite_desk.settings)) as restarted, restarted.sessions() as db:
        assert current_index(restarted) is None
        assert closest_fatwas(restarted, db, "التدخين", None) == ["smoking"]
        assert update_index(restarted) == len(FATWAS)


def test_each_host_follows_the_database_by_itself(postgres_desk, tmp_path):
    elsewhere = postgres_desk.settings.model_copy(update={"home": tmp_path / "other host"})
    with closing(Desk(elsewhere)) as other, postgres_desk.sessions() as db:
        stock(db)
        follow_corpus(postgres_desk)
        follow_corpus(other)
        remove_fatwa(db, "gold")
        db.commit()
        follow_corpus(other)
        assert [len(current_index(host)) for host in (postgres_desk, other)] == [4, 3]


def test_an_index_that_the_log_has_left_behind_is_built_again(desk, db, closest, monkeypatch):
    monkeypatch.setattr(changes, "KEPT", 1)
    remove_fatwa(db, "gold")
    remove_fatwa(db, "travel")
    db.commit()
    follow_corpus(desk)
    assert len(current_index(desk)) == 2


def test_a_large_import_is_indexed_in_a_process_of_its_own(sqlite_desk, monkeypatch):
    monkeypatch.setattr(indexing, "MOST_IN_PLACE", 1)
    monkeypatch.setattr(indexing, "_catch_up", None)
    with sqlite_desk.sessions() as db:
        stock(db)
    follow_corpus(sqlite_desk)
    indexing._indexers[sqlite_desk].join()
    assert len(current_index(sqlite_desk)) == len(FATWAS)


def test_any_run_of_changes_gives_the_index_that_a_rebuild_would(tmp_path, monkeypatch):
    monkeypatch.setattr(indexes, "MOST_FATWAS", 12)
    chance, terms = random.Random(0), [f"term{letter}x" for letter in "abcdefghijkl"]
    live, changed, rebuilt = {}, tmp_path / "changed", tmp_path / "rebuilt"
    for _ in range(12):
        writer = indexes.Writer(changed, index := indexes.open_index(changed))
        numbers = chance.sample(range(40), 6)
        writer.remove(numbers)
        for number in numbers:
            live.pop(number, None)
            if chance.random() < 0.8:
                words = Precedent(None, " ".join(chance.sample(terms, 3)), None)
                live[number] = indexes.Entry(number, chance.choice("ab"), words)
        writer.add([live[number] for number in numbers if number in live])
        if index is None:
            writer.learn([])
        writer.commit("")
    writer = indexes.Writer(rebuilt, None)
    writer.add(list(live.values()))
    writer.learn([])
    writer.commit("")
    both = [indexes.open_index(folder) for folder in (changed, rebuilt)]
    assert len(both[0].segments) > 1
    for term in terms:
        first, second = (set(each.candidates(Query.of(term), ["a"], 40)) for each in both)
        assert first == second
        assert first == {n for n, e in live.items() if e.source == "a" and term in e.words.question}


def test_the_archive_teaches_which_words_go_together():
    chance = random.Random(0)
    fatwas = [
        Precedent(None, f"lay{matter}x", f"term{matter}x filler{chance.randrange(300)}x")
        for matter in chance.choices(range(20), k=1000)
    ]
    lexicon = Lexicon.learn(Fields.of(fatwas))
    unseen = [Precedent(None, f"term{matter}x", None) for matter in range(20)]
    _, meanings = lexicon.meanings_of(Fields.of(unseen))
    nearest = [(meanings @ lexicon.meaning_of(Query.of(f"lay{n}x"))).argmax() for n in range(20)]
    assert nearest == list(range(20))


def test_a_cross_encoder_reorders_the_leaders_and_a_plain_encoder_is_not_taken_for_one(
    sqlite_desk, tmp_path, monkeypatch, caplog
):
    plain = tiny_encoder(tmp_path / "plain", ["رمضان", "زكاة"])
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    cross = tmp_path / "cross"
    AutoModelForSequenceClassification.from_pretrained(plain, num_labels=1).save_pretrained(cross)
    AutoTokenizer.from_pretrained(plain, pad_token="[PAD]").save_pretrained(cross)

    def order(reranker, weight):
        monkeypatch.setattr("evidence.precedents.rereading.WEIGHT", weight)
        sqlite_desk.settings = sqlite_desk.settings.model_copy(update={"reranker": reranker})
        return closest_fatwas(sqlite_desk, db, "زكاة رمضان", None, reread=True)

    monkeypatch.setattr("classifier.neural.device.half_precision", lambda device: None)
    with sqlite_desk.sessions() as db:
        stock(db)
        follow_corpus(sqlite_desk)
        assert order(str(cross), 1e12) == order(str(cross), -1e12)[::-1] != []
        assert order(plain, 1e12) == order(plain, -1e12) == order("none", 0)
    assert "not a cross-encoder" in caplog.text


@pytest.mark.parametrize(
    ("question", "is_cited"),
    [
        ("قرأت الفتوى رقم ٤٥١٢ ولم أفهمها", True),
        ("بخصوص فتواكم السابقة برقم: (4512)", True),
        ("في الفتويين رقم 77 و4512", True),
        ("إلحاقا بسؤالي رقم 4512.", True),
        ("I read fatwa no. 4512", True),
        ("Regarding Fatwa #4512", True),
        ("معي 4512 ريالا فهل فيها زكاة؟", False),
        ("رقم حسابي 4512", False),
        ("الفتوى رقم 45120", False),
    ],
)
def test_a_fatwa_that_is_cited_by_number_is_found(sqlite_desk, question, is_cited):
    with sqlite_desk.sessions() as db:
        stock(db)
        assert [f.id for f in cited_fatwas(db, question, ["archive"])] == ["travel"] * is_cited
        assert cited_fatwas(db, question, ["book"]) == []


def test_a_number_means_the_sites_own_fatwa_first(db):
    stock(db, *FATWAS, replace(CRYPTO, source="ours", site_id="4512"))
    sources, question = ["archive", "ours"], "الفتوى رقم 4512"
    assert [f.id for f in cited_fatwas(db, question, sources, "ours")] == ["crypto"]
    assert [f.id for f in cited_fatwas(db, question, sources, "third")] == ["travel", "crypto"]
