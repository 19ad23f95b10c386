"""Alerts that someone may be in danger, for the named contact and the admins."""

from collections.abc import Sequence

from flask import Blueprint, abort, render_template, url_for
from werkzeug import Response

from router.oversight.alerts import dismiss_alert
from router.oversight.models import Alert
from router.questions.distress import distress_alerts
from router.web.access import current_user, signed_in
from router.web.context import current_db
from router.web.finishing import done
from router.web.language import _

blueprint = Blueprint("danger", __name__, url_prefix="/danger")


@blueprint.app_template_global()
def danger_alerts() -> Sequence[Alert]:
    return distress_alerts(current_db(), current_user())


@blueprint.get("")
@signed_in
def show() -> str:
    return render_template("desk/danger.html", alerts=danger_alerts())


@blueprint.post("/<int:alert_id>")
@signed_in
def dismiss(alert_id: int) -> Response:
    if alert_id not in {alert.id for alert in danger_alerts()}:
        abort(404)
    dismiss_alert(current_db(), alert_id, current_user())
    news = _("The alert is closed. The question keeps its place at the front.")
    return done(news, url_for("danger.show"))
