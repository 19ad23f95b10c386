"""A real receiver on loopback, and a desk that is allowed to reach it."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from router.webhooks.couriers import start_couriers
from router.webhooks.webhooks import add_webhook, set_allowed_networks
from tests.support.factories import make_site


class Request(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Receiver(ThreadingHTTPServer):
    """Answers with `status` and `headers`, unless `respond` is replaced."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.requests, self.status, self.headers = [], 204, {}
        self.reached = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        # HTTPServer's own would ask the DNS for this machine's name.
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def respond(self, handler):
        handler.send_response(self.status)
        for name, value in {"Content-Length": "0", **self.headers}.items():
            handler.send_header(name, value)
        handler.end_headers()

    def handle_error(self, request, client_address):
        """The desk hangs up on some of these receivers, as it should."""

    @property
    def types(self):
        return [request.json["type"] for request in self.requests]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(Request(self.path, headers, body))
        self.server.reached.set()
        self.server.respond(self)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """The only names that resolve, each to a list of answers that are given in turn."""
    names, real = {}, socket.getaddrinfo

    def getaddrinfo(host, port, *arguments, **options):
        if host == "127.0.0.1":
            return real(host, port, *arguments, **options)
        if not names.get(host):
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (names[host].pop(0), port or 0))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return names


@pytest.fixture
def start_receiver():
    started = []

    def start(tls=None):
        started.append(Receiver(tls))
        return started[-1]

    yield start
    for each in started:
        each.shutdown()
        each.server_close()


@pytest.fixture
def receiver(start_receiver):
    return start_receiver()


@pytest.fixture
def site(db):
    set_allowed_networks(db, ["127.0.0.1"])
    return make_site(db)


@pytest.fixture
def webhook(db, site, receiver):
    added = add_webhook(db, site, receiver.url)
    db.commit()
    return added


@pytest.fixture
def deliver(desk, db):
    """Commit, and send all that is due."""

    def run():
        db.commit()
        for courier in start_couriers(desk):
            courier.join()
        db.expire_all()

    return run
