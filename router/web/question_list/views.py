"""Shows the list, and sends its export."""

from itertools import chain

from flask import Blueprint, Response, abort, render_template, request, stream_with_context, url_for

from router import clock
from router.accounts.directory import everyone
from router.accounts.models import Role
from router.errors import InvalidInput
from router.files.writer import Format, stream_rows
from router.oversight.audit import audit
from router.questions.access import directs, speaks_for_site
from router.questions.browsing import has_more_than, page_of
from router.questions.models import Question
from router.questions.states import Status
from router.sites.sites import all_sites
from router.topics.catalogue import current_taxonomy
from router.web import dates, forms, names
from router.web.access import current_user, signed_in
from router.web.context import current_db
from router.web.errors import refuse, refused_on
from router.web.language import _, current_locale, label
from router.web.question_list import export, query

blueprint = Blueprint("question_list", __name__)

PAGE = 30
# A workbook is finished before its first byte is sent, and proxies wait only so long.
MAX_WORKBOOK_ROWS = 50_000


@blueprint.get("/questions")
@signed_in
def show() -> Response:
    db, user = current_db(), current_user()
    found, status = [], 200
    try:
        before_id = forms.number("before", 0) or None
        found = list(page_of(db, user, query.selection(), before_id=before_id, size=PAGE + 1))
    except InvalidInput as error:
        status = refuse(error)
    is_admin = user.holds(Role.ADMIN)
    page = render_template(
        "question_list/list.html",
        questions=found[:PAGE],
        next_before=found[PAGE - 1].id if len(found) > PAGE else None,
        in_use=query.filters_in_use(),
        statuses=[(query.OPEN, _("All that are open")), *((each, label(each)) for each in Status)],
        topics=_topics_and_branches(),
        sites=[(site.id, site.name) for site in all_sites(db)] if is_admin else [],
        muftis=[(each.id, each.name) for each in everyone(db, role=Role.MUFTI)] if is_admin else [],
    )
    return Response(page, status)


@blueprint.post("/questions/export")
@signed_in
@refused_on(show)
def download() -> Response:
    db, user, selection = current_db(), current_user(), query.selection()
    if request.form.get("format") not in (Format.XLSX, Format.CSV):
        abort(400)
    format = Format(request.form["format"])
    if format is Format.XLSX and has_more_than(db, user, selection, MAX_WORKBOOK_ROWS):
        raise InvalidInput(
            "An Excel export holds up to {limit:,} questions. Narrow the list, or export CSV.",
            limit=MAX_WORKBOOK_ROWS,
        )
    pieces = stream_rows(
        format,
        export.header(user),
        export.rows(user, selection),
        right_to_left=current_locale() == "ar",
    )
    # Taken now, so that a refusal is still a page rather than a broken file.
    first = next(pieces)
    # The log cannot be erased, so it names the filters without what was typed into them.
    filters = [*query.filters_in_use(), *(["words"] if selection.filters.words else [])]
    site_id = selection.filters.site_id or user.site_id
    audit(db, user, "questions.exported", format=format, filters=filters, site=site_id)
    db.commit()
    name = f"questions-{dates.local(clock.now()):%Y-%m-%d}.{format}"
    return Response(
        stream_with_context(chain([first], pieces)),
        content_type=format.media_type,
        headers={"Content-Disposition": f"attachment; filename={name}"},
    )


@blueprint.app_template_global()
def page_for(question: Question) -> str:
    """The desk's page for those who work on the question, and the site's for its operator."""
    user = current_user()
    if speaks_for_site(user, question) and not directs(user, question) and not question.parent_id:
        return url_for("site_question.show", site_id=question.site_id, id=question.public_id)
    return f"/questions/{question.public_id}"


def _topics_and_branches() -> list[tuple[str, names.Choices]]:
    branches = current_taxonomy(current_db()).branches
    return [
        (name, [(branch.slug, _("All of {branch}", branch=name)), *topics])
        for branch, (name, topics) in zip(branches, names.topic_choices(), strict=True)
    ]
