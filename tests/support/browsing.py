"""Stand-ins for people at the dashboard: a signed-in test client, and a tab in Chromium."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from flask.testing import FlaskClient
from parsel import Selector
from werkzeug.datastructures import MultiDict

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


def submit(client, response, button, **typed):
    """Send the first form on the page that has this button, as a browser without scripts would."""
    pressed = html(response).xpath("//button[contains(normalize-space(), $label)]", label=button)
    assert pressed, f"the page has no button {button!r}"
    form = pressed[0].xpath("ancestor::form")[0]
    data = MultiDict()
    for field in form.css("input[name], textarea[name], select[name]"):
        name, attributes = field.attrib["name"], field.attrib
        if field.root.tag == "textarea":
            data.add(name, field.xpath("string()").get().removeprefix("\n"))
        elif field.root.tag == "select":
            data.add(name, (field.css("[selected]") or field.css("option")).attrib["value"])
        elif attributes.get("type") not in ("checkbox", "radio") or "checked" in attributes:
            data.add(name, attributes.get("value", ""))
    for name, value in typed.items():
        assert form.css(f"[name={name}]"), f"the form has no field {name!r}"
        data.setlist(name, value if isinstance(value, list) else [value])
    if name := pressed[0].attrib.get("name"):
        data.add(name, pressed[0].attrib.get("value", ""))
    action = form.attrib.get("action", response.request.full_path)
    return client.open(action, method="POST", data=data, follow_redirects=True)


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
