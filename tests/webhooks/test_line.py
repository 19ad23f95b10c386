"""One attempt, against receivers of the tests' own that behave badly."""

import socket
import ssl
import threading
from contextlib import closing
from itertools import count

import pytest
import trustme

from router.webhooks import line
from router.webhooks.addresses import WebhookOptions
from router.webhooks.line import Line
from router.webhooks.models import Failure

LOOPBACK = WebhookOptions(allowed_networks=["127.0.0.1"])


def post(url, options=LOOPBACK):
    with closing(Line(url)) as connection:
        return connection.post({}, b"{}", options)


def test_a_name_that_resolves_to_a_private_address_is_not_connected_to(receiver, dns):
    dns["site.test"] = ["127.0.0.1"]
    outcome = post(f"http://site.test:{receiver.server_port}/", WebhookOptions())
    assert (outcome.failure, receiver.requests) == (Failure.PRIVATE_ADDRESS, [])


def test_the_address_that_was_checked_is_the_one_connected_to(receiver, dns):
    # The name resolves only once, so any second look-up would fail the attempt.
    dns["site.test"] = ["127.0.0.1"]
    assert post(f"http://site.test:{receiver.server_port}/a?b=c").failure is None
    [request] = receiver.requests
    assert (request.path, request.headers["host"]) == (
        "/a?b=c",
        f"site.test:{receiver.server_port}",
    )


def test_withdrawing_an_allowance_stops_an_open_connection(receiver):
    with closing(Line(receiver.url)) as connection:
        assert connection.post({}, b"{}", LOOPBACK).failure is None
        assert connection.post({}, b"{}", WebhookOptions()).failure is Failure.PRIVATE_ADDRESS


def test_a_redirect_is_not_followed(receiver, start_receiver):
    elsewhere = start_receiver()
    receiver.status, receiver.headers = 307, {"Location": elsewhere.url}
    assert (post(receiver.url).failure, elsewhere.requests) == (Failure.REDIRECTED, [])


def test_a_proxy_in_the_environment_is_ignored(receiver, start_receiver, monkeypatch):
    proxy = start_receiver()
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_port}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert (post(receiver.url).failure, proxy.requests) == (None, [])


def test_a_reply_that_never_finishes_its_headers_is_cut_off(receiver, monkeypatch):
    monkeypatch.setattr(line, "ATTEMPT_SECONDS", 0.3)

    def trickle(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nSlow: ")
        while not threading.Event().wait(0.02):
            handler.wfile.write(b"a")

    receiver.respond = trickle
    assert post(receiver.url).failure is Failure.TIMED_OUT


def test_an_endless_body_is_not_read(receiver):
    megabytes = count()

    def flood(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        for _ in megabytes:
            handler.wfile.write(bytes(1 << 20))

    receiver.respond = flood
    assert post(receiver.url).failure is None
    # What the two sockets' buffers can hold.
    assert next(megabytes) < 64


def test_each_way_of_failing_is_named(receiver):
    assert post("https://nowhere.test/").failure is Failure.UNKNOWN_HOST
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert post(f"http://127.0.0.1:{deaf.getsockname()[1]}/").failure is Failure.NO_CONNECTION
    receiver.respond = lambda handler: handler.wfile.write(b"not HTTP\r\n\r\n")
    assert post(receiver.url).failure is Failure.BAD_RESPONSE


@pytest.mark.parametrize(
    ("certified", "is_trusted", "failure"),
    [
        ("site.test", True, None),
        ("other.test", True, Failure.BAD_CERTIFICATE),
        ("127.0.0.1", True, Failure.BAD_CERTIFICATE),
        ("site.test", False, Failure.BAD_CERTIFICATE),
    ],
)
def test_the_certificate_must_be_trusted_and_be_for_the_name(
    start_receiver, dns, monkeypatch, certified, is_trusted, failure
):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(certified).configure_cert(tls)
    trusted = line.trusted_authorities.__wrapped__()
    if is_trusted:
        authority.configure_trust(trusted)
    monkeypatch.setattr(line, "trusted_authorities", lambda: trusted)
    dns["site.test"] = ["127.0.0.1"]
    assert post(f"https://site.test:{start_receiver(tls).server_port}/").failure is failure
