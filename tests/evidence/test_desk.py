"""Evidence at the desk: the API, the jobs behind it, sites' sources and erasure."""

import json
import subprocess
import sys
from datetime import timedelta

import pytest
import sqlalchemy as sa

from evidence import quran
from evidence.results import Span
from evidence.scripture import Scripture
from router import clock
from router.answers.answering import answer
from router.answers.publishing import publish, retract
from router.evidence import asking, finding
from router.evidence.findings import FoundVerses
from router.evidence.models import Pass, Preparation, Search
from router.questions.erasure import erase
from router.questions.intake import submit
from router.questions.submission import Submission
from router.sites.keys import issue_key
from router.web.app import create_api
from tests.support.evidence import evidence_worker, run_evidence_jobs, stock
from tests.support.factories import ask, make_mufti, make_site

TRAVEL = "سأسافر إلى سمرقند في رمضان، فهل أفطر؟"


@pytest.fixture
def api_for(desk, db):
    app = create_api(desk)

    def make(site):
        client = app.test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {issue_key(db, site)}"
        db.commit()
        return client

    return make


def precedents(client, question):
    response = client.post("/api/v1/evidence/precedents", json={"question": question})
    return [fatwa["id"] for fatwa in response.json["results"]]


def published(db, site, mufti):
    question = ask(db, site, text="سؤالي الخاص عن القيلولة", may_publish=True)
    answer(db, question, mufti, "جواب")
    wording = {"title": "بخاخ الربو", "question_text": "هل يفطر البخاخ؟", "answer_text": "لا."}
    publish(db, question, mufti, **wording)
    db.commit()
    return question


def test_a_site_sees_its_own_published_fatwas_and_anothers_only_by_choice(desk, db, api_for):
    ours, theirs, mufti = make_site(db, "ours"), make_site(db, "theirs"), make_mufti(db, "fasting")
    stock(db)
    we, they = api_for(ours), api_for(theirs)
    with evidence_worker(desk):
        fatwa_id = published(db, ours, mufti).published_as
        assert precedents(we, "بخاخ") == [fatwa_id]
        assert precedents(they, "بخاخ") == precedents(they, fatwa_id) == []
        assert precedents(we, "القيلولة") == []

        chosen = they.put("/api/v1/evidence/sources", json={"sources": ["ours"]}).json
        assert (chosen["sources"], chosen["is_default"]) == (["ours"], False)
        assert precedents(they, "بخاخ") == [fatwa_id]
        assert precedents(they, "التدخين") == precedents(they, "القيلولة") == []

        assert they.put("/api/v1/evidence/sources", json={"sources": ["x"]}).status_code == 422
        default = they.put("/api/v1/evidence/sources", json={"sources": None}).json
        assert default["sources"] == ["archive", "book", "theirs"]


def test_a_questions_evidence_is_prepared_when_asked_for_and_never_waited_for(desk, db, api_for):
    site = make_site(db)
    stock(db)
    client, question = api_for(site), ask(db, site, text=f"{TRAVEL} قرأت الفتوى رقم 4512 عن الذهب")
    address = f"/api/v1/questions/{question.public_id}/evidence"
    first = client.get(address).json
    assert (first["finished"], [f["id"] for f in first["precedents"]]) == (False, ["travel"])
    run_evidence_jobs(desk)
    last = client.get(address).json
    assert last["finished"]
    assert [(f["id"], f["cited"]) for f in last["precedents"]][:2] == [
        ("travel", True),
        ("gold", False),
    ]
    assert last["precedents"][0].items() >= {"source": "archive", "madhhab": "hanbali"}.items()
    assert "library import" in last["lacking"]
    assert api_for(make_site(db)).get(address).status_code == 404


def test_prepared_evidence_never_shows_what_was_retracted_since(desk, db, api_for):
    site, mufti = make_site(db), make_mufti(db, "fasting")
    earlier, client = published(db, site, mufti), api_for(site)
    address = f"/api/v1/questions/{ask(db, site, text='حكم البخاخ').public_id}/evidence"
    client.get(address)
    run_evidence_jobs(desk)
    assert len(client.get(address).json["precedents"]) == 1
    retract(db, earlier, mufti)
    db.commit()
    assert client.get(address).json["precedents"] == []


def test_stored_evidence_holds_no_private_word_and_goes_with_the_question(desk, db, api_for):
    site = make_site(db)
    stock(db)
    client, question = api_for(site), ask(db, site, text=TRAVEL)
    with evidence_worker(desk):
        assert precedents(client, TRAVEL)[0] == "travel"
    asking.want_evidence(db, question, is_awaited=True)
    db.commit()
    run_evidence_jobs(desk)
    stored = str([db.execute(table.__table__.select()).all() for table in (Search, Preparation)])
    assert "travel" in stored
    assert "سمرقند" not in stored
    erase(db, question)
    db.commit()
    assert client.get(f"/api/v1/questions/{question.public_id}/evidence").json["finished"]
    assert db.scalars(sa.select(Preparation)).all() == []


def test_while_the_classifier_is_behind_only_the_open_questions_quick_pass_runs(desk, db):
    site, mufti = make_site(db), make_mufti(db, "fasting")
    opened, following, _third = (ask(db, site) for _ in range(3))
    asking.want_for_reader(db, opened, mufti)
    [unclassified] = submit(db, site, [Submission(text="سؤال في الانتظار")])
    db.commit()

    def due():
        run_evidence_jobs(desk)
        return dict(db.execute(sa.select(Preparation.question_id, Preparation.due)).all())

    assert due() == {opened.id: Pass.CLOSE, following.id: Pass.QUICK}
    erase(db, unclassified)
    db.commit()
    assert due() == {opened.id: None, following.id: None}


def test_a_failing_model_keeps_the_quick_findings_and_logs_no_word(desk, db, monkeypatch, caplog):
    def gather(desk, db, text, sources, *, closely, real=finding.gather):
        if closely:
            raise RuntimeError(text)
        return real(desk, db, text, sources, closely=False)

    monkeypatch.setattr(finding, "gather", gather)
    stock(db)
    question = ask(db, make_site(db), text=TRAVEL)
    asking.want_evidence(db, question, is_awaited=True)
    db.commit()
    run_evidence_jobs(desk)
    found, is_finished = asking.evidence_of(db, question)
    assert (found.precedents[0], is_finished) == ("travel", True)
    assert "RuntimeError" in caplog.text
    assert "سمرقند" not in caplog.text


def test_a_search_that_no_worker_takes_is_refused_and_leaves_no_words(
    desk, db, api_for, monkeypatch
):
    client = api_for(make_site(db))

    def search():
        return client.post("/api/v1/evidence/precedents", json={"question": TRAVEL})

    assert "No worker" in search().json["detail"]
    run_evidence_jobs(desk)
    monkeypatch.setattr(asking, "WAIT_SECONDS", 0)
    assert search().status_code == 503
    db.add(
        Search(id="of a web process that died", asked=TRAVEL, asked_at=clock.now() - timedelta(1))
    )
    db.commit()
    run_evidence_jobs(desk)
    assert db.scalars(sa.select(Search)).all() == []


@pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
def test_the_quran_is_searched_with_no_library_and_the_rest_says_what_to_run(desk, db, api_for):
    client = api_for(make_site(db))

    def call(kind, **body):
        return client.post(f"/api/v1/evidence/{kind}", json=body)

    with evidence_worker(desk):
        [verse] = call("verses", text="كتب عليكم الصيام", limit=1).json["results"][0]["verses"]
        assert (verse["text"], verse["revelation"]) == (quran.verse("2:183").text, "madani")
        assert call("verses", verse="2:999").status_code == 422
        assert call("verses", verse="2:1", text="الم").status_code == 422
        assert call("related", verse=verse["plain"], hadith="الصيام جنة").json.keys() == {
            "related",
            "score",
        }
        refused = call("hadith", text="الصيام")
        assert (refused.status_code, "library import" in refused.json["detail"]) == (409, True)
    [quotation] = call("quotes", text="﴿كتب عليكم الصوم كما كتب على الذين من قبلكم﴾").json[
        "results"
    ]
    assert (quotation["reference"], quotation["differences"][0]["written"]) == ("2:183", "الصوم")


def test_a_span_is_marked_on_the_same_words_of_the_mushaf(tmp_path, monkeypatch):
    def extract(self, cases):
        start = cases[0][1].index("أياما معدودات")
        return [[Span("أياما معدودات", start, start + 13, 1)]]

    monkeypatch.setattr(Scripture, "extract", extract)
    passage = FoundVerses(reference="2:183-184", score=1)
    finding._mark_answers(Scripture(tmp_path), "كم يوما؟", [passage])
    words = [word for verse in passage.verses for word in verse.plain_words]
    assert words[slice(*passage.marked)] == ["أياما", "معدودات"]
    assert all(len(v.text.split()) == len(v.plain_words) for v in quran.verses())


def test_the_web_process_loads_no_search_and_no_model():
    code = (
        "import json, sys, router.web.app, router.web.question;print(json.dumps(list(sys.modules)))"
    )
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert not {"torch", "evidence.scripture", "evidence.precedents.index"} & set(loaded)
