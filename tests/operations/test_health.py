"""What monitoring and `doctor` see."""

import json
import logging
from contextlib import closing

import pytest
import sqlalchemy as sa
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from router.cli import main
from router.desk import Desk
from router.logs import _JsonFormatter
from router.questions.models import Question
from router.sites.keys import issue_key
from router.web.app import create_api
from tests.support.factories import ask, make_mufti, make_site
from tests.support.servers import free_port


def client_with(desk, **settings):
    desk.settings = desk.settings.model_validate(dict(desk.settings) | settings)
    return create_api(desk).test_client()


def test_metrics_give_depth_age_latency_and_model(desk, db):
    site, _ = make_site(db), make_mufti(db, "fasting", capacity=2)
    for _ in range(3):
        ask(db, site)
    families = text_string_to_metric_families(client_with(desk).get("/metrics").text)
    samples = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert samples["fatwa_open_questions", "assigned"] == 2
    assert samples["fatwa_open_questions", "waiting"] == 1
    assert samples["fatwa_oldest_question_seconds", "waiting"] > 0
    assert samples["fatwa_stage_seconds", "0.95", "assignment"] > 0
    assert samples["fatwa_model_info", "starter"] == 1


def test_metrics_of_a_published_desk_need_the_token(sqlite_desk):
    assert (
        client_with(sqlite_desk, base_url="https://desk.example.org").get("/metrics").status_code
        == 403
    )
    client = client_with(sqlite_desk, metrics_token="right")
    for token, status in (("wrong", 403), ("right", 200)):
        assert (
            client.get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code
            == status
        )


def test_without_its_database_the_desk_is_alive_but_not_ready(sqlite_desk):
    assert client_with(sqlite_desk).get("/readyz").status_code == 200
    url = f"postgresql://desk:hush@127.0.0.1:{free_port()}/none"
    with closing(
        Desk(
            sqlite_desk.settings.model_validate(
                {"home": sqlite_desk.settings.home, "database_url": url}
            )
        )
    ) as cut_off:
        client = create_api(cut_off).test_client()
        assert [client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]


def test_a_full_disk_is_a_clear_refusal_that_harms_nothing(sqlite_desk):
    with sqlite_desk.transaction() as db:
        headers = {"Authorization": f"Bearer {issue_key(db, make_site(db))}"}

    def fill_disk(connection, _record):
        connection.execute("PRAGMA max_page_count = 1")

    def post():
        body = {"questions": [{"text": "س" * 9000}] * 20}
        return client.post("/api/v1/questions/batch", json=body, headers=headers)

    client = client_with(sqlite_desk)
    sa.event.listen(sqlite_desk.engine, "connect", fill_disk)
    sqlite_desk.engine.dispose()
    refused = post()
    assert (refused.status_code, "disk is full" in refused.json["detail"]) == (503, True)

    sa.event.remove(sqlite_desk.engine, "connect", fill_disk)
    sqlite_desk.engine.dispose()
    assert post().status_code == 202
    with sqlite_desk.sessions() as db:
        assert db.scalar(sa.text("PRAGMA integrity_check")) == "ok"
        assert db.scalar(sa.select(sa.func.count(Question.id))) == 20


def test_a_logged_error_is_one_json_line_without_its_message():
    private = "سؤال خاص"
    with pytest.raises(ValueError) as raised:
        int(private)
    record = logging.makeLogRecord(
        {"msg": "It failed.", "exc_info": (raised.type, raised.value, raised.tb)}
    )
    line = _JsonFormatter().format(record)
    assert "ValueError" in json.loads(line)["error"]
    assert private not in line
    assert "\n" not in line


def test_doctor_names_each_fault_and_its_mend_but_no_password(tmp_path, postgres):
    environment = {
        "FATWA_HOME": str(tmp_path),
        "FATWA_DATABASE_URL": postgres.create_database(),
        "FATWA_BROKER_URL": f"redis://:hush@127.0.0.1:{free_port()}/0",
    }
    result = CliRunner().invoke(main, ["doctor"], env=environment)
    assert result.exit_code == 1
    assert "db upgrade" in result.output
    assert "FATWA_BROKER_URL" in result.output
    assert "hush" not in result.output
