"""The API as a site calls it."""

import json

import pytest
import sqlalchemy as sa

from router.answers.answering import answer
from router.questions.clarification import ask_for_clarification
from router.questions.models import Question
from router.sites.keys import issue_key, keys_of, revoke_key
from router.web.app import create_app
from tests.support.factories import ask, make_mufti, make_site

IN_DANGER = "تعبت من حياتي وأفكر في الانتحار كل ليلة"


@pytest.fixture
def site(db):
    return make_site(db)


@pytest.fixture
def client_of(desk, db):
    app = create_app(desk)

    def client(site):
        made = app.test_client()
        made.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {issue_key(db, site)}"
        db.commit()
        return made

    return client


@pytest.fixture
def client(client_of, site):
    return client_of(site)


def stored(db):
    return db.scalar(sa.select(sa.func.count(Question.id)))


def assert_problem(response, status, cause):
    assert (response.status_code, response.mimetype) == (status, "application/problem+json")
    assert response.json["status"] == status
    assert cause in response.json["detail"]


def test_a_question_is_stored_and_shown_unchanged(client):
    text = " \u200fمَا حُكْمُ الصـــلاة ﻻ ١٢٣ <b>؟\r\n😀 "
    sent = client.post(
        "/api/v1/questions", json={"text": text, "madhhab": "Shafi'i", "external_id": 7}
    )
    assert sent.status_code == 202
    read = client.get(sent.headers["Location"]).json
    assert read == sent.json
    assert (read["text"], read["status"], read["assignee"], read["answer"]) == (
        text,
        "received",
        None,
        None,
    )
    assert (read["madhhab"], read["external_id"], read["may_publish"]) == ("shafii", "7", False)


BAD_BODIES = [
    ({"text": ""}, 422, "empty"),
    ({"text": " \n\u200f\u0640"}, 422, "empty"),
    ({}, 422, "text"),
    ({"text": None}, 422, "text"),
    ({"text": 5}, 422, "text"),
    ({"text": "a\0b"}, 422, "NUL"),
    ({"text": "a\ud800b"}, 422, "surrogate"),
    ({"text": "س" * 20_001}, 422, "20,000"),
    ({"text": "س", "asker_id": "\0"}, 422, "asker_id"),
    ({"text": "س", "external_id": "x" * 201}, 422, "external_id"),
    ({"text": "س", "madhhab": "other"}, 422, "hanafi"),
    ({"text": "س", "language": "Arabic and English"}, 422, "language"),
    ({"text": "س", "needed_by": "tomorrow"}, 422, "needed_by"),
    ({"text": "س", "needed_by": "1448-09-01"}, 422, "Gregorian"),
    ({"text": "س", "follow_up_to": "nothing"}, 422, "follow_up_to"),
    ({"text": "س", "women_scholar": True}, 422, "women_scholar"),
    ({"text": "س", "\ud800": 1}, 422, ""),
    ([], 422, "body"),
    (b'{"text": ', 400, "not valid JSON"),
    (b"", 400, "not valid JSON"),
    ('{"text": "سؤال"}'.encode("cp1256"), 400, "UTF-8"),
    (b"[" * 100_000, 400, "nested"),
    (b" " * (17 << 20), 413, "16 MiB"),
]


def test_bad_input_is_refused_with_its_cause_and_stores_nothing(client, db):
    for body, status, cause in BAD_BODIES:
        data = body if isinstance(body, bytes) else json.dumps(body)
        response = client.post("/api/v1/questions", data=data, content_type="application/json")
        assert_problem(response, status, cause)
    assert stored(db) == 0


def test_every_call_needs_a_live_key(client, db, site):
    revoke_key(db, site, keys_of(db, site)[0].id)
    db.commit()
    paths = client.get("/api/v1/openapi.json").json["paths"]
    assert len(paths) >= 9
    for path, operations in paths.items():
        for method, operation in operations.items():
            assert operation["security"]
            assert_problem(client.open(path.replace("{id}", "x"), method=method), 401, "API key")
    for header in ("", "Bearer", "Bearer é", "Basic eDp5", "Bearer a=b"):
        client.environ_base["HTTP_AUTHORIZATION"] = header
        assert_problem(client.get("/api/v1/topics"), 401, "API key")


def test_a_key_is_stored_only_as_a_digest(db, site):
    key = issue_key(db, site)
    db.commit()
    assert key not in str(
        [db.execute(sa.text(f"SELECT * FROM {t}")).all() for t in ("api_keys", "audit_log")]
    )


def test_unknown_paths_and_methods_are_problems_too(client):
    assert_problem(client.get("/api/v1/nothing"), 404, "")
    assert_problem(client.get("/api/v1/questions/%00"), 404, "no such question")
    assert_problem(client.put("/api/v1/questions"), 405, "")


def test_one_site_cannot_see_or_touch_another_s_questions(client, db):
    theirs = ask(db, make_site(db), asker_id="a")
    path = f"/api/v1/questions/{theirs.public_id}"
    for response in (
        client.get(path),
        client.delete(path),
        client.patch(path, json={"may_publish": True}),
        client.post(f"{path}/withdraw"),
        client.post(f"{path}/clarify", json={"text": "س"}),
    ):
        assert_problem(response, 404, "no such question")
    follow_up = client.post(
        "/api/v1/questions", json={"text": "س", "follow_up_to": theirs.public_id}
    )
    assert_problem(follow_up, 422, "follow_up_to")
    assert client.get("/api/v1/questions").json["questions"] == []
    assert client.get("/api/v1/changes").json["changes"] == []
    assert client.post("/api/v1/erasures", json={"asker_id": "a"}).json == {"erased": 0}


@pytest.mark.parametrize(
    ("fields", "headers"), [({}, {"Idempotency-Key": "k"}), ({"external_id": "e"}, {})]
)
def test_a_retry_returns_the_same_question_even_after_erasure(
    client_of, client, db, fields, headers
):
    def send(text, sender=client):
        return sender.post("/api/v1/questions", json={"text": text, **fields}, headers=headers)

    first = send("سؤال").json
    assert send("سؤال").json == first
    assert_problem(send("غيره"), 409, "different")
    assert send("سؤال", client_of(make_site(db))).json["id"] != first["id"]
    client.delete(f"/api/v1/questions/{first['id']}")
    assert (send("سؤال").json["text"], stored(db)) == (None, 2)


def test_a_batch_is_stored_whole_and_in_order_or_not_at_all(client, db):
    def send(texts):
        return client.post(
            "/api/v1/questions/batch", json={"questions": [{"text": t} for t in texts]}
        )

    assert_problem(send(["س", ""]), 422, "questions.1.text")
    assert_problem(send(["س"] * 1001), 422, "1000")
    assert stored(db) == 0
    texts = [f"سؤال {number}" for number in range(1000)]
    assert [question["text"] for question in send(texts).json["questions"]] == texts


def test_a_quota_refuses_until_tomorrow_but_never_a_retry_or_someone_in_danger(client_of, db):
    client = client_of(make_site(db, daily_quota=1, help_text="اتصل بنا"))

    def send(**body):
        return client.post("/api/v1/questions", json=body)

    assert send(text="س", external_id="1").json["help_text"] is None
    refused = send(text="س")
    assert_problem(refused, 429, "quota")
    assert 0 < int(refused.headers["Retry-After"]) <= 86_400
    assert send(text="س", external_id="1").status_code == 202
    assert send(text=IN_DANGER).json["help_text"] == "اتصل بنا"


def test_lists_filter_and_page(client, db, site):
    fasting = [ask(db, site, "fasting").public_id for _ in range(3)]
    sale = ask(db, site, "sales", "ما حكم البيع بالتقسيط؟").public_id

    def page(**query):
        body = client.get("/api/v1/questions", query_string=query).json
        return [question["id"] for question in body["questions"]], body["next_cursor"]

    newest, cursor = page(topic="worship", limit=2)
    assert (newest, page(topic="worship", cursor=cursor)) == (fasting[:0:-1], (fasting[:1], None))
    assert page(q="تقسيط", status="waiting") == ([sale], None)
    assert page(received_after="2199-01-01T00:00:00Z") == ([], None)
    assert_problem(client.get("/api/v1/questions?topic=astrology"), 422, "no topic")


def test_a_site_follows_a_question_from_clarification_to_answer(client, db, site):
    mufti = make_mufti(db, "fasting", name="مكتب الصيام")
    question = ask(db, site)
    cursor = client.get("/api/v1/changes").json["next_cursor"]
    path = f"/api/v1/questions/{question.public_id}"
    assert_problem(client.post(f"{path}/clarify", json={"text": "س"}), 409, "assigned")
    ask_for_clarification(db, question, mufti, "متى؟")
    db.commit()
    messages = client.post(f"{path}/clarify", json={"text": "أمس"}).json["messages"]
    assert [(m["author"], m["text"]) for m in messages] == [("mufti", "متى؟"), ("asker", "أمس")]
    ask(db, make_site(db))
    answer(db, question, mufti, "جواب")
    db.commit()
    read = client.get(path).json
    assert (read["answer"], read["assignee"], read["branch"]) == (
        "جواب",
        {"name": "مكتب الصيام"},
        "worship",
    )
    changes = client.get("/api/v1/changes", query_string={"cursor": cursor}).json["changes"]
    assert [c["status"] for c in changes] == [
        "needs_clarification",
        "waiting",
        "assigned",
        "answered",
    ]


def test_changes_start_from_a_time(client, db, site):
    questions = [ask(db, site) for _ in range(3)]

    def since(moment):
        changes = client.get("/api/v1/changes", query_string={"since": moment}).json["changes"]
        return [change["question"]["id"] for change in changes]

    assert since(questions[1].received_at.isoformat()) == [q.public_id for q in questions[1:]]
    assert since("2199-01-01T00:00:00Z") == []


def test_topics_are_listed_in_both_languages(client):
    body = client.get("/api/v1/topics").json
    assert (len(body["branches"]), len(body["topics"])) == (9, 52)
    assert all(topic["name_ar"] and topic["name_en"] for topic in body["topics"])


def test_a_rate_limit_holds_only_the_site_that_has_one(client_of, client, db):
    limited = client_of(make_site(db, rate_limit=2))
    responses = [limited.get("/api/v1/topics") for _ in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 429]
    assert 0 < int(responses[-1].headers["Retry-After"]) <= 60
    assert all(client.get("/api/v1/topics").status_code == 200 for _ in range(3))
