"""Repeats, parts, advice, clarification, withdrawal, erasure and who may see what."""

import subprocess
from datetime import timedelta

import pytest
import sqlalchemy as sa

from router.answers.answering import answer, correct
from router.answers.drafts import save_draft
from router.answers.publishing import publish
from router.api.representation import describe
from router.assignment.steering import give_to
from router.database import Base
from router.errors import Conflict, NotFound
from router.questions import listing
from router.questions.access import question_for, question_of, visible_to
from router.questions.clarification import ask_for_clarification, clarify
from router.questions.consulting import advise, awaiting_advice, consult
from router.questions.erasure import erase, erase_expired
from router.questions.splitting import split
from router.questions.withdrawal import withdraw
from tests.support.factories import ask, classify_as, make_mufti, make_site, make_user, run_routing


@pytest.fixture
def site(db):
    return make_site(db)


@pytest.fixture
def mufti(db):
    return make_mufti(db, "fasting", name="مكتب الصيام")


def reply(db, question):
    return describe(db, [question])[0].answer


def split_in_two(db, question, mufti):
    parts = split(db, question, ["عن الصيام", "عن البيع"], mufti)
    for part, topic in zip(parts, ("fasting", "sales"), strict=True):
        classify_as(db, part, topic)
    run_routing(db)
    return parts


def test_a_repeat_is_linked_and_shares_the_answer_and_its_correction(db, site, mufti):
    first = ask(db, site, text="هل السواك يفطر؟", asker_id="a")
    again = ask(db, site, text="هل السِّواك يفطر ؟؟", asker_id="a")
    assert again.status == "linked"
    answer(db, first, mufti, "جواب")
    assert reply(db, again) == "جواب"
    correct(db, first, mufti, "تصحيح")
    assert reply(db, again) == "تصحيح"


@pytest.mark.parametrize(
    "difference",
    [
        {"asker_id": "b"},
        {"asker_id": None},
        {"text": "هل السواك لا يفطر؟"},
        {"woman_scholar": True},
    ],
)
def test_only_the_same_asker_s_same_question_is_a_repeat(db, site, mufti, difference):
    same = {"text": "هل السواك يفطر؟", "asker_id": "a"}
    ask(db, site, **same)
    assert ask(db, site, **same | difference).status != "linked"
    assert ask(db, make_site(db), **same).status != "linked"


@pytest.mark.parametrize("end", [withdraw, erase])
def test_a_repeat_is_routed_when_the_first_question_goes(db, site, mufti, end):
    first, again = (ask(db, site, text="هل السواك يفطر؟", asker_id="a") for _ in range(2))
    end(db, first)
    run_routing(db)
    assert again.assignee == mufti


def test_parts_go_to_their_specialists_and_the_asker_gets_one_reply(db, site, mufti):
    trader, whole = make_mufti(db, "sales", name="مكتب البيوع"), ask(db, site)
    fasting, sale = split_in_two(db, whole, mufti)
    answer(db, sale, trader, "جواب البيع")
    assert (whole.status, reply(db, whole)) == ("split", None)
    answer(db, fasting, mufti, "جواب الصيام")
    assert reply(db, whole) == (
        "(1) عن الصيام\nجواب الصيام\n— مكتب الصيام\n\n(2) عن البيع\nجواب البيع\n— مكتب البيوع"
    )
    told = listing.news_for(db, site, after_id=0, since=None, limit=99)
    assert {event.question for event in told} == {whole}
    with pytest.raises(NotFound):
        question_of(db, site, sale.public_id)


def test_a_part_asks_for_clarification_through_its_whole(db, site, mufti):
    trader, whole = make_mufti(db, "sales"), ask(db, site)
    _, sale = split_in_two(db, whole, mufti)
    ask_for_clarification(db, sale, trader, "ما السلعة؟")
    assert [message.text for message in describe(db, [whole])[0].messages] == ["ما السلعة؟"]
    clarify(db, whole, "قمح")
    run_routing(db)
    assert (whole.status, sale.assignee) == ("split", trader)


def test_clarification_frees_the_queue_and_returns_to_whoever_asked(db, site):
    mufti = make_mufti(db, "fasting", capacity=1)
    question, next_in_line, last = (ask(db, site) for _ in range(3))
    ask_for_clarification(db, question, mufti, "متى كان ذلك؟")
    run_routing(db)
    clarify(db, question, "في رمضان الماضي")
    answer(db, next_in_line, mufti, "جواب")
    run_routing(db)
    assert (question.assignee, last.status) == (mufti, "waiting")


def test_distress_in_a_clarification_counts_too(db, site, mufti):
    question = ask(db, site)
    ask_for_clarification(db, question, mufti, "ما حالك؟")
    clarify(db, question, "تعبت من حياتي وأفكر في الانتحار كل ليلة")
    assert describe(db, [question])[0].help_text


def test_a_consulted_colleague_reads_and_advises_but_the_asker_sees_none_of_it(db, site, mufti):
    colleague, question = make_mufti(db, "medicine"), ask(db, site)
    with pytest.raises(NotFound):
        question_for(db, colleague, question.public_id)
    consult(db, question, mufti, colleague.id, "ما رأيك؟")
    assert db.scalars(awaiting_advice(colleague)).all() == [question]
    advise(db, question_for(db, colleague, question.public_id), colleague, "مشورة")
    assert db.scalars(awaiting_advice(colleague)).all() == []
    assert "مشورة" not in describe(db, [question])[0].model_dump_json()


def test_a_man_is_not_consulted_on_a_question_meant_for_a_woman(db, site, mufti):
    woman = make_mufti(db, "fasting", is_woman=True)
    with pytest.raises(Conflict):
        consult(db, ask(db, site, woman_scholar=True), woman, mufti.id, "ما رأيك؟")


def test_a_withdrawn_question_cannot_be_answered_nor_an_answered_one_withdrawn(db, site, mufti):
    withdrawn, answered = ask(db, site), ask(db, site)
    withdraw(db, withdrawn)
    answer(db, answered, mufti, "جواب")
    for act in (lambda: answer(db, withdrawn, mufti, "جواب"), lambda: withdraw(db, answered)):
        with pytest.raises(Conflict):
            act()


def test_each_role_finds_only_its_own_questions(db, site, mufti):
    make_mufti(db, "sales")
    own, unsure = ask(db, site, text="والزكاة"), ask(db, site, {"usul": 0.2}, "الزكاه")
    foreign = ask(db, make_site(db), "sales", "بالزكاة")

    def found_by(user):
        return db.scalars(
            listing.search(db, visible_to(db, user), listing.Filters(words="زَكاة"))
        ).all()

    assert found_by(mufti) == [own]
    assert found_by(make_user(db, "triager")) == [unsure]
    assert found_by(make_user(db, "operator", site=site)) == [unsure, own]
    assert found_by(make_user(db, "reviewer")) == []
    assert found_by(make_user(db, "admin")) == [foreign, unsure, own]


SECRET = "zzyzxqq"


def test_erasure_leaves_no_word_in_any_table_index_or_file(desk, db, site, mufti):
    second = make_mufti(db, "fasting")
    question = ask(
        db, site, text=f"سؤال {SECRET}", asker_id=SECRET, country=SECRET, may_publish=True
    )
    save_draft(db, question, mufti, SECRET, 0)
    give_to(db, question, second.id, mufti, SECRET)
    ask_for_clarification(db, question, second, SECRET)
    clarify(db, question, SECRET)
    run_routing(db)
    answer(db, question, second, SECRET)
    publish(db, question, second, title=SECRET, question_text=SECRET, answer_text=SECRET)
    db.commit()

    erase(db, question)
    db.commit()
    erase_expired(desk)

    for table in [*Base.metadata.tables, "question_words", "fatwa_words"]:
        assert SECRET not in str(db.execute(sa.text(f"SELECT * FROM {table}")).all()), table
    for file in desk.settings.home.glob("desk.sqlite3*"):
        # Read by another process: closing the file here would drop this process's SQLite locks.
        assert subprocess.run(["grep", "-q", SECRET, file]).returncode == 1, file.name


@pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
def test_erasure_after_retention_leaves_no_published_word(desk, db, mufti, time_machine):
    question = ask(db, make_site(db, retention_days=1), may_publish=True)
    answer(db, question, mufti, "جواب")
    publish(db, question, mufti, title=SECRET, question_text=SECRET, answer_text=SECRET)
    db.commit()
    time_machine.move_to(question.closed_at + timedelta(days=2))
    erase_expired(desk)

    erase(db, question)
    db.commit()
    erase_expired(desk)

    for file in desk.settings.home.glob("desk.sqlite3*"):
        assert subprocess.run(["grep", "-q", SECRET, file]).returncode == 1, file.name


def test_retention_erases_what_closed_long_ago_and_nothing_open(desk, db, mufti, time_machine):
    site = make_site(db, retention_days=30)
    closed, still_open, kept = ask(db, site), ask(db, site), ask(db, make_site(db))
    for question in (closed, kept):
        answer(db, question, mufti, "جواب")
    db.commit()
    for days, status in ((29, "answered"), (31, "erased")):
        time_machine.move_to(closed.closed_at + timedelta(days=days))
        erase_expired(desk)
        db.expire_all()
        assert [q.status for q in (closed, still_open, kept)] == [status, "assigned", "answered"]
