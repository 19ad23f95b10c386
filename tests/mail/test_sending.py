"""Alerts and account mail, from the outbox to a real SMTP server."""

import socket
import ssl
from datetime import timedelta

import pytest
import sqlalchemy as sa
import trustme
from aiosmtpd.smtp import AuthResult
from pydantic import ValidationError

from router.assignment.options import RoutingOptions
from router.mail import sending
from router.mail.models import Mail
from router.mail.outbox import mail_is_configured, send_account_mail
from router.oversight.alerts import clear_alert, open_alerts, raise_alert
from router.settings import Settings
from tests.support.factories import ask, make_site, make_user

UNTIL_NIGHT = timedelta(hours=13)


@pytest.fixture
def admin(db):
    return make_user(db, "admin")


def outbox(db):
    return db.scalars(sa.select(Mail)).all()


def test_distress_reaches_the_named_person_at_night_with_a_link_and_no_text(
    db, admin, post, postbox, time_machine
):
    contact = make_user(db, "triager")
    RoutingOptions(distress_contact_id=contact.id).save(db)
    time_machine.shift(UNTIL_NIGHT)
    question = ask(db, make_site(db), text="I want to kill myself because of Zubayda")
    post()
    [letter] = postbox.letters
    assert letter["To"] == contact.email and letter["Subject"].startswith("عاجل")
    assert letter["From"].addresses[0].display_name == "دار الإفتاء"
    for part in letter.iter_parts():
        assert f"https://desk.test/questions/{question.public_id}" in part.get_content()
        assert "Zubayda" not in part.get_content()
    assert 'dir="rtl"' in letter.get_body(["html"]).get_content()


def test_ordinary_alerts_wait_for_morning_and_share_one_email(
    db, admin, post, postbox, time_machine
):
    time_machine.shift(UNTIL_NIGHT)
    for name in ("first", "<b>second</b>", "passed"):
        raise_alert(db, name, "Trouble {name}.", name=name)
    post()
    assert postbox.letters == []
    clear_alert(db, "passed")
    time_machine.shift(timedelta(hours=9))
    post()
    post()
    [text] = postbox.texts_for(admin)
    assert "first" in text and "<b>second</b>" in text and "passed" not in text
    assert "https://desk.test/admin/alerts" in text
    assert "<b>" not in postbox.letters[0].get_body(["html"]).get_content()


def test_an_account_link_is_sent_whole_and_then_forgotten(db, admin, post, postbox):
    link = "https://desk.test/reset/" + "s3cret" * 40
    send_account_mail(db, admin, "دعوة\r\nBcc: other@example.org", f"أهلًا\n{link}")
    post()
    [letter] = postbox.letters
    assert link in letter.get_content() and letter["Bcc"] is None
    assert outbox(db) == []


def test_a_deactivated_person_is_sent_nothing(db, admin, post, postbox):
    send_account_mail(db, admin, "Reset", "link")
    admin.active = False
    post()
    assert (postbox.letters, outbox(db)) == ([], [])


def test_with_no_server_set_the_outbox_empties_itself(desk, db, admin, post, time_machine):
    assert not mail_is_configured(desk.settings)
    raise_alert(db, "a", "Trouble.")
    send_account_mail(db, admin, "Reset", "link")
    time_machine.shift(timedelta(days=1))
    post(None)
    assert [row.body for row in outbox(db)] == [None]
    time_machine.shift(timedelta(days=3))
    post(None)
    assert outbox(db) == []


def test_mail_outlasts_an_outage_that_admins_are_shown(db, admin, post, postbox, time_machine):
    raise_alert(db, "a", "Trouble.")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for _ in range(sending.ALERT_AFTER_ATTEMPTS):
            post(f"smtp://127.0.0.1:{deaf.getsockname()[1]}")
            time_machine.shift(timedelta(minutes=30))
    assert [alert.key for alert in open_alerts(db)] == ["mail:server", "a"]
    post()
    assert "Trouble." in postbox.texts_for(admin)[0]
    assert ([alert.key for alert in open_alerts(db)], outbox(db)) == (["a"], [])


@pytest.mark.parametrize(("reply", "later"), [("451 Try later", 1), ("550 No such user", 0)])
def test_one_refused_address_holds_up_no_other(db, post, postbox, time_machine, reply, later):
    refused, other = make_user(db, "mufti"), make_user(db, "mufti")
    postbox.refusals[refused.email] = reply
    raise_alert(db, "a", "Trouble.", to=[refused, other])
    post()
    assert [letter["To"] for letter in postbox.letters] == [other.email]
    assert any(refused.email in alert.values.values() for alert in open_alerts(db)) != later
    postbox.refusals.clear()
    time_machine.shift(timedelta(minutes=1))
    post()
    assert len(postbox.texts_for(refused)) == later


def test_a_letter_that_cannot_be_written_holds_up_no_other(db, admin, post, postbox):
    raise_alert(db, "a", "Trouble {missing}.", other=1, at_once=True)
    raise_alert(db, "b", "Trouble.")
    post()
    assert len(postbox.letters) == len(outbox(db)) == 1


def test_a_dead_worker_s_claim_lapses(desk, db, admin, post, postbox, time_machine):
    send_account_mail(db, admin, "Reset", "link")
    db.commit()
    assert sending._claim(desk, "a worker that dies")
    post()
    assert postbox.letters == []
    time_machine.shift(sending.LEASE)
    post()
    assert len(postbox.letters) == 1


@pytest.mark.parametrize("desk", ["sqlite"], indirect=True)
class TestSecurity:
    @pytest.fixture
    def authority(self, tmp_path, monkeypatch):
        trusted = trustme.CA()
        trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        return trusted

    @pytest.mark.filterwarnings("ignore:.*(login_data|auth_require_tls|AUTH)")
    @pytest.mark.parametrize("scheme", ["smtps", "smtp+starttls"])
    @pytest.mark.parametrize("fault", [None, "name", "authority"])
    def test_the_password_goes_only_to_a_verified_server(
        self, db, admin, post, postbox, start_server, authority, scheme, fault
    ):
        issuer, sign_ins = trustme.CA() if fault == "authority" else authority, []
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        issuer.issue_cert("other.test" if fault == "name" else "127.0.0.1").configure_cert(tls)
        port = start_server(
            **{"ssl_context" if scheme == "smtps" else "tls_context": tls},
            auth_require_tls=False,
            authenticator=lambda *given: sign_ins.append(given[-1]) or AuthResult(success=True),
        )
        send_account_mail(db, admin, "Reset", "link")
        post(f"{scheme}://me%40desk:p%2Fw@127.0.0.1:{port}")
        assert sign_ins == ([] if fault else [(b"me@desk", b"p/w")])
        assert len(postbox.letters) == (0 if fault else 1)

    def test_a_server_that_offers_no_tls_is_sent_nothing(self, db, admin, post, postbox, smtp_url):
        send_account_mail(db, admin, "Reset", "link")
        post(smtp_url.replace("smtp", "smtp+starttls"))
        assert (postbox.letters, len(outbox(db))) == ([], 1)


def test_a_server_on_another_machine_needs_tls_by_default():
    assert sending.MailServer.from_url("smtp://mail.test").security is sending.Security.STARTTLS


@pytest.mark.parametrize(
    ("url", "sender", "cause"),
    [
        ("mail.test:25", "a@example.org", "must be a URL"),
        ("smtp://me:s3cret/x@mail.test", "a@example.org", "percent-encoded"),
        ("smtp+plain://me:s3cret@mail.test", "a@example.org", "unencrypted"),
        ("smtp://me:s3cret@mail.test", None, "sender's address"),
        ("smtp://me:s3cret@mail.test", "The desk", "sender's address"),
    ],
)
def test_bad_settings_name_the_cause_and_not_the_password(url, sender, cause):
    with pytest.raises(ValidationError, match=cause) as caught:
        Settings(smtp_url=url, mail_from=sender)
    assert "s3cret" not in str(caught.value)
