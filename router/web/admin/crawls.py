"""Crawls: running, stopping and scheduling them, and describing a site of one's own."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from crawler.sites.defined import SiteDefinition
from router.crawls import sites
from router.crawls.models import OPEN_STATES
from router.crawls.requests import CrawlOptions, list_crawls, request_crawl, stop_crawl
from router.errors import InvalidInput
from router.translatable import translatable
from router.web import forms
from router.web.access import current_user
from router.web.admin.model_forms import Field
from router.web.admin.views import admin_only
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _

blueprint = Blueprint("crawls", __name__, url_prefix="/crawls")

CRAWLS_SHOWN = 15

_FINDING = (
    Field("sitemap", translatable("Sitemap"), translatable("A sitemap's address, or robots.txt.")),
    Field(
        "start_page",
        translatable("Start page"),
        translatable("With no sitemap: a page whose links lead to the fatwas."),
    ),
    Field(
        "fatwa_pattern",
        translatable("Paths of fatwa pages"),
        translatable("A regular expression. Its group, if it has one, is the fatwa's number."),
    ),
    Field(
        "fatwa_links",
        translatable("Links to fatwas"),
        translatable("A CSS selector, for use on listings."),
    ),
    Field(
        "listing_pattern",
        translatable("Paths of listings"),
        translatable("A regular expression. Leave it empty to follow every link on the site."),
    ),
    Field("delay", translatable("Least seconds between requests")),
)
_READING = (
    Field("question", translatable("The question")),
    Field("answer", translatable("The answer")),
    Field("body", translatable("Or one block that holds both")),
    Field("title", translatable("The title")),
    Field("categories", translatable("The category path")),
    Field("mufti", translatable("The mufti's name")),
    Field("date", translatable("The date")),
    Field("remove", translatable("Parts to leave out")),
)
_LABELS = {"name": translatable("Short name")} | {
    field.name: field.label for field in (*_FINDING, *_READING)
}


def _summary(name: str) -> sites.SiteSummary:
    sites.find_site(current_db(), name)
    return next(site for site in sites.list_sites(current_db()) if site.name == name)


def _sent_definition(name: str) -> SiteDefinition:
    fields = {field.name: request.form.get(field.name) for field in (*_FINDING, *_READING)}
    try:
        return sites.read_definition({**fields, "name": name})
    except sites.BadDefinition as error:
        label = _(_LABELS.get(error.field, translatable("The site's description")))
        raise InvalidInput("“{field}”: {problem}.", field=label, problem=_(error.problem)) from None


@blueprint.get("")
@admin_only
def crawls() -> str:
    db = current_db()
    return render_template(
        "admin/crawls.html",
        sites=sites.list_sites(db),
        crawls=list_crawls(db, limit=CRAWLS_SHOWN),
        open_states=OPEN_STATES,
    )


@blueprint.get("/new")
@admin_only
def new() -> str:
    return render_template("admin/crawl_site_new.html", finding=_FINDING, reading=_READING)


@blueprint.post("/new")
@admin_only
@refused_on(new)
def add() -> Response:
    definition = _sent_definition(request.form["name"])
    sites.add_site(current_db(), definition, current_user())
    message = _("The site is added. Try it on a few pages first.")
    return done(message, url_for(".site", name=definition.name))


@blueprint.get("/sites/<name>")
@admin_only
def site(name: str) -> str:
    return render_template(
        "admin/crawl_site.html",
        site=_summary(name),
        crawls=list_crawls(current_db(), name, CRAWLS_SHOWN),
        open_states=OPEN_STATES,
        longest_interval=sites.LONGEST_INTERVAL_DAYS,
        finding=_FINDING,
        reading=_READING,
    )


@blueprint.post("/sites/<name>")
@admin_only
@refused_on(site)
def redefine(name: str) -> Response:
    sites.add_site(current_db(), _sent_definition(name), current_user(), replace=True)
    return done(_("Saved."), url_for(".site", name=name))


@blueprint.post("/sites/<name>/run")
@admin_only
@refused_on(site)
def run(name: str) -> Response:
    options = CrawlOptions(full="full" in request.form, page_limit=_positive_or_none("page_limit"))
    request_crawl(current_db(), name, current_user(), options)
    return done(_("The crawl will start in a moment."), url_for(".site", name=name))


@blueprint.post("/sites/<name>/stop")
@admin_only
@refused_on(site)
def stop(name: str) -> Response:
    stop_crawl(current_db(), name, current_user())
    return done(_("The crawl is stopped. What it fetched is kept."), url_for(".site", name=name))


@blueprint.post("/sites/<name>/schedule")
@admin_only
@refused_on(site)
def schedule(name: str) -> Response:
    sites.set_schedule(current_db(), name, _positive_or_none("every_days"), current_user())
    return done(_("Saved."), url_for(".site", name=name))


@blueprint.post("/sites/<name>/remove")
@admin_only
@refused_on(site)
def remove(name: str) -> Response:
    sites.remove_site(current_db(), name, current_user())
    return done(_("The site is removed. Its fatwas stay in the corpus."), url_for(".crawls"))


def _positive_or_none(name: str) -> int | None:
    if not request.form.get(name, "").strip():
        return None
    if number := forms.number(name, 0):
        return number
    raise InvalidInput("Give a whole number above 0, or leave the field empty.")
