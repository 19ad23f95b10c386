"""Whether the workers are alive and keeping up."""

from flask import Blueprint, render_template

from router.reports.health import MOST_COUNTED, job_health, waiting_lines
from router.translatable import translatable
from router.web.admin.views import admin_only
from router.web.context import current_db, current_desk

blueprint = Blueprint("health", __name__)

JOB_NAMES = {
    "classify": translatable("Classifying questions"),
    "route": translatable("Assigning questions"),
    "upkeep": translatable("Watching deadlines and leave"),
    "webhooks": translatable("Delivering webhooks"),
    "webhook_log": translatable("Clearing the old delivery log"),
    "mail": translatable("Sending mail"),
    "digests": translatable("Preparing digests"),
    "retention": translatable("Erasing expired questions"),
    "figures": translatable("Counting the overview's figures"),
    "uploads": translatable("Importing uploaded archives"),
    "train": translatable("Starting training runs"),
    "crawl": translatable("Starting crawls"),
    "evidence": translatable("Searching for evidence"),
    "close_evidence": translatable("Refining the evidence"),
    "precedents": translatable("Indexing earlier fatwas"),
}


@blueprint.get("/health")
@admin_only
def health() -> str:
    return render_template(
        "admin/health.html",
        jobs=job_health(current_db()),
        job_names=JOB_NAMES,
        lines=waiting_lines(current_db()),
        most_counted=MOST_COUNTED,
        has_broker=current_desk().settings.broker_url is not None,
    )
