"""Who changed what on the desk, and when."""

from flask import Blueprint, render_template, request

from router.accounts.directory import everyone
from router.oversight.audit_log import audit_entries
from router.sites.sites import all_sites
from router.translatable import translatable
from router.web import forms
from router.web.admin import models, muftis, settings, sites
from router.web.admin.views import admin_only, read_page
from router.web.context import current_db
from router.web.language import _

blueprint = Blueprint("audit_log", __name__)

# Each filter's name, and the first words of the actions that it shows.
_SUBJECTS = {
    "people": (translatable("People"), ("user", "mufti")),
    "sites": (translatable("Sites"), ("site", "key", "webhook")),
    "questions": (translatable("Questions"), ("questions",)),
    "topics": (translatable("Topics"), ("topic",)),
    "settings": (translatable("Settings"), ("options",)),
    "corpus": (translatable("Corpus"), ("corpus", "path", "fatwa", "crawl", "crawl_site")),
    "models": (translatable("Models"), ("model", "training")),
    "alerts": (translatable("Alerts"), ("alert",)),
}
_ACTIONS = {
    "alert.dismissed": translatable("Dismissed an alert"),
    "corpus.uploaded": translatable("Uploaded an archive"),
    "crawl.requested": translatable("Asked for a crawl"),
    "crawl.scheduled": translatable("Changed a crawl's schedule"),
    "crawl.stopped": translatable("Stopped a crawl"),
    "crawl_site.added": translatable("Added a site to crawl"),
    "crawl_site.changed": translatable("Changed a site to crawl"),
    "crawl_site.removed": translatable("Removed a site to crawl"),
    "fatwa.relabelled": translatable("Relabelled a fatwa"),
    "key.issued": translatable("Issued a key"),
    "key.revoked": translatable("Revoked a key"),
    "model.promoted": translatable("Promoted a model"),
    "model.restored": translatable("Went back to a model"),
    "mufti.availability_set": translatable("Changed a mufti's availability"),
    "mufti.changed": translatable("Changed a mufti's profile"),
    "mufti.leave_ended": translatable("Ended leave"),
    "mufti.leave_planned": translatable("Planned leave"),
    "options.changed": translatable("Changed the settings"),
    "path.mapped": translatable("Mapped a category path"),
    "path.unmapped": translatable("Removed a path's mapping"),
    "questions.exported": translatable("Exported questions"),
    "questions.uploaded": translatable("Uploaded a spreadsheet of questions"),
    "site.added": translatable("Added a site"),
    "site.changed": translatable("Changed a site's terms"),
    "topic.added": translatable("Added a topic"),
    "topic.merged": translatable("Merged a topic"),
    "topic.renamed": translatable("Renamed a topic"),
    "topic.retired": translatable("Retired a topic"),
    "training.options_set": translatable("Changed the training schedule"),
    "training.requested": translatable("Asked for training"),
    "user.added": translatable("Added a person"),
    "user.changed": translatable("Changed a person's account"),
    "user.invited": translatable("Made a link for choosing a password"),
    "user.password_set": translatable("Set a password"),
    "user.second_factor_removed": translatable("Removed a second factor"),
    "webhook.added": translatable("Added a webhook"),
    "webhook.networks_allowed": translatable("Changed the webhook allow-list"),
    "webhook.removed": translatable("Removed a webhook"),
    "webhook.replayed": translatable("Sent deliveries again"),
    "webhook.secret_rotated": translatable("Replaced a webhook's secret"),
    "webhook.tested": translatable("Tested a webhook"),
}
_FORMS = (
    models.SCHEDULE_FORM,
    muftis.PROFILE_FORM,
    settings.HOURS_FORM,
    settings.MAIL_FORM,
    settings.ROUTING_FORM,
    sites.TERMS_FORM,
)
# A detail that is not named here is shown under its stored name.
_DETAILS = {field.name: field.label for form in _FORMS for field in form.fields} | {
    "active": translatable("Active"),
    "available": translatable("Taking questions"),
    "email": translatable("Email address"),
    "holidays": translatable("Holidays"),
    "into": translatable("Merge into"),
    "languages": translatable("Languages"),
    "madhhab": translatable("Madhhab"),
    "name": translatable("Name"),
    "path": translatable("Category path"),
    "roles": translatable("Roles"),
    "secondary_specialities": translatable("Secondary"),
    "site": translatable("Site"),
    "slug": translatable("Slug"),
    "source": translatable("Source"),
    "specialities": translatable("Specialities"),
    "time_zone": translatable("Time zone"),
    "topic": translatable("Topic"),
    "topics": translatable("Topics"),
    "version": translatable("Live"),
    "was": translatable("Before"),
}


@blueprint.get("/audit")
@admin_only
def entries() -> str:
    db = current_db()
    about = _SUBJECTS.get(request.args.get("about", ""), ("", ()))[1]
    actor_id = forms.number("actor", 0) or None
    return render_template(
        "admin/audit.html",
        page=read_page(
            lambda skip, limit: audit_entries(
                db, about=about, actor_id=actor_id, skip=skip, limit=limit
            )
        ),
        subjects=[(key, _(title)) for key, (title, _words) in _SUBJECTS.items()],
        actions=_ACTIONS,
        details=_DETAILS,
        people={user.id: user.name for user in everyone(db)},
        site_names={site.id: site.name for site in all_sites(db)},
    )
