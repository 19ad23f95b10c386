"""Near-duplicates share a group, and nothing else does."""

import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from router.corpus import minhash
from router.corpus.reading import read_corpus
from router.corpus.store import FatwaRecord, remove_fatwa, store_fatwas

ASKED = (
    "عندي قطعة أرض اشتريتها قبل خمس سنين لأبني عليها بيتا ثم بدا لي أن أبيعها "
    "فهل تجب فيها الزكاة عن السنين الماضية أم من يوم نويت البيع"
)
REPRINTED = (
    f"السلام عليكم، يقول السائل: {ASKED.replace('أ', 'ا').replace('الزكاة', 'الزَّكاه')}؟ "
    "وأنا من أهل القرية. أفيدونا جزاكم الله خيرا"
)
OTHER = "عندي قطعة ذهب ورثتها عن أمي وألبسها في الأعياد فهل تجب فيها الزكاة كل سنة"


def groups_after(db, **questions):
    store_fatwas(db, [FatwaRecord(id=id, source=id, question=q) for id, q in questions.items()])
    return {row.id: row.group for row in read_corpus(db)}


def test_a_reprint_on_another_site_joins_the_first_copy_s_group_which_keeps_its_name(db):
    before = groups_after(db, first=ASKED, other=OTHER)
    after = groups_after(db, reprint=REPRINTED)
    assert before["first"] != before["other"]
    assert after == before | {"reprint": before["first"]}
    remove_fatwa(db, "first")
    assert groups_after(db, again=ASKED)["again"] == before["first"]


def test_a_rewritten_question_leaves_its_group(db):
    assert len(set(groups_after(db, first=ASKED, second=REPRINTED).values())) == 1
    assert len(set(groups_after(db, second=OTHER).values())) == 2


def test_short_questions_are_grouped_only_when_their_words_are_the_same(db):
    groups = groups_after(
        db,
        friday="ما حكم صلاة الجمعة؟",
        title="حكم صلاه الجمعه",
        missed="ما حكم ترك صلاة الجمعة؟",
        greeting="السلام عليكم",
        marks="؟؟؟",
    )
    assert groups["friday"] == groups["title"]
    assert len(set(groups.values())) == 4


def test_among_thousands_each_edited_copy_finds_its_original_and_no_stranger():
    chance = random.Random(0)
    vocabulary = [f"w{number}" for number in range(500)]
    originals = [chance.choices(vocabulary, k=30) for _ in range(2000)]
    copies = [["new", "opening", *words[:15], "edit", *words[16:]] for words in originals]
    sketches = np.frombuffer(b"".join(minhash.sketch(originals + copies)), "<u2").reshape(4000, -1)
    assert minhash.first_of_group(sketches, np.ones(4000, bool)).tolist() == [*range(2000)] * 2


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), min_size=1))
def test_joining_gives_the_first_of_each_connected_component(links):
    left, right = np.array(links).T
    _, component = connected_components(coo_array((np.ones(len(links)), (left, right)), (20, 20)))
    expected = [component.tolist().index(each) for each in component]
    assert minhash.join(np.arange(20), left, right).tolist() == expected
