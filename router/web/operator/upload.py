"""Uploading a spreadsheet of questions: a preview, then a confirmation.

Between the two, the rows wait in the preview page itself, so that an upload which is never
confirmed leaves nothing on the server.
"""

from datetime import timedelta

from flask import Blueprint, Response, flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from itsdangerous import BadData, URLSafeTimedSerializer
from pydantic import TypeAdapter

from router.errors import InvalidInput
from router.files.limits import MEBIBYTE
from router.files.reader import FileError
from router.files.writer import Format, stream_rows
from router.questions.sheet_intake import sort_rows, store_rows
from router.questions.sheet_rows import MAX_SHEET_BYTES, MAX_SHEET_ROWS, Entry, Sheet, read_sheet
from router.secret_key import secret_key
from router.translatable import translatable
from router.web.access import current_user
from router.web.context import current_db, current_desk
from router.web.errors import refused_on
from router.web.finishing import done
from router.web.language import _, current_locale, ngettext
from router.web.operator.own_site import for_operators, own_site
from router.web.protection import MAX_FORM_BYTES

blueprint = Blueprint("site_upload", __name__, url_prefix="/site/<int:site_id>/upload")

PREVIEW_LIFE = timedelta(hours=24)

# In each language, these are among the headers that the reader knows.
HEADINGS = {
    "question": translatable("Question"),
    "external_id": translatable("Your id"),
    "asker_id": translatable("Asker id"),
    "language": translatable("Language"),
    "country": translatable("Country"),
    "madhhab": translatable("Madhhab"),
    "woman_scholar": translatable("Woman scholar"),
    "needed_by": translatable("Needed by"),
    "may_publish": translatable("May publish"),
}
_ENCODINGS = {
    "utf-8": translatable("Unicode (UTF-8)"),
    "cp1256": translatable("Arabic (Windows)"),
    "utf-16": translatable("Excel's Unicode Text"),
}
_ENTRIES = TypeAdapter(list[Entry])


@blueprint.get("")
@for_operators
def form(site_id: int) -> str:
    return render_template(
        "operator/upload.html",
        site=own_site(site_id),
        headings=HEADINGS,
        encodings=[(name, _(title)) for name, title in _ENCODINGS.items()],
        max_rows=MAX_SHEET_ROWS,
        max_mebibytes=MAX_SHEET_BYTES // MEBIBYTE,
    )


@blueprint.get("/blank.xlsx")
@for_operators
def blank(site_id: int) -> Response:
    own_site(site_id)
    header = [_(heading) for heading in HEADINGS.values()]
    return Response(
        stream_rows(Format.XLSX, header, [], right_to_left=current_locale() == "ar"),
        content_type=Format.XLSX.media_type,
        headers={"Content-Disposition": "attachment; filename=questions.xlsx"},
    )


@blueprint.post("")
@for_operators
@refused_on(form)
def preview(site_id: int) -> str:
    site, sheet = own_site(site_id), _uploaded()
    sorting = sort_rows(current_db(), site, sheet.entries, _secret())
    parcel = _wrapper(site_id).dumps(_ENTRIES.dump_python(sorting.new, mode="json"))
    if len(parcel) > MAX_FORM_BYTES - 1000:
        raise InvalidInput("These questions are too long to send at once. Split the file in two.")
    return render_template(
        "operator/preview.html",
        site=site,
        name=request.files["file"].filename,
        new=sorting.new,
        known=sorting.known,
        faults=sorted(sheet.faults + sorting.faults, key=lambda fault: fault.place),
        headings=HEADINGS,
        columns=sheet.columns,
        parcel=parcel,
    )


@blueprint.post("/confirm")
@for_operators
@refused_on(form)
def confirm(site_id: int) -> ResponseReturnValue:
    site = own_site(site_id)
    try:
        life = int(PREVIEW_LIFE.total_seconds())
        rows = _wrapper(site_id).loads(request.form.get("parcel", ""), max_age=life)
    except BadData:
        raise InvalidInput("This preview is out of date. Upload the file again.") from None
    sorting = store_rows(
        current_db(), site, _ENTRIES.validate_python(rows), _secret(), current_user()
    )
    if sorting.faults:
        flash(_("Some ids were taken meanwhile. Upload the file again to see which."), "warning")
    message = _("The desk already has these questions, so none was stored twice.")
    if count := len(sorting.new):
        message = ngettext(
            "{count} question has reached the desk.",
            "{count} questions have reached the desk.",
            count,
        )
    return done(message, url_for("site.home", site_id=site_id))


def _uploaded() -> Sheet:
    file, encoding = request.files.get("file"), request.form.get("encoding", "utf-8")
    if not (file and file.filename and encoding in _ENCODINGS):
        raise InvalidInput("Choose a spreadsheet first.")
    try:
        return read_sheet(file.stream, file.filename, encoding)
    except FileError as error:
        if "encoding" not in error.values:
            raise
        # The reader's own advice is for the command line.
        raise FileError(
            "{file} is not in the encoding that was chosen. Choose another, or save it as xlsx.",
            file=file.filename,
        ) from None


def _secret() -> str:
    return secret_key(current_desk().settings)


def _wrapper(site_id: int) -> URLSafeTimedSerializer:
    """Compresses and signs, for one site."""
    return URLSafeTimedSerializer(
        _secret(), salt=f"upload:{site_id}", serializer_kwargs={"ensure_ascii": False}
    )
