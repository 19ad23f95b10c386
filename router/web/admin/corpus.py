"""The corpus: its counts, uploaded archives, and the mapping of category paths to topics."""

from flask import Blueprint, render_template, request, url_for
from werkzeug import Response

from router.corpus import labels
from router.corpus.counts import corpus_counts
from router.errors import InvalidInput
from router.topics.catalogue import current_taxonomy
from router.uploads.queue import from_stored, queue_archive, recent_uploads
from router.web import forms
from router.web.access import current_user
from router.web.admin.views import admin_only, page_of, uploaded_file
from router.web.context import current_db
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _
from router.web.protection import MAX_UPLOAD_BYTES

blueprint = Blueprint("corpus", __name__, url_prefix="/corpus")


@blueprint.get("")
@admin_only
def counts() -> str:
    return render_template("admin/corpus.html", counts=corpus_counts(current_db()))


@blueprint.get("/uploads")
@admin_only
def uploads() -> str:
    return render_template(
        "admin/corpus_uploads.html",
        uploads=recent_uploads(current_db()),
        from_stored=from_stored,
        most_megabytes=MAX_UPLOAD_BYTES >> 20,
    )


@blueprint.post("/uploads")
@admin_only
@refused_on(uploads)
def upload() -> Response:
    file, form = uploaded_file(), request.form
    queue_archive(
        current_db(),
        file.stream,
        name=file.filename or "",
        source=form.get("source", ""),
        id_prefix=form.get("id_prefix", ""),
        encoding=form.get("encoding", "utf-8"),
        actor=current_user(),
    )
    return done(_("The archive will be imported in the background."), url_for(".uploads"))


@blueprint.get("/paths")
@admin_only
def paths() -> str:
    page = page_of(labels.unmapped_paths(current_db()))
    return render_template("admin/corpus_paths.html", page=page)


@blueprint.get("/mappings")
@admin_only
def mappings() -> str:
    page = page_of(labels.path_mappings(current_db()))
    return render_template("admin/corpus_mappings.html", page=page)


def _named_path() -> tuple[str, list[str]]:
    """The source and the path are in the address, for the page and for its form alike."""
    return request.args.get("source", ""), request.args.getlist("step")


@blueprint.get("/paths/map")
@admin_only
def path() -> str:
    db, (source, steps) = current_db(), _named_path()
    return render_template(
        "admin/corpus_path.html",
        source=source,
        steps=steps,
        taxonomy=current_taxonomy(db),
        chosen=labels.chosen_labels(db).get(source, {}).get(tuple(steps)),
    )


@blueprint.post("/paths/map")
@admin_only
@refused_on(path)
def map_path() -> Response:
    source, steps = _named_path()
    topics = request.form.getlist("topics")
    if bool(topics) == ("off_topic" in request.form):
        raise InvalidInput("Either choose topics, or say that the path holds no fatwas.")
    steps = steps[: forms.number("depth", len(steps))]
    relabelled = labels.map_path(current_db(), source, steps, topics, current_user())
    return done(_("Saved. Fatwas relabelled: {count}.", count=f"{relabelled:,}"), url_for(".paths"))


@blueprint.post("/paths/unmap")
@admin_only
@refused_on(mappings)
def unmap_path() -> Response:
    relabelled = labels.unmap_path(current_db(), *_named_path(), current_user())
    message = _("Saved. Fatwas relabelled: {count}.", count=f"{relabelled:,}")
    return done(message, url_for(".mappings"))
