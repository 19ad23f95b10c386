"""A site's webhooks, and each one's delivery log."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from router.web import forms
from router.web.access import current_user
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _, ngettext
from router.web.operator.own_site import for_operators, own_site
from router.webhooks import log, webhooks
from router.webhooks.models import DeliveryState, Webhook

blueprint = Blueprint("site_webhooks", __name__, url_prefix="/site/<int:site_id>/webhooks")

PAGE = 30


def _own(site_id: int, webhook_id: int) -> Webhook:
    return webhooks.get_webhook(current_db(), own_site(site_id), webhook_id)


@blueprint.get("")
@for_operators
def index(site_id: int) -> str:
    site = own_site(site_id)
    return render_template(
        "operator/webhooks.html", site=site, webhooks=webhooks.webhooks_of(current_db(), site)
    )


@blueprint.post("")
@for_operators
@refused_on(index)
def add(site_id: int) -> str:
    db, url = current_db(), request.form.get("url", "")
    webhook = webhooks.add_webhook(db, own_site(site_id), url, current_user())
    db.commit()
    return show(site_id, webhook.id, webhook.secret)


@blueprint.get("/<int:webhook_id>")
@for_operators
def show(site_id: int, webhook_id: int, new_secret: str | None = None) -> str:
    webhook = _own(site_id, webhook_id)
    state = next((each for each in DeliveryState if each == request.args.get("state")), None)
    before = forms.number("before", 0) or None
    found = log.deliveries(current_db(), webhook, state=state, before=before, limit=PAGE + 1)
    return render_template(
        "operator/webhook.html",
        site=webhook.site,
        webhook=webhook,
        new_secret=new_secret,
        state=state,
        deliveries=found[:PAGE],
        next_before=found[PAGE - 1].id if len(found) > PAGE else None,
        failures=log.FAILURE_MESSAGES,
    )


@blueprint.post("/<int:webhook_id>/test")
@for_operators
def test(site_id: int, webhook_id: int) -> Response:
    log.send_test(current_db(), _own(site_id, webhook_id), current_user())
    message = _("A test is on its way. Open this page again in a moment to see how it went.")
    return done(message, url_for(".show", site_id=site_id, webhook_id=webhook_id))


@blueprint.post("/<int:webhook_id>/replay")
@for_operators
@refused_on(show)
def replay(site_id: int, webhook_id: int) -> Response:
    db, webhook, count = current_db(), _own(site_id, webhook_id), 1
    if "delivery" in request.form:
        log.replay(db, webhook, forms.number("delivery"), current_user())
    else:
        count = log.replay_undelivered(db, webhook, current_user())
    message = ngettext(
        "{count} message will be sent again.", "{count} messages will be sent again.", count
    )
    return done(message, url_for(".show", site_id=site_id, webhook_id=webhook_id))


@blueprint.post("/<int:webhook_id>/secret")
@for_operators
def rotate(site_id: int, webhook_id: int) -> str:
    db, webhook = current_db(), _own(site_id, webhook_id)
    revoke_old = "revoke_old" in request.form
    secret = webhooks.rotate_secret(db, webhook, current_user(), revoke_old=revoke_old)
    db.commit()
    return show(site_id, webhook_id, secret)


@blueprint.post("/<int:webhook_id>/remove")
@for_operators
def remove(site_id: int, webhook_id: int) -> Response:
    webhooks.remove_webhook(current_db(), _own(site_id, webhook_id), current_user())
    return done(_("The webhook is removed."), url_for(".index", site_id=site_id))
