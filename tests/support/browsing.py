"""Stand-ins for people at the dashboard: a signed-in test client, and a tab in Chromium."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from flask.testing import FlaskClient
from parsel import Selector

DESKTOP = {"width": 1280, "height": 860}
PHONE = {"width": 390, "height": 844}
CSRF_SECRET = "a secret of the session"


def session_cookie(dashboard, user=None, locale=None):
    """The cookie that signing in would have set, without the time that argon2 takes."""
    session = {"csrf_token": CSRF_SECRET, "locale": locale}
    if user:
        session |= {"_user_id": user.fs_uniquifier, "_fresh": True}
    return dashboard.session_interface.get_signing_serializer(dashboard).dumps(session)


class Visitor(FlaskClient):
    """Sends the CSRF token with every POST, as a page's own form would."""

    csrf_token = None

    def post(self, *args, headers=None, **kwargs):
        token = {"X-CSRFToken": self.csrf_token} if self.csrf_token else {}
        return super().post(*args, headers={**token, **(headers or {})}, **kwargs)


def html(response):
    """The page, to query: `html(response).css("h1::text").get()`."""
    return Selector(response.text)


def words(response, selector="main"):
    """The text that a reader sees in part of the page."""
    text = " ".join(html(response).css(selector).xpath("string()").getall())
    return " ".join(text.replace("\u2068", "").replace("\u2069", "").split())


class Tab:
    """A Playwright `page` with the checks that every page must pass."""

    def __init__(self, page, label):
        self.page, self.label, self.errors = page, label, []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))

    def check(self, name):
        """No console error, no sideways scrolling, no serious axe-core finding. If SCREENSHOTS
        names a folder, the page is photographed into it."""
        self.page.wait_for_load_state()
        self.page.evaluate("document.fonts.ready")
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=Path(folder) / f"{name}-{self.label}.png", full_page=True)
        assert self.errors == []
        overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
        assert self.page.evaluate(overflow) <= 0, f"{name} scrolls sideways"
        findings = [
            (finding["id"], [node["html"] for node in finding["nodes"][:3]])
            for finding in Axe().run(self.page).response["violations"]
            if finding["impact"] in ("serious", "critical")
        ]
        assert findings == [], name
