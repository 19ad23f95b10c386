"""An admin's first hour and ordinary day, in Chromium."""

import pytest

from router.translation import translate
from router.web.first_run import setup_token
from tests.support.admin_desk import busy_desk

PAGES = [
    "alerts",
    "alerts/overdue",
    "alerts/stranded",
    "coverage",
    "people",
    "people/1",
    "people/2/leave",
    "people/roster",
    "sites",
    "sites/1",
    "topics",
    "topics/fasting",
    "settings",
    "settings/hours",
    "settings/mail",
    "settings/webhooks",
    "corpus",
    "corpus/uploads",
    "corpus/paths",
    "corpus/paths/map?source=office&step=a&step=b",
    "corpus/mappings",
    "crawls",
    "crawls/sites/own",
    "crawls/new",
    "models/quality",
    "models/labels",
    "health",
    "audit",
]
# Each of those pages is checked on one screen, in turn; the day's own pages on all four.
SCREENS = [("ar", "phone"), ("en", "desktop"), ("ar", "desktop"), ("en", "phone")]


def presser(page, locale):
    def press(label):
        with page.expect_navigation():
            page.get_by_role("button", name=translate(locale, label), exact=True).first.click()

    return press


@pytest.mark.parametrize("screen", ["ar-phone", "en-desktop"], indirect=True)
def test_a_new_desk_gets_its_admin_and_its_first_mufti(desk, open_tab, screen):
    tab = open_tab(None, *screen)
    page, press = tab.page, presser(tab.page, screen[0])
    page.goto(f"/setup/{setup_token(desk.settings)}")
    tab.check("admin-setup")
    page.fill("#name", "عبد الرحمن السالم")
    page.fill("#email", "admin@example.org")
    page.fill("#password", "a long pass phrase")
    page.fill("#password_again", "a long pass phrase")
    press("Open the desk")
    tab.check("admin-first-steps")
    page.goto("/admin/people/new")
    page.fill("#name", "الشيخ أحمد")
    page.fill("#email", "ahmad@example.org")
    press("Invite")
    tab.check("admin-invited")
    assert "/reset/" in page.inner_text("code")


def test_an_admin_s_day(desk, db, open_tab, screen):
    busy = busy_desk(desk, db)
    tab = open_tab(busy.admin, *screen)
    page, press = tab.page, presser(tab.page, screen[0])
    page.goto("/admin/")
    tab.check("admin-overview")

    page.get_by_role("link", name=busy.mufti.name).click()
    page.locator("details:has(#strength-divorce) > summary").click()
    page.select_option("#strength-divorce", "secondary")
    press("Save")
    tab.check("admin-specialities")
    assert page.input_value("#strength-divorce") == "secondary"

    if screen[1] == "phone":
        page.locator(".admin-menu summary").click()
    page.get_by_role("link", name=translate(screen[0], "Models")).click()
    press("Roll back")
    tab.check("admin-models")
    assert "v1" in page.inner_text(".notice")

    page.goto("/admin/models/questions")
    tab.check("admin-labelling")
    page.locator("button[value=divorce]").click()
    page.locator(".empty").wait_for()

    for address in PAGES[SCREENS.index(screen) :: len(SCREENS)]:
        assert page.goto(f"/admin/{address}").ok
        tab.check(f"admin-{address.partition('?')[0].replace('/', '-')}")
