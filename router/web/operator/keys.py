"""A site's API keys."""

from flask import Blueprint, render_template, url_for
from werkzeug import Response

from router.sites.keys import issue_key, keys_of, revoke_key
from router.web import forms
from router.web.access import current_user
from router.web.asker.public_pages import full_address
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _
from router.web.operator.own_site import for_operators, own_site

blueprint = Blueprint("site_keys", __name__, url_prefix="/site/<int:site_id>/keys")


@blueprint.get("")
@for_operators
def show(site_id: int, new_key: str | None = None) -> str:
    site = own_site(site_id)
    return render_template(
        "operator/keys.html",
        site=site,
        keys=keys_of(current_db(), site),
        new_key=new_key,
        api=full_address("/api/v1"),
    )


@blueprint.post("")
@for_operators
def issue(site_id: int) -> str:
    key = issue_key(current_db(), own_site(site_id), current_user())
    current_db().commit()
    # No redirect: the key would have to wait in the cookie.
    return show(site_id, key)


@blueprint.post("/revoke")
@for_operators
@refused_on(show)
def revoke(site_id: int) -> Response:
    revoke_key(current_db(), own_site(site_id), forms.number("key"), current_user())
    return done(_("The key no longer works."), url_for(".show", site_id=site_id))
