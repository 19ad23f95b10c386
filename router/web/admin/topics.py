"""The desk's topics: adding, renaming, merging and retiring them."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from router.errors import Conflict, NotFound
from router.topics import editing
from router.topics.catalogue import all_topics, current_taxonomy
from router.topics.models import StoredTopic
from router.web.access import current_user
from router.web.admin.views import admin_only
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _

blueprint = Blueprint("topics", __name__, url_prefix="/topics")


def _in_use(slug: str) -> StoredTopic:
    """A page left open must not act on the topic that this one has since been merged into."""
    stored = next((topic for topic in all_topics(current_db()) if topic.slug == slug), None)
    if stored is None:
        raise NotFound("There is no topic {slug}.", slug=slug)
    if not stored.in_use:
        raise Conflict("This topic has been merged or retired.")
    return stored


@blueprint.get("")
@admin_only
def topics() -> str:
    db = current_db()
    former = [topic for topic in all_topics(db) if not topic.in_use]
    return render_template("admin/topics.html", taxonomy=current_taxonomy(db), former=former)


@blueprint.post("")
@admin_only
@refused_on(topics)
def add() -> Response:
    form = request.form
    editing.add_topic(
        current_db(),
        form["slug"].strip(),
        form["branch"],
        form["name_ar"],
        form["name_en"],
        form.get("covers", ""),
        current_user(),
    )
    message = _("The topic is added. The model learns it once some questions have been given it.")
    return done(message, url_for(".topics"))


@blueprint.get("/<slug>")
@admin_only
def topic(slug: str) -> str:
    return render_template("admin/topic.html", topic=_in_use(slug))


@blueprint.post("/<slug>")
@admin_only
@refused_on(topic)
def rename(slug: str) -> Response:
    names = request.form["name_ar"], request.form["name_en"]
    editing.rename_topic(current_db(), _in_use(slug).slug, *names, current_user())
    return done(_("Saved."), url_for(".topic", slug=slug))


@blueprint.post("/<slug>/merge")
@admin_only
@refused_on(topic)
def merge(slug: str) -> Response:
    editing.merge_topic(current_db(), _in_use(slug).slug, request.form["into"], current_user())
    return done(_("The topics are merged."), url_for(".topics"))


@blueprint.post("/<slug>/retire")
@admin_only
@refused_on(topic)
def retire(slug: str) -> Response:
    editing.retire_topic(current_db(), _in_use(slug).slug, current_user())
    return done(_("The topic is retired."), url_for(".topics"))
