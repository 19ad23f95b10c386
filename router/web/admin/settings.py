"""The desk's options: routing, working hours and holidays, mail, and the webhook allow-list."""

from datetime import date, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from babel.dates import get_day_names
from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from router.accounts.directory import person_with_id
from router.accounts.models import DESK_ROLES
from router.accounts.people import people_with
from router.assignment.options import RoutingOptions
from router.errors import InvalidInput
from router.mail.options import MailOptions
from router.options import Options
from router.oversight.option_changes import change_options
from router.translatable import translatable
from router.web import forms
from router.web.access import current_user
from router.web.admin.model_forms import Field, ModelForm
from router.web.admin.views import admin_only
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _, current_locale
from router.webhooks.webhooks import allowed_networks, set_allowed_networks
from router.working_hours import WorkingHours

blueprint = Blueprint("settings", __name__, url_prefix="/settings")

LONGEST_HOLIDAY_DAYS = 90

ROUTING_FORM = ModelForm(
    RoutingOptions,
    (
        Field(
            "clear_fit",
            translatable("Least fit for routing without triage"),
            translatable("From 0 to 1. Raise it for fewer wrong guesses and more triage."),
        ),
        Field(
            "load_weight",
            translatable("Weight of a full queue"),
            translatable("From 0 to 1. Raise it to spread work; lower it to favour specialists."),
        ),
        Field(
            "triage_minutes",
            translatable("Minutes in triage"),
            translatable("Then the question goes by the model's best guess."),
        ),
        Field(
            "inaction_hours",
            translatable("Working hours untouched"),
            translatable("Then the question is taken back and given to another mufti."),
        ),
        Field(
            "widen_to_branch_hours",
            translatable("Hours to wait for a specialist"),
            translatable("Then any mufti of the same branch may take it."),
        ),
        Field(
            "widen_to_anyone_hours",
            translatable("Hours before any mufti may take it"),
            translatable("The asker's language, madhhab and other requests still hold."),
        ),
        Field(
            "hold_for_preferred_hours",
            translatable("Hours to hold a follow-up"),
            translatable("It waits this long for the mufti who knows the case."),
        ),
        Field(
            "needed_soon_hours",
            translatable("Hours that count as soon"),
            translatable("A question needed within this time goes ahead of ordinary ones."),
        ),
    ),
)
HOURS_FORM = ModelForm(
    WorkingHours,
    (
        Field("opens", translatable("Work begins")),
        Field("closes", translatable("Work ends"), translatable("It may be after midnight.")),
    ),
)
MAIL_FORM = ModelForm(
    MailOptions,
    (
        Field(
            "quiet_from",
            translatable("Quiet hours begin"),
            translatable("Only invitations and signs of danger are mailed during them."),
        ),
        Field(
            "quiet_until",
            translatable("Quiet hours end"),
            translatable("Give the same time twice for none."),
        ),
        Field("digest_every_hours", translatable("Least hours between a person's digests")),
        Field("due_within_hours", translatable("Hours before a deadline to call a question due")),
        Field("send_digests", translatable("Mail people a digest of the work that awaits them")),
        Field("digests_on_days_off", translatable("Send digests on days off too")),
    ),
)


@cache
def time_zone_choices() -> list[tuple[str, str]]:
    zones = sorted(zone for zone in available_timezones() if "/" in zone or zone == "UTC")
    return [(zone, zone.replace("_", " ")) for zone in zones]


def chosen_time_zone() -> ZoneInfo:
    if (name := request.form.get("time_zone")) not in dict(time_zone_choices()):
        raise InvalidInput("Choose a time zone from the list.")
    return ZoneInfo(name)


def _save(options: Options, page: str) -> Response:
    change_options(current_db(), options, current_user())
    return done(_("Saved."), url_for(page))


@blueprint.get("")
@admin_only
def routing() -> str:
    options = RoutingOptions.load(current_db())
    return render_template(
        "admin/settings_routing.html",
        options=options,
        controls=ROUTING_FORM.controls(options),
        people=people_with(current_db(), *DESK_ROLES),
    )


@blueprint.post("")
@admin_only
@refused_on(routing)
def change_routing() -> Response:
    db, contact = current_db(), forms.number("distress_contact", 0)
    contact_id = person_with_id(db, contact).id if contact else None
    options = ROUTING_FORM.read(
        {**dict(RoutingOptions.load(db)), "distress_contact_id": contact_id}
    )
    return _save(options, ".routing")


@blueprint.get("/hours")
@admin_only
def hours() -> str:
    week, names = WorkingHours.load(current_db()), get_day_names(locale=current_locale())
    return render_template(
        "admin/settings_hours.html",
        week=week,
        controls=HOURS_FORM.controls(week),
        zones=time_zone_choices(),
        # From Saturday.
        weekdays=[(day % 7, names[day % 7]) for day in range(5, 12)],
    )


@blueprint.post("/hours")
@admin_only
@refused_on(hours)
def change_hours() -> Response:
    week = HOURS_FORM.read(
        {
            "holidays": WorkingHours.load(current_db()).holidays,
            "time_zone": chosen_time_zone(),
            "days": request.form.getlist("days"),
        },
        InvalidInput("The week needs a working day, and a working day at least an hour."),
    )
    return _save(week, ".hours")


@blueprint.post("/holidays")
@admin_only
@refused_on(hours)
def add_holidays() -> Response:
    first = forms.day("first_day")
    last = forms.day("last_day") or first
    if not (first and last and 0 <= (last - first).days < LONGEST_HOLIDAY_DAYS):
        raise InvalidInput(
            "A holiday needs a first day, and lasts from 1 to {most} days.",
            most=LONGEST_HOLIDAY_DAYS,
        )
    days = {first + timedelta(days=later) for later in range((last - first).days + 1)}
    return _save_holidays(WorkingHours.load(current_db()).holidays | days)


@blueprint.post("/holidays/remove")
@admin_only
def remove_holiday() -> Response:
    return _save_holidays(WorkingHours.load(current_db()).holidays - {forms.day("day")})


def _save_holidays(holidays: frozenset[date]) -> Response:
    week = WorkingHours.load(current_db())
    return _save(week.model_copy(update={"holidays": holidays}), ".hours")


@blueprint.get("/mail")
@admin_only
def mail() -> str:
    controls = MAIL_FORM.controls(MailOptions.load(current_db()))
    return render_template("admin/settings_mail.html", controls=controls)


@blueprint.post("/mail")
@admin_only
@refused_on(mail)
def change_mail() -> Response:
    return _save(MAIL_FORM.read(dict(MailOptions.load(current_db()))), ".mail")


@blueprint.get("/webhooks")
@admin_only
def networks() -> str:
    return render_template("admin/settings_webhooks.html", networks=allowed_networks(current_db()))


@blueprint.post("/webhooks")
@admin_only
@refused_on(networks)
def change_networks() -> Response:
    set_allowed_networks(current_db(), request.form["networks"].split(), current_user())
    return done(_("Saved."), url_for(".networks"))
