"""A real receiver on loopback, and a desk that is allowed to reach it."""

import socket

import pytest

from router.webhooks.couriers import start_couriers
from router.webhooks.webhooks import add_webhook, set_allowed_networks
from tests.support.factories import make_site
from tests.support.receiver import Receiver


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
