"""The product run from its command line, and called over HTTP."""

import os
import re
import signal
import subprocess
import sys
from importlib.resources import files
from itertools import takewhile

import httpx

from tests.support.running import every_question, wait_until_routed
from tests.support.servers import wait_until

ROSTER = files("router.demo") / "roster.csv"
ON_ZAKAT = {"text": "كيف أحسب زكاة المال إذا بلغ النصاب وحال عليه الحول؟"}
ON_DIVORCE = {"text": "طلقت زوجتي طلقة واحدة وأريد أن أراجعها، فهل وقع الطلاق؟"}


def test_a_new_desk_routes_with_no_corpus_and_no_download(installation):
    client = installation.add_site()
    installation.run("mufti", "import", ROSTER)
    installation.start_all()
    first = client.post("/questions", json=ON_DIVORCE).json()
    client.post("/questions/batch", json={"questions": [ON_ZAKAT] * 300})
    wait_until_routed(client)

    routed = client.get(f"/questions/{first['id']}").json()
    assert (routed["topic"], routed["assignee"]) == ("divorce", {"name": "مكتب الأسرة"})
    statuses = [question["status"] for question in every_question(client)]
    # Two muftis have zakat, with room for 20 each.
    assert (statuses.count("assigned"), statuses.count("waiting")) == (41, 260)
    assert client.post("/classify", json=ON_ZAKAT).json()["topic"] == "zakat"
    assert len(every_question(client)) == 301
    assert "زكاة" not in installation.log.read_text()


def test_a_killed_job_process_is_replaced(embedded):
    client = embedded.add_site()
    embedded.serve()
    child = wait_until(lambda: re.search(r"job process is (\d+)", embedded.log.read_text()))
    os.kill(int(child[1]), signal.SIGKILL)
    client.post("/questions", json=ON_ZAKAT)
    wait_until_routed(client)
    assert every_question(client)[0]["topic"] == "zakat"


def test_a_question_sent_while_redis_is_down_is_routed_when_it_returns(with_celery, redis):
    client = with_celery.add_site()
    with_celery.start_all()
    redis.stop()
    assert client.post("/questions", json=ON_ZAKAT).status_code == 202
    redis.start()
    wait_until_routed(client)
    assert every_question(client)[0]["topic"] == "zakat"


def test_the_demo_ignores_a_real_desk_s_settings_and_cleans_up(tmp_path):
    real = {
        "FATWA_HOME": str(tmp_path / "real"),
        "FATWA_DATABASE_URL": f"sqlite:///{tmp_path}/real.db",
    }
    with subprocess.Popen(
        [sys.executable, "-m", "router", "demo", "--port", "0"],
        env=os.environ | real | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        text=True,
    ) as demo:
        try:
            printed = "".join(takewhile(lambda line: "Ctrl-C" not in line, demo.stdout))
            address, key = re.search(r"(http\S+).*API key: (\S+)", printed, re.DOTALL).groups()
            client = httpx.Client(
                base_url=f"{address}/api/v1", headers={"Authorization": f"Bearer {key}"}
            )
            wait_until_routed(client)
            assert {q["status"] for q in every_question(client)} >= {"assigned", "triage"}
        finally:
            demo.terminate()
    assert "admin@example.org" in printed
    assert list(tmp_path.iterdir()) == []


def test_commands_name_the_cause_of_a_mistake(embedded):
    embedded.run("user", "add", "a@example.org", "--role", "admin", input="long enough\n")
    for arguments, password, cause in (
        (("user", "add", "A@example.org", "--role", "admin"), "long enough", "already a user"),
        (("user", "add", "b@example.org", "--role", "admin"), "", "at least 8"),
        (("worker",), "", "FATWA_BROKER_URL"),
    ):
        failed = embedded.run(*arguments, input=password, check=False)
        assert failed.returncode == 1
        assert cause in failed.stderr
        assert "Traceback" not in failed.stderr


def test_the_web_process_and_help_import_nothing_heavy(tmp_path):
    script = """
import sys
from router.cli import main
main(["--help"], standalone_mode=False)
assert not {"sqlalchemy", "numpy", "flask"} & sys.modules.keys()
from router.desk import Desk
from router.settings import Settings
from router.web.app import create_app
create_app(Desk.open(Settings()))
assert not {"torch", "transformers", "scrapy", "sklearn"} & sys.modules.keys()
"""
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"FATWA_HOME": str(tmp_path)}, check=True
    )
