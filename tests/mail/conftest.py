"""A real SMTP server on loopback, and a desk that writes to it on a working morning."""

from contextlib import closing
from datetime import UTC, datetime
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from pydantic import SecretStr

from router.desk import Desk
from router.mail.digests import queue_digests
from router.mail.sending import send_mail
from tests.support.servers import free_port


class Postbox:
    """Keeps what it is sent, unless `refusals` has a reply for the recipient."""

    def __init__(self):
        self.letters, self.refusals = [], {}

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.letters.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def texts_for(self, user):
        own = (letter for letter in self.letters if letter["To"] == user.email)
        return [letter.get_body(["plain"]).get_content() for letter in own]


@pytest.fixture(autouse=True)
def sunday_at_ten_in_riyadh(time_machine):
    time_machine.move_to(datetime(2027, 1, 3, 7, tzinfo=UTC))


@pytest.fixture
def postbox():
    return Postbox()


@pytest.fixture
def start_server(postbox):
    started = []

    def start(**options):
        server = Controller(postbox, "127.0.0.1", free_port(), server_hostname="test", **options)
        server.start()
        started.append(server)
        return server.port

    yield start
    for server in started:
        server.stop()


@pytest.fixture
def smtp_url(start_server):
    return f"smtp://127.0.0.1:{start_server()}"


@pytest.fixture
def post(desk, db, smtp_url):
    """Commit, and run the two mail jobs until they are done."""

    def run(url=smtp_url):
        db.commit()
        mail = {"smtp_url": url and SecretStr(url), "mail_from": "دار الإفتاء <desk@example.org>"}
        settings = desk.settings.model_copy(update={**mail, "base_url": "https://desk.test"})
        with closing(Desk(settings)) as mailing:
            queue_digests(mailing)
            while send_mail(mailing):
                pass
        db.expire_all()

    return run
