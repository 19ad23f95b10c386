"""The API's blueprint, on which every call needs a site's key."""

from apiflask import APIBlueprint, HTTPTokenAuth
from flask import request

from router.api.rates import count_call
from router.sites.keys import site_with_key
from router.sites.models import Site
from router.web.context import current_db

# 1,000 questions of usual length take under 2 MB.
MAX_BODY_BYTES = 16 << 20

api = APIBlueprint("api", __name__, url_prefix="/api/v1", tag="Questions")
auth = HTTPTokenAuth(description="The key that `fatwa-router site add` printed.")


@auth.verify_token
def _site_for(key: str) -> Site | None:
    return site_with_key(current_db(), key) if key else None


@api.before_request
@api.auth_required(auth)
def _require_a_key() -> None:
    request.max_content_length = MAX_BODY_BYTES
    count_call(current_site())


def current_site() -> Site:
    site = auth.current_user
    assert isinstance(site, Site)
    return site
