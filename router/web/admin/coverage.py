"""The map of topics against muftis."""

from flask import Blueprint, render_template, request

from router.reports.coverage import Cover, coverage
from router.reports.overview import RECENT_DAYS
from router.sites.sites import all_sites
from router.topics.catalogue import current_taxonomy
from router.web import forms
from router.web.admin.views import admin_only, page_of
from router.web.context import current_db

blueprint = Blueprint("coverage", __name__)

MUFTIS_A_PAGE = 30


@blueprint.get("/coverage")
@admin_only
def topic_map() -> str:
    db = current_db()
    found = coverage(
        db, language=request.args.get("language") or None, site_id=forms.number("site", 0) or None
    )
    return render_template(
        "admin/coverage.html",
        coverage=found,
        page=page_of(found.muftis, MUFTIS_A_PAGE),
        branches=current_taxonomy(db).branches,
        sites=all_sites(db),
        recent_days=RECENT_DAYS,
        Cover=Cover,
    )
