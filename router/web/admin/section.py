"""Gathers the admins' pages under /admin, with their menu."""

from flask import Blueprint

from router.reports.health import count_open_alerts
from router.translatable import translatable
from router.web.admin import (
    alerts,
    audit_log,
    corpus,
    coverage,
    crawls,
    health,
    labelling,
    models,
    muftis,
    overview,
    people,
    settings,
    sites,
    topics,
)
from router.web.admin.stored_words import model_name, shown, spoken
from router.web.context import current_db

blueprint = Blueprint("admin", __name__, url_prefix="/admin")

for feature in (
    overview,
    alerts,
    coverage,
    people,
    muftis,
    sites,
    topics,
    settings,
    corpus,
    crawls,
    models,
    labelling,
    health,
    audit_log,
):
    blueprint.register_blueprint(feature.blueprint)

_MENU = (
    (
        ("/admin/", translatable("Overview")),
        ("/admin/alerts", translatable("Alerts")),
        ("/admin/coverage", translatable("Coverage map")),
    ),
    (
        ("/admin/people", translatable("People")),
        ("/admin/sites", translatable("Sites")),
        ("/admin/topics", translatable("Topics")),
        ("/admin/settings", translatable("Settings")),
    ),
    (
        ("/admin/corpus", translatable("Corpus")),
        ("/admin/crawls", translatable("Crawls")),
        ("/admin/models", translatable("Models")),
    ),
    (
        ("/admin/health", translatable("Workers")),
        ("/admin/audit", translatable("Audit log")),
    ),
)


@blueprint.context_processor
def _for_every_page() -> dict[str, object]:
    return {
        "admin_menu": _MENU,
        "alert_count": count_open_alerts(current_db()),
        "model_name": model_name,
        "shown": shown,
        "spoken": spoken,
    }
