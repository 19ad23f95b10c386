"""The wheel and the deployment files, as far as they can be run without a container engine."""

import configparser
import json
import re
import subprocess
import sys
import sysconfig
import venv
from contextlib import closing
from pathlib import Path

import yaml

from router.jobs.catalogue import QUEUES
from router.settings import Settings
from tests.support.running import Installation, every_question, wait_until_routed
from tests.support.servers import is_listening, wait_until

ROOT = Path(__file__).resolve().parents[2]
SERVICES = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]
WORKERS = ("router", "classifier", "evidence")
QUESTION = {"text": "كيف أحسب زكاة المال إذا بلغ النصاب؟"}


def command_of(service):
    return SERVICES[service]["command"]


def test_the_wheel_alone_serves_pages_and_routes_a_question(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    install = ["--python", python, "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    # It borrows the dependencies, but not the path file that points at the checkout.
    [packages] = (tmp_path / "venv/lib").glob("*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    with closing(
        Installation(tmp_path / "home", command=[tmp_path / "venv/bin/fatwa-router"])
    ) as desk:
        client = desk.add_site()
        desk.run("mufti", "import", packages / "router/demo/roster.csv")
        desk.serve()
        client.post("/questions", json=QUESTION)
        wait_until_routed(client)
        assert every_question(client)[0]["status"] == "assigned"
        page = client.get(f"{desk.address}/login", headers={"Authorization": ""})
        assert "كلمة المرور" in page.text


def test_compose_s_commands_make_a_healthy_desk(tmp_path, postgres, redis):
    with closing(Installation(tmp_path, postgres.create_database(), redis.url)) as desk:
        desk.environment["FATWA_LOG_FORMAT"] = "json"
        desk.run(*command_of("migrate"))
        client = desk.add_site()
        for service in ("scheduler", *WORKERS):
            desk.start(*command_of(service), label=service)
        # Later options win, and these keep the test on loopback.
        desk.start(*command_of("web"), "--host", "127.0.0.1", "--port", desk.port)
        wait_until(lambda: is_listening(desk.port))
        client.post("/questions", json=QUESTION)
        wait_until_routed(client)
        wait_until(
            lambda: desk.run("doctor", check=False).returncode == 0, "a clean bill of health"
        )
        assert any(
            "Working on" in json.loads(line)["message"]
            for line in desk.log.read_text().splitlines()
            if line.startswith("{")
        )


def test_compose_has_a_worker_for_every_queue_and_keeps_its_servers_private():
    assert {q for name in WORKERS for q in command_of(name)[2].split(",")} == set(QUEUES)
    ports = [port for service in SERVICES.values() for port in service.get("ports", ())]
    assert ports == ["127.0.0.1:8000:8000"]


def test_deployment_files_and_docs_name_exactly_the_real_settings():
    real = {f"FATWA_{name.upper()}" for name in Settings.model_fields}
    for path in filter(Path.is_file, (ROOT / "deploy").rglob("*")):
        assert set(re.findall(r"FATWA_[A-Z_]+", path.read_text())) <= real, path
    assert set(re.findall(r"FATWA_[A-Z_]+", (ROOT / "docs/settings.md").read_text())) == real


def test_units_run_as_an_ordinary_user():
    units = list((ROOT / "deploy/systemd").iterdir())
    assert units
    for path in units:
        unit = configparser.ConfigParser(interpolation=None)
        unit.read(path)
        assert unit["Service"]["User"] == "fatwa"
