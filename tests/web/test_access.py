"""Every route, as every role and as nobody; and what protects every page."""

import re

import pytest

from router.accounts.models import Role
from router.web.app import create_app, create_dashboard
from tests.support.browsing import html, words
from tests.support.factories import ask, make_mufti, make_site, make_user

EVERYONE = "admin mufti reviewer triager operator"
PUBLIC = f"nobody {EVERYONE}"
QUESTION = "/questions/<public_id>"

# Written apart from the views' own declarations. The first pattern that matches a route decides,
# and a route that none matches fails the test.
ADMITTED = {
    r"/static/.*|/login|/login/code|/reset(/<token>)?|/language|/setup/<token>": PUBLIC,
    r"/ask/.*|/track/.*": PUBLIC,
    # Flask-Security's, for features that are off.
    r"/tf-.*|/account/second-factor/<token>": "",
    r"/|/logout|/verify|/account(/password|/second-factor)?|/danger.*": EVERYONE,
    rf"/questions(/export)?|{QUESTION}": EVERYONE,
    r"/queue|/account/(availability|leave|phrases).*": "mufti",
    rf"{QUESTION}/(draft|answer|attend|correct|refer|group|alike|hand-back)": "mufti",
    rf"{QUESTION}/(ask-for-clarification|consult|advise)": "mufti",
    rf"{QUESTION}/evidence": "mufti reviewer admin",
    rf"{QUESTION}/evidence/draft": "mufti",
    r"/fonts/quran.ttf": EVERYONE,
    rf"{QUESTION}/(publish|retract)": "mufti admin",
    rf"{QUESTION}/(topic|urgency|transfer|split|decline)": "mufti triager admin",
    rf"/triage|{QUESTION}/language": "triager admin",
    rf"/review|{QUESTION}/(approve|edit|return)": "reviewer",
    r"/site/.*": "operator admin",
    r"/admin/.*": "admin",
}


def calls(dashboard):
    """(method, rule, address) for every route, with signing out last."""
    for rule in sorted(dashboard.url_map.iter_rules(), key=lambda rule: rule.rule == "/logout"):
        address = re.sub(r"<any\((\w+).*?>", r"\1", rule.rule)
        address = re.sub(r"<.*?>", "missing", re.sub(r"<int:.*?>", "999", address))
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            yield method, rule.rule, address


@pytest.mark.parametrize("role", PUBLIC.split())
def test_each_route_lets_in_its_roles_and_nobody_else(db, dashboard, client_for, role):
    user = None if role == "nobody" else make_user(db, role, site=make_site(db))
    client = client_for(user)
    for method, rule, address in calls(dashboard):
        matching = [roles for pattern, roles in ADMITTED.items() if re.fullmatch(pattern, rule)]
        assert matching, f"say who may open {rule}"
        response = client.post(address) if method == "POST" else client.get(address)
        is_sent_to_sign_in = (response.location or "").startswith("/login?next=")
        is_refused = response.status_code in (401, 403) or is_sent_to_sign_in
        assert is_refused == (role not in matching[0].split()), (method, rule, response.status)
        assert response.status_code < 500, (method, rule)


def test_no_form_is_taken_without_its_csrf_token(db, dashboard, client_for):
    staff, nobody = client_for(make_user(db, *Role, site=make_site(db))), client_for()
    staff.csrf_token = nobody.csrf_token = None
    for method, rule, address in calls(dashboard):
        if method == "POST":
            client = nobody if rule.startswith("/login") else staff
            response = client.post(address)
            assert response.status_code == 403 or "out of date" in words(response), rule


def test_a_view_that_declares_nothing_admits_not_even_an_admin(db, dashboard, client_for):
    dashboard.add_url_rule("/new", "new", lambda: "private")
    assert client_for(make_user(db, "admin")).get("/new").status_code == 403
    assert client_for().get("/new").location == "/login?next=/new"


def test_deactivation_ends_a_sign_in_at_once(db, client_for):
    mufti = make_mufti(db)
    client = client_for(mufti)
    assert client.get("/queue").status_code == 200
    mufti.active = False
    db.commit()
    assert client.get("/queue").location == "/login?next=/queue"


@pytest.mark.parametrize("role", ["mufti", "reviewer", "triager", "operator"])
def test_someone_elses_question_is_missing_on_every_route(db, dashboard, client_for, role):
    make_mufti(db, "fasting")
    question = ask(db, make_site(db), text="سرٌّ لا يعرفه أحد؟")
    client = client_for(make_user(db, role, site=make_site(db)))
    form = dict.fromkeys(("text", "note", "topic", "language", "urgent", "title"), "fasting")
    form |= {"revision": 0, "answer": 1, "mufti": 1, "colleague": 1}
    form |= {"question_text": "x", "answer_text": "x"}
    for method, rule, _address in calls(dashboard):
        if rule.startswith(QUESTION):
            address = rule.replace("<public_id>", question.public_id) + "?fatwa=1"
            response = client.post(address, data=form) if method == "POST" else client.get(address)
            assert response.status_code in (403, 404), rule
            assert question.text not in response.text


def test_pages_forbid_inline_scripts_framing_and_caching(db, client_for):
    client = client_for(make_mufti(db))
    for address in ("/queue", "/no-such-page"):
        headers = client.get(address).headers
        policy = headers["Content-Security-Policy"]
        assert "script-src 'self';" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert headers["Cache-Control"] == "no-store"
        assert "Strict-Transport-Security" not in headers


def test_static_files_are_cached_and_set_no_cookie(db, client_for):
    client = client_for(make_mufti(db))
    address = html(client.get("/queue")).css("link[rel=stylesheet]::attr(href)").get()
    with client.get(address) as response:
        assert response.cache_control.max_age > 86_400
        assert "Set-Cookie" not in response.headers


def test_an_https_desk_has_secure_cookies_and_hsts(desk):
    desk.settings = desk.settings.model_copy(update={"base_url": "https://desk.example.org"})
    headers = create_dashboard(desk).test_client().get("/login").headers
    assert headers["Strict-Transport-Security"].startswith("max-age=")
    assert re.match(r"__Host-desk=.*Secure; HttpOnly.*SameSite=Lax", headers["Set-Cookie"])


def test_the_api_knows_nothing_of_cookies_and_tokens(desk):
    client = create_app(desk).test_client()
    assert client.get("/login").status_code == 200
    for response in (client.post("/api/v1/questions", json={}), client.get("/api/v1/nothing")):
        assert response.mimetype == "application/problem+json"
        assert "Set-Cookie" not in response.headers
    assert client.get("/healthz").status_code == 200
    assert client.get("/api/v1/openapi.json").status_code == 200


@pytest.mark.parametrize("address", ["//example.org", "/\\example.org", "https://example.org", ""])
def test_choosing_a_language_never_leads_off_the_site(client_for, address):
    assert client_for().post("/language", data={"locale": "ar", "next": address}).location == "/"


@pytest.mark.parametrize("desk", ["postgres"], indirect=True)
def test_odd_addresses_are_refused_without_a_database_error(db, client_for):
    client = client_for(make_user(db, "mufti", "admin"))
    assert client.get("/questions/%00").status_code == 400
    assert client.get("/queue?page=%00").status_code == 400
    assert client.get(f"/queue?page={'9' * 30}").status_code == 200
    assert client.post(f"/account/phrases/{'9' * 30}").status_code == 404


def test_an_outage_shows_a_page_that_keeps_what_was_typed(db, desk, client_for, caplog):
    client = client_for(make_mufti(db))
    db.connection().exec_driver_sql("ALTER TABLE users RENAME TO out_of_reach")
    db.commit()
    response = client.post("/questions/any/answer", data={"text": "جواب طويل"})
    assert response.status_code == 503
    assert words(response, "textarea") == "جواب طويل"
    assert "جواب" not in caplog.text
