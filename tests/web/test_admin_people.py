"""An admin sets the desk up, and manages its people, sites, topics and settings."""

import io
from datetime import date, time
from urllib.parse import urlsplit

import pytest
import sqlalchemy as sa
from pydantic import SecretStr

from router.accounts.people import find_user
from router.assignment.models import Mufti
from router.assignment.options import RoutingOptions
from router.mail.models import Mail
from router.mail.options import MailOptions
from router.topics.catalogue import current_taxonomy
from router.web.first_run import setup_token
from router.webhooks.webhooks import allowed_networks
from router.working_hours import WorkingHours
from tests.support.browsing import html, submit, words
from tests.support.factories import ask, make_mufti, make_site, make_user

PASSWORD = "a long pass phrase"


@pytest.fixture
def admin(db):
    return make_user(db, "admin", name="Amin")


@pytest.fixture
def client(client_for, admin):
    return client_for(admin)


@pytest.fixture
def press(client, db):
    """Open a page, send one of its forms, and let the test see the result."""

    def press(address, button, **typed):
        response = submit(client, client.get(address), button, **typed)
        db.rollback()
        db.expire_all()
        return response

    return press


def test_the_set_up_link_makes_one_admin_and_signs_them_in(desk, db, client_for):
    client, link = client_for(), f"/setup/{setup_token(desk.settings)}"
    assert client.get("/setup/wrong").status_code == 404
    form = {"name": "Amin", "email": "amin@example.org", "password": PASSWORD}
    form["time_zone"] = "Africa/Cairo"
    assert client.post("/setup/wrong", data=form | {"password_again": PASSWORD}).status_code == 404
    refused = submit(client, client.get(link), "Open the desk", **form, password_again="other")
    assert "passwords differ" in words(refused)
    assert html(refused).css("#email::attr(value)").get() == "amin@example.org"
    welcomed = submit(client, refused, "Open the desk", **form, password_again=PASSWORD)
    assert "First steps" in words(welcomed)
    assert WorkingHours.load(db).time_zone.key == "Africa/Cairo"
    again = form | {"email": "second@example.org", "password_again": PASSWORD}
    assert client_for().post(link, data=again).status_code == 404


def invitation(press, **typed):
    page = press("/admin/people/new", "Invite", name="Salim", email="salim@example.org", **typed)
    return urlsplit(words(page, "code")).path


def test_with_no_mail_server_the_admin_is_given_a_link_that_works(db, press, client_for):
    link, invited = invitation(press), client_for()
    assert db.get(Mufti, find_user(db, "salim@example.org").id)
    invited.post(link, data={"password": PASSWORD, "password_confirm": PASSWORD})
    db.expire_all()
    assert find_user(db, "salim@example.org").password


def test_with_a_mail_server_the_link_is_mailed_and_not_shown(desk, db, press):
    desk.settings = desk.settings.model_copy(update={"smtp_url": SecretStr("smtp://localhost")})
    page = press("/admin/people/new", "Invite", name="Salim", email="s@example.org", locale="en")
    assert "on its way by email" in words(page) and "/reset/" not in page.text
    assert "/reset/" in db.scalars(sa.select(Mail)).one().body


def test_correcting_an_address_kills_the_link_sent_to_the_wrong_one(db, press, client_for):
    link = invitation(press)
    person = find_user(db, "salim@example.org")
    press(f"/admin/people/{person.id}", "Save", email="right@example.org")
    client_for().post(link, data={"password": PASSWORD, "password_confirm": PASSWORD})
    db.expire_all()
    assert (person.email, person.password) == ("right@example.org", None)


def test_a_refused_invitation_names_the_cause_and_keeps_what_was_typed(db, press):
    page = press("/admin/people/new", "Invite", name="S", email="s@example.org", roles=["operator"])
    assert "An operator needs a site." in words(page)
    assert html(page).css("[name=roles][checked]::attr(value)").getall() == ["operator"]
    assert find_user(db, "s@example.org") is None


def test_the_last_admin_can_be_neither_demoted_nor_deactivated(admin, press):
    address = f"/admin/people/{admin.id}"
    assert "at least one admin" in words(press(address, "Save", roles=["triager"]))
    assert "at least one admin" in words(press(address, "Deactivate"))
    assert admin.holds("admin")


def test_deactivation_and_leave_return_a_mufti_s_questions(db, press):
    site = make_site(db)
    for page, button, undo in (("", "Deactivate", "Reactivate"), ("/leave", "Record", "End or")):
        mufti = make_mufti(db, "fasting", site_ids=[site.id])
        question = ask(db, site)
        holder = question.assignee_id
        press(f"/admin/people/{holder}{page}", button)
        assert question.status == "waiting"
        press(f"/admin/people/{holder}{page}", undo)
        assert mufti.active and db.get(Mufti, holder).leave_from is None


def test_a_lost_second_factor_can_be_removed(db, press):
    person = make_user(db, "triager")
    person.tf_primary_method, person.tf_totp_secret = "authenticator", "secret"
    db.commit()
    press(f"/admin/people/{person.id}", "Remove the second factor")
    assert (person.tf_primary_method, person.tf_totp_secret) == (None, None)


def test_specialities_have_two_strengths_and_survive_an_unrelated_change(db, client, press):
    person, site = make_mufti(db), make_site(db)
    address = f"/admin/people/{person.id}/specialities"
    form = {"strength:family": "primary", "strength:fasting": "secondary", "capacity": 7}
    client.post(address, data=form | {"languages": "en", "more_languages": "ms", "sites": site.id})
    press(address, "Save", madhhab="maliki", is_woman="1")
    mufti = db.get(Mufti, person.id)
    assert (mufti.specialities, mufti.secondary_specialities) == (["family"], ["fasting"])
    assert (mufti.languages, mufti.site_ids, mufti.capacity) == (["en", "ms"], [site.id], 7)
    assert (mufti.madhhab, mufti.is_woman) == ("maliki", True)


def upload_roster(client, text):
    file = (io.BytesIO(text.encode("utf-8-sig")), "roster.csv")
    return client.post("/admin/people/roster", data={"file": file}, follow_redirects=True)


def test_an_uploaded_roster_can_be_invited_together(client, press):
    page = upload_roster(client, "البريد;الاسم\na@example.org;أحمد\nb@example.org;بلال\n")
    assert "Muftis added: 2" in words(page)
    assert "أحمد" in words(client.get("/admin/people?words=احمد"), ".items")
    assert "بلال" not in words(client.get("/admin/people?words=احمد"), ".items")
    assert "b@example.org" in words(press("/admin/people", "Invite them"))


def test_a_roster_s_bad_rows_are_listed_in_arabic_and_nothing_changes(db, client_for, admin):
    page = upload_roster(
        client_for(admin, "ar"), "email,capacity\na@example.org,3\nb@example.org,-1"
    )
    assert page.status_code == 422
    assert "السطر 3" in words(page) and "يجب أن يكون من 0" in words(page)
    assert find_user(db, "a@example.org") is None


def test_a_roster_too_long_for_a_request_is_refused_whole(db, client):
    page = upload_roster(client, "email\n" + "".join(f"{n}@example.org\n" for n in range(251)))
    assert "at most 250 muftis" in words(page)
    assert find_user(db, "0@example.org") is None


def test_a_site_s_terms_are_saved_and_its_links_lead_somewhere(client, press):
    page = press("/admin/sites", "Add", name="منارة")
    page = submit(client, page, "Save", daily_quota="50", public_form="1")
    assert "Questions a day: 50" in words(client.get("/admin/sites"))
    for link in html(page).css(".heading .actions a::attr(href)").getall():
        assert client.get(link).status_code == 200, link


def test_a_shorter_retention_must_be_confirmed_because_it_erases(db, client, press):
    site = make_site(db, retention_days=365)
    page = press(f"/admin/sites/{site.id}", "Save", retention_days="3")
    assert (page.status_code, site.retention_days) == (422, 365)
    submit(client, page, "Save", erase="1")
    db.refresh(site)
    assert site.retention_days == 3
    press(f"/admin/sites/{site.id}", "Save", retention_days="")
    assert site.retention_days is None


def test_topics_are_added_renamed_merged_and_retired_with_their_history(db, client, press):
    press("/admin/topics", "Add", slug="crypto", name_ar="العملات الرقمية", name_en="Crypto")
    press("/admin/topics/crypto", "Rename", name_en="Digital currency")
    stale = client.get("/admin/topics/crypto")
    press("/admin/topics/crypto", "Merge", into="fasting")
    assert submit(client, stale, "Retire").status_code == 409
    page = press("/admin/topics/divorce", "Retire")
    assert current_taxonomy(db).resolve_all(["crypto", "divorce"]) == ("fasting",)
    assert "Digital currency" in words(page, ".table")
    history = words(client.get("/admin/audit?about=topics"), ".items")
    assert "Renamed a topic: Digital currency" in history and "Crypto" in history
    assert "Added a person" not in history


def test_each_settings_page_saves_and_records_only_what_changed(db, admin, client, press):
    press("/admin/settings", "Save", clear_fit="0.7", distress_contact=str(admin.id))
    press("/admin/settings/hours", "Add the holiday", first_day="2999-03-09", last_day="2999-03-11")
    press("/admin/settings/hours", "Remove")
    press("/admin/settings/hours", "Save", days=["0", "4"], opens="21:00", closes="02:00")
    press("/admin/settings/mail", "Save", quiet_from="22:30+03:00", send_digests=[])
    press("/admin/settings/webhooks", "Save", networks="10.1.0.0/16\r\n\r\n")
    assert RoutingOptions.load(db) == RoutingOptions(clear_fit=0.7, distress_contact_id=admin.id)
    holidays = {date(2999, 3, 10), date(2999, 3, 11)}
    week = WorkingHours(days={0, 4}, opens=time(21), closes=time(2), holidays=holidays)
    assert WorkingHours.load(db) == week
    assert MailOptions.load(db) == MailOptions(quiet_from=time(22, 30), send_digests=False)
    assert allowed_networks(db) == ["10.1.0.0/16"]
    log = words(client.get("/admin/audit?about=settings"))
    assert "without triage: 0.7" in log and "Weight of a full queue" not in log


@pytest.mark.parametrize(
    ("page", "field", "typed", "cause"),
    [
        (
            "",
            "clear_fit",
            "nan",
            "“Least fit for routing without triage” must be a number from 0 to 1.",
        ),
        ("", "inaction_hours", "", "“Working hours untouched” must be a number"),
        ("/hours", "closes", "08:10", "a working day at least an hour"),
        ("/hours", "opens", "dawn", "“Work begins” must be a time"),
        ("/webhooks", "networks", "10.1.0.1/16", "neither an IP address nor a network"),
    ],
)
def test_a_wrong_setting_is_named_and_shown_again(press, page, field, typed, cause):
    response = press(f"/admin/settings{page}", "Save", **{field: typed})
    assert response.status_code == 422 and cause in words(response)
    shown = html(response).css(f"#{field}")
    assert shown.attrib.get("value", shown.xpath("normalize-space()").get()) == typed
