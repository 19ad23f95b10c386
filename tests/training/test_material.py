from router.answers.answering import answer
from router.assignment.steering import set_topic
from router.corpus.store import FatwaRecord, remove_fatwa, store_fatwas
from router.questions.erasure import erase
from router.questions.withdrawal import withdraw
from router.topics.editing import merge_topic, retire_topic
from router.training.material import gather
from tests.support.factories import ask, make_mufti, make_site
from tests.training.made_up import fatwas, question


def learnt(db):
    return {row.example.text: row.example for row in gather(db).labelled}


def test_a_persons_topic_counts_most_an_untouched_one_little_and_a_guess_not_at_all(db):
    site, mufti = make_site(db), make_mufti(db, "fasting")
    corrected, confirmed, answered, _guessed = (
        ask(db, site, text=question("x", n)) for n in range(4)
    )
    set_topic(db, corrected, "zakat", mufti)
    set_topic(db, confirmed, "fasting", mufti)
    answer(db, answered, mufti, "الجواب")
    [fatwa] = fatwas(1)
    store_fatwas(db, [fatwa])

    found = learnt(db)
    assert found.keys() == {corrected.text, confirmed.text, answered.text, fatwa.question}
    assert found[corrected.text].topics == ("zakat",)
    assert found[answered.text].answer == "الجواب"
    weights = [found[each.text].weight for each in (corrected, confirmed, answered)]
    assert weights[0] == weights[1] > found[fatwa.question].weight > 3 * weights[2]
    assert not gather(db).unlabelled


def test_erased_withdrawn_and_retracted_questions_are_left_out(db):
    site, mufti = make_site(db), make_mufti(db, "fasting", "zakat")
    erased, withdrawn, kept = (ask(db, site, text=question("x", n)) for n in range(3))
    for each in (erased, withdrawn, kept):
        set_topic(db, each, "zakat", mufti)
    store_fatwas(db, fatwas(1))
    before = gather(db)
    assert len(before.labelled) == 4

    erase(db, erased)
    withdraw(db, withdrawn)
    remove_fatwa(db, "f0")
    assert list(learnt(db)) == [kept.text]
    assert gather(db).fingerprint() != before.fingerprint()


def test_a_desk_question_shares_the_group_of_its_near_duplicate(db):
    site, mufti = make_site(db), make_mufti(db, "fasting", "zakat")
    archived, other = (question("x", n) + " " + question("y", n) for n in range(2))
    store_fatwas(db, [FatwaRecord(source="s", question=archived, topics=["zakat"])])
    texts = [f"السلام عليكم {archived} اليوم", other, f"{other} اليوم"]
    for text in texts:
        set_topic(db, ask(db, site, text=text), "zakat", mufti)
    groups = [example.group for example in learnt(db).values()]
    assert groups[0] == groups[1] != groups[2] == groups[3]


def test_labels_follow_merges_and_lapse_with_a_retired_topic(db):
    site, mufti = make_site(db), make_mufti(db, "fasting")
    for number, topic in enumerate(("zakat", "sales")):
        set_topic(db, ask(db, site, text=question("x", number)), topic, mufti)
    merge_topic(db, "zakat", "fasting", None)
    retire_topic(db, "sales", None)
    assert [example.topics for example in learnt(db).values()] == [("fasting",)]
