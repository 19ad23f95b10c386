"""Passwords, invitations, the second factor, throttles and the installation's secret."""

import re
import stat
import subprocess
import sys
from contextlib import closing
from datetime import timedelta

import httpx
import pytest
import sqlalchemy as sa
from argon2 import PasswordHasher
from passlib.totp import TOTP
from pydantic import SecretStr, ValidationError

from router import clock
from router.accounts.people import set_password
from router.mail.models import Mail
from router.secret_key import secret_key
from router.settings import Settings
from router.web.context import current_db
from router.web.first_run import opens_setup, setup_link
from router.web.invitations import invite
from tests.support.browsing import html, words
from tests.support.factories import make_mufti, make_user
from tests.support.running import Installation

# The hamza is one character as typed, and two in the form that is hashed.
PASSWORD = "كلمة سر أطول"
NEW_PASSWORD = {"password": "another password", "password_confirm": "another password"}


@pytest.fixture
def mufti(db):
    user = make_mufti(db)
    set_password(db, user, PASSWORD)
    db.commit()
    return user


@pytest.fixture
def with_mail(desk):
    mail = {"smtp_url": SecretStr("smtp://localhost"), "base_url": "http://desk.example.org"}
    desk.settings = desk.settings.model_copy(update=mail)


def sign_in(client, user, password=PASSWORD, address="/login", **request):
    return client.post(address, data={"email": user.email, "password": password}, **request)


def is_signed_in(client):
    return client.get("/account").status_code == 200


def invitation(dashboard, user):
    with dashboard.test_request_context():
        link = invite(current_db().get(type(user), user.id), None)
        current_db().commit()
    return link


def test_a_password_set_by_command_signs_in_and_leads_to_the_page_wanted(mufti, client_for):
    client = client_for()
    door = client.get("/queue?page=2").location
    response = client.post(door, data={"email": mufti.email.upper(), "password": PASSWORD})
    assert response.location == "/queue?page=2"
    assert is_signed_in(client)
    client.post("/logout")
    assert not is_signed_in(client)


def test_signing_in_never_leads_off_the_site(mufti, client_for):
    response = sign_in(client_for(), mufti, address="/login?next=https://example.org/")
    assert "example.org" not in (response.location or "")


def test_a_refusal_does_not_tell_whether_the_account_exists(db, mufti, client_for):
    invited, gone = make_mufti(db), make_mufti(db)
    gone.password, gone.active = mufti.password, False
    db.commit()
    tries = [(mufti.email, "wrong"), ("no@example.org", PASSWORD)]
    tries += [(invited.email, PASSWORD), (gone.email, PASSWORD)]
    for email, password in tries:
        response = client_for().post("/login", data={"email": email, "password": password})
        assert words(response, ".notice") == "The email address or the password is wrong."


@pytest.mark.parametrize(("password", "cause"), [("x" * 5000, "too long"), ("a\0b", "NUL")])
def test_a_password_that_cannot_be_one_is_refused_with_the_cause(
    mufti, client_for, password, cause
):
    response = sign_in(client_for(), mufti, password)
    assert response.status_code == 422 and cause in words(response)


def test_guessing_shuts_out_the_guesser_but_not_the_mufti(mufti, client_for):
    stranger = {"environ_base": {"REMOTE_ADDR": "192.0.2.7"}}
    client = client_for()
    for _ in range(8):
        assert sign_in(client, mufti, "", **stranger).status_code == 200
    refused = sign_in(client, mufti, **stranger)
    assert refused.status_code == 429 and int(refused.headers["Retry-After"]) > 0
    assert sign_in(client_for(), mufti).status_code == 302


def test_a_sign_in_lasts_while_it_is_used_and_ends_after_an_idle_day(
    mufti, client_for, time_machine
):
    client = client_for()
    sign_in(client, mufti)
    for hours, expected in ((20, True), (20, True), (25, False)):
        time_machine.move_to(clock.now() + timedelta(hours=hours))
        assert is_signed_in(client) is expected


def test_without_mail_the_admin_gets_a_link_that_works_once(db, dashboard, client_for):
    user, client = make_mufti(db), client_for()
    path = invitation(dashboard, user).removeprefix("http://127.0.0.1:8000")
    short = client.post(path, data={"password": "short", "password_confirm": "short"})
    assert "at least 8 characters" in words(short, ".notice")
    assert client.post(path, data=NEW_PASSWORD).location == "/login"
    db.refresh(user)
    # No pepper: the database alone is enough to check it.
    assert PasswordHasher().verify(user.password, "another password")
    assert "has been used" in words(client.get(path, follow_redirects=True))
    assert sign_in(client, user, "another password").status_code == 302


def test_an_invitation_expires(db, dashboard, client_for, time_machine):
    link = invitation(dashboard, make_mufti(db))
    time_machine.move_to(clock.now() + timedelta(hours=49))
    path = link.removeprefix("http://127.0.0.1:8000")
    assert "has expired" in words(client_for().get(path, follow_redirects=True))


def test_with_mail_the_invitation_is_mailed_in_the_persons_language(db, with_mail, dashboard):
    assert invitation(dashboard, make_mufti(db)) is None
    mail = db.scalars(sa.select(Mail)).one()
    assert mail.subject == "دعوة إلى مكتب الفتوى"
    assert "\nhttp://desk.example.org/reset/" in mail.body


def test_a_reset_link_ignores_the_host_header_and_ends_other_sign_ins(
    db, mufti, with_mail, client_for
):
    elsewhere, client = client_for(mufti), client_for()
    client.set_cookie("desk", client.get_cookie("desk").value, domain="forged.example")
    replies = {
        words(client.post("/reset", data={"email": email}, base_url="http://forged.example"))
        for email in (mufti.email, "no@example.org")
    }
    assert len(replies) == 1
    body = db.scalars(sa.select(Mail)).one().body
    client.post(re.search(r"http://desk\.example\.org(\S+)", body)[1], data=NEW_PASSWORD)
    assert not is_signed_in(elsewhere)


def test_changing_the_password_signs_out_every_other_device(mufti, client_for):
    here, elsewhere = client_for(mufti), client_for(mufti)
    new = dict.fromkeys(("new_password", "new_password_confirm"), "another password")
    assert here.post("/account/password", data={"password": "wrong", **new}).status_code == 200
    assert here.post("/account/password", data={"password": PASSWORD, **new}).location == "/account"
    assert is_signed_in(here) and not is_signed_in(elsewhere)


def turn_on_second_factor(client):
    assert client.get("/account/second-factor").location.startswith("/verify")
    assert client.get("/verify").status_code == 200
    client.post("/verify", data={"password": PASSWORD})
    page = client.post("/account/second-factor", data={"setup": "authenticator"})
    assert html(page).css("main img::attr(src)").get().startswith("data:image/svg+xml")
    app = TOTP(words(page, "code"))
    assert client.post("/login/code", data={"code": app.generate().token}).location == "/account"
    return app


def test_with_a_second_factor_the_password_is_not_enough_and_a_code_works_once(
    mufti, client_for, time_machine
):
    app = turn_on_second_factor(client_for(mufti))
    time_machine.move_to(clock.now() + timedelta(seconds=30))
    in_arabic_digits = app.generate().token.translate(str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩"))
    for is_first_use in (True, False):
        client = client_for()
        code_page = sign_in(client, mufti, address="/login?next=/queue").location
        assert not is_signed_in(client)
        assert "six digits" in words(client.get(code_page))
        response = client.post(code_page, data={"code": in_arabic_digits})
        assert is_signed_in(client) is is_first_use
        client.get(code_page)
        assert is_signed_in(client) is is_first_use, "going back must not sign anyone out"
        assert response.location == ("/queue" if is_first_use else None)


def test_codes_cannot_be_guessed_by_signing_in_again_and_again(mufti, client_for):
    turn_on_second_factor(client_for(mufti))
    statuses = []
    for _ in range(3):
        client = client_for()
        sign_in(client, mufti)
        statuses += [client.post("/login/code", data={"code": "1"}).status_code for _ in range(3)]
    assert statuses == [200] * 8 + [429]


def test_the_second_factor_can_be_turned_off(db, mufti, client_for):
    client = client_for(mufti)
    turn_on_second_factor(client)
    assert "Turn two-step sign-in off" in words(client.get("/account/second-factor"))
    client.post("/account/second-factor", data={"setup": "disable"})
    assert sign_in(client_for(), mufti).location == "/"


def test_a_language_chosen_at_the_door_stays_with_the_person(mufti, client_for):
    client = client_for(locale=None)
    assert html(client.get("/login")).css("html::attr(dir)").get() == "rtl"
    client.post("/language", data={"locale": "en"})
    sign_in(client, mufti)
    assert words(client.get("/queue"), "h1") == "My queue"


def test_the_set_up_link_opens_only_with_its_token_and_until_there_is_an_admin(db, desk):
    token = setup_link(db, desk.settings).rpartition("/")[2]
    assert opens_setup(db, desk.settings, token)
    assert not opens_setup(db, desk.settings, "ع" * 32)
    make_user(db, "admin")
    assert not opens_setup(db, desk.settings, token)
    assert setup_link(db, desk.settings) is None


def test_serve_prints_the_set_up_link_and_throttles_by_the_address_a_proxy_gives(tmp_path):
    with closing(Installation(tmp_path)) as desk, httpx.Client(base_url=desk.address) as client:
        desk.environment["FATWA_TRUSTED_PROXIES"] = "1"
        desk.serve()
        link = re.search(rf"{desk.address}/setup/\w+", desk.log.read_text())
        assert link and client.get(link[0]).status_code == 200
        token = html(client.get("/login")).css("[name=csrf_token]::attr(value)").get()

        def guess(forwarded):
            form = {"email": "a@example.org", "csrf_token": token}
            return client.post("/login", data=form, headers={"X-Forwarded-For": forwarded})

        # The visitor writes the first address, and the proxy adds the second.
        statuses = [guess(f"198.51.100.{n}, 192.0.2.1").status_code for n in range(9)]
        assert statuses == [200] * 8 + [429]
        assert guess("192.0.2.2").status_code == 200


def test_each_installation_makes_its_own_private_key_once(tmp_path_factory):
    one, other = (Settings(home=tmp_path_factory.mktemp("home")) for _ in range(2))
    assert secret_key(one) == secret_key(one) != secret_key(other)
    [kept] = one.home.iterdir()
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600


def test_a_key_from_the_environment_is_used_if_it_is_long_enough(tmp_path):
    assert secret_key(Settings(home=tmp_path, secret_key="k" * 32)) == "k" * 32
    with pytest.raises(ValidationError, match="secret_key"):
        Settings(home=tmp_path, secret_key="changeme")


def test_workers_translate_and_read_the_key_without_flask():
    script = (
        "import sys, router.desk, router.secret_key, router.translation, router.accounts.commands;"
        "sys.exit('flask' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
