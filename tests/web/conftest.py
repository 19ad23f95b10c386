"""Fixtures for the dashboard: `client_for(user)` without a browser, `open_tab(user)` with one."""

import shutil
import threading

import pytest
from itsdangerous import URLSafeTimedSerializer
from jinja2 import FileSystemBytecodeCache
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from router.web.app import create_dashboard
from tests.support.browsing import CSRF_SECRET, DESKTOP, PHONE, Tab, Visitor, session_cookie


@pytest.fixture
def desk(request):
    """On SQLite, unless a test asks: `parametrize("desk", ["postgres"], indirect=True)`."""
    return request.getfixturevalue(f"{getattr(request, 'param', 'sqlite')}_desk")


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def dashboard(desk, compiled_templates):
    app = create_dashboard(desk)
    app.jinja_env.bytecode_cache = compiled_templates
    app.test_client_class = Visitor
    return app


def _set_locale(desk, user, locale):
    with desk.transaction() as db:
        db.get_one(type(user), user.id).locale = locale


@pytest.fixture
def client_for(dashboard, desk):
    """A client signed in as the user, or as nobody, that reads the pages in English."""

    def make(user=None, locale="en"):
        client = dashboard.test_client()
        cookie = session_cookie(dashboard, user, locale)
        client.set_cookie(dashboard.config["SESSION_COOKIE_NAME"], cookie)
        signer = URLSafeTimedSerializer(dashboard.secret_key, salt="wtf-csrf-token")
        client.csrf_token = signer.dumps(CSRF_SECRET)
        if user:
            _set_locale(desk, user, locale)
        return client

    return make


@pytest.fixture(scope="package")
def browser():
    """Closed with this package: while Playwright runs, no other test could start an event loop."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def address(dashboard):
    """Where the dashboard is being served, on loopback."""
    server = make_server("127.0.0.1", 0, dashboard, threaded=True)
    thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02})
    thread.start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()
    thread.join()
    server.server_close()


@pytest.fixture(params=["ar-phone", "ar-desktop", "en-phone", "en-desktop"])
def screen(request):
    """(locale, width) in all four pairs; `parametrize("screen", [...], indirect=True)` narrows."""
    return tuple(request.param.split("-"))


@pytest.fixture
def open_tab(browser, dashboard, desk, address):
    """`tab = open_tab(user, *screen)`, then `tab.page.goto("/queue")` and `tab.check("queue")`."""
    contexts = []

    def make(user=None, locale="ar", width="desktop"):
        viewport = {"desktop": DESKTOP, "phone": PHONE}[width]
        context = browser.new_context(base_url=address, viewport=viewport)
        context.set_default_timeout(30_000)
        contexts.append(context)
        if user:
            _set_locale(desk, user, locale)
        cookie = session_cookie(dashboard, user, locale)
        context.add_cookies([{"name": "desk", "value": cookie, "url": address}])
        return Tab(context.new_page(), f"{locale}-{width}")

    yield make
    for context in contexts:
        context.close()
