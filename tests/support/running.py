"""Runs the installed product as its users do: commands, a server, and Celery processes."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from router.desk import Desk
from router.settings import Settings
from tests.support.servers import Postgres, Redis, free_port, is_listening, wait_until


class Installation:
    """One desk's processes. With the two URLs it is the Postgres, Redis and Celery stack."""

    def __init__(self, home, database_url=None, broker_url=None, command=None):
        self.home = home
        self.port = free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.command = command or [sys.executable, "-m", "router"]
        self.environment = os.environ | {"FATWA_HOME": str(home)}
        if database_url:
            self.environment |= {"FATWA_DATABASE_URL": database_url, "FATWA_BROKER_URL": broker_url}
        self.uses_celery = bool(database_url)
        self.processes, self.servers = {}, {}
        home.mkdir(parents=True, exist_ok=True)
        self.log = home / "processes.log"

    def run(self, *arguments, input=None, check=True):
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self.environment,
            cwd=self.home,
            input=input or "",
            capture_output=True,
            text=True,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def start(self, name, *arguments, label=None):
        with self.log.open("a") as log:
            self.processes[label or name] = subprocess.Popen(
                [*self.command, name, *map(str, arguments)],
                env=self.environment,
                cwd=self.home,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def serve(self):
        self.start("serve", "--port", self.port)
        wait_until(lambda: is_listening(self.port) or self.processes["serve"].poll(), "the server")
        assert httpx.get(f"{self.address}/healthz", timeout=60).is_success, self.log.read_text()

    def work(self):
        self.start("worker", "--concurrency", 2)

    def start_all(self):
        if self.uses_celery:
            self.work()
            self.start("scheduler")
        self.serve()

    def add_site(self, name="site"):
        """A client that holds the new site's key."""
        key = self.run("site", "add", name).stdout.splitlines()[-1]
        headers = {"Authorization": f"Bearer {key}"}
        return httpx.Client(base_url=f"{self.address}/api/v1", headers=headers, timeout=60)

    def open_desk(self):
        """The same desk, to act on from this process."""
        names = ("home", "database_url", "broker_url")
        given = {name: self.environment.get(f"FATWA_{name.upper()}") for name in names}
        return closing(Desk(Settings(**given)))

    def kill(self, name):
        """Kill a process that was started here, and its children, with no warning."""
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def close(self):
        for name in list(self.processes):
            self.kill(name)


@contextmanager
def fresh_installation(with_celery):
    """For benchmarks: an upgraded desk with servers of its own that write to disk for real."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory()))
        if with_celery:
            postgres, redis = stack.enter_context(closing(Postgres(durable=True))), Redis()
            stack.callback(redis.stop)
            made = Installation(home, postgres.create_database(), redis.url)
            made.servers = {"postgres": postgres, "redis": redis}
        else:
            made = Installation(home)
        stack.callback(made.close)
        made.run("db", "upgrade")
        yield made


def every_question(client):
    questions, page = [], {"next_cursor": None}
    while True:
        cursor = {"cursor": page["next_cursor"]} if page["next_cursor"] else {}
        page = client.get("/questions", params={"limit": 1000, **cursor}).json()
        questions += page["questions"]
        if not page["next_cursor"]:
            return questions


def wait_until_routed(client, seconds=120):
    def none_received():
        waiting = client.get("/questions", params={"status": "received", "limit": 1})
        return not waiting.json()["questions"]

    wait_until(none_received, "every question to be routed", seconds)
