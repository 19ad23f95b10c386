"""Open alerts, and the overdue and stranded questions behind them."""

from flask import Blueprint, render_template, url_for
from werkzeug import Response

from router.assignment.policy import Bar
from router.oversight.alerts import dismiss_alert, open_alerts
from router.reports.trouble import overdue_questions, stranded_questions
from router.translatable import translatable
from router.web.access import current_user
from router.web.admin.views import admin_only, read_page
from router.web.context import current_db
from router.web.finishing import done
from router.web.language import _

blueprint = Blueprint("alerts", __name__, url_prefix="/alerts")

# Where each family of alerts is mended, by the first word of its key.
_REMEDIES = {
    "overdue": ("/admin/alerts/overdue", translatable("See the questions")),
    "stranded": ("/admin/alerts/stranded", translatable("See the questions")),
    "unreviewed": ("/admin/people?role=reviewer", translatable("People")),
    "crawl": ("/admin/crawls", translatable("Crawls")),
    "upload": ("/admin/corpus/uploads", translatable("Archives")),
    "training": ("/admin/models", translatable("Models")),
    "model": ("/admin/models", translatable("Models")),
    "webhook": ("/admin/sites", translatable("Sites")),
}
# These come back within seconds while their cause lasts, and clear themselves after it.
_SELF_CLEARING = ("overdue", "stranded", "unreviewed")
_OBSTACLES = {
    "roster": translatable("No mufti has any capacity"),
    Bar.SITE: translatable("No mufti serves its site"),
    Bar.LANGUAGE: translatable("No mufti answers in its language"),
    Bar.MADHHAB: translatable("No mufti is of the madhhab asked for"),
    Bar.WOMAN_SCHOLAR: translatable("No woman scholar can take it"),
    Bar.PASSED_ON: translatable("Every eligible mufti has passed it on"),
}


@blueprint.get("")
@admin_only
def alerts() -> str:
    families = [
        (alert, alert.key.replace(".", ":").partition(":")[0])
        for alert in open_alerts(current_db())
    ]
    return render_template(
        "admin/alerts.html",
        alerts=sorted(families, key=lambda each: each[1] != "distress"),
        remedies=_REMEDIES,
        self_clearing=_SELF_CLEARING,
    )


@blueprint.post("/<int:alert_id>/dismiss")
@admin_only
def dismiss(alert_id: int) -> Response:
    dismiss_alert(current_db(), alert_id, current_user())
    return done(_("The alert is dismissed."), url_for(".alerts"))


@blueprint.get("/overdue")
@admin_only
def overdue() -> str:
    page = read_page(lambda skip, limit: overdue_questions(current_db(), skip=skip, limit=limit))
    return render_template("admin/overdue.html", page=page)


@blueprint.get("/stranded")
@admin_only
def stranded() -> str:
    page = read_page(lambda skip, limit: stranded_questions(current_db(), skip=skip, limit=limit))
    return render_template("admin/stranded.html", page=page, obstacles=_OBSTACLES)
