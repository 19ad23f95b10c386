"""The evidence beside a question: fetched into its page, or without scripts on its own page."""

from dataclasses import dataclass, field

from flask import abort, get_template_attribute, render_template, request
from flask.typing import ResponseReturnValue
from quran_text import ayah_mark
from werkzeug import Response

from evidence import quran
from router.accounts.models import Role
from router.answers.drafts import save_draft
from router.corpus.models import Fatwa
from router.errors import DeskError
from router.evidence import asking
from router.evidence.citing import cite_fatwa, cite_hadith, cite_verses, name_verses
from router.evidence.credits import credit_of
from router.evidence.findings import Findings, FoundVerses, Inquiry, Kind
from router.evidence.showing import cited_fatwas, fatwas_to_show
from router.evidence.sources import sources_of
from router.questions.access import require
from router.questions.dossier import Dossier
from router.web.access import admits, current_user
from router.web.errors import refused_on
from router.web.language import _, current_locale, explain
from router.web.question.page import blueprint, open_dossier, stay

SHOWN = 5

_readers = admits(Role.MUFTI, Role.REVIEWER, Role.ADMIN)
_PARTS = {
    Kind.PRECEDENTS: "precedents",
    Kind.VERSES: "verses",
    Kind.PASSAGES: "verses",
    Kind.VERSES_FOR_HADITH: "verses",
    Kind.HADITH: "hadith",
}

_IN_TEMPLATES = (
    name_verses,
    cite_verses,
    cite_hadith,
    cite_fatwa,
    credit_of,
    ayah_mark,
    current_locale,
)
for _function in _IN_TEMPLATES:
    blueprint.add_app_template_global(_function)


@dataclass
class Results:
    """What one of the panel's parts shows."""

    found: Findings = field(default_factory=Findings)
    fatwas: list[Fatwa] = field(default_factory=list)
    cited: list[Fatwa] = field(default_factory=list)
    # The kind of search; None for what is offered unasked.
    kind: Kind | None = None
    trouble: str | None = None
    is_pending: bool = False


@blueprint.get("/evidence")
@_readers
def evidence(public_id: str) -> ResponseReturnValue:
    d = _open(public_id)
    # A page that is asking again must not start the work again.
    if "again" not in request.args:
        asking.want_for_reader(d.db, d.question, d.reader)
        d.db.commit()
    offered, is_finished = _offered(d)
    results = dict.fromkeys(_PARTS.values(), offered)
    return _reply(d, results, is_finished)


@blueprint.post("/evidence")
@_readers
def search_evidence(public_id: str) -> ResponseReturnValue:
    d = _open(public_id)
    kind = next((kind for kind in _PARTS if kind == request.form["kind"]), None) or abort(400)
    results = {} if _is_script() else dict.fromkeys(_PARTS.values(), _offered(d)[0])
    results[_PARTS[kind]] = _searched(d, kind, request.form["words"])
    return _reply(d, results, is_finished=True, opened=_PARTS[kind])


@blueprint.post("/evidence/draft")
@admits(Role.MUFTI)
@refused_on(evidence)
def add_to_draft(public_id: str) -> Response:
    d = _open(public_id)
    # A correction starts from the answer that stands.
    start = d.pending or d.answer
    written = (d.draft.text if d.draft else "") or (start.text if start else "")
    text = "\n".join(filter(None, (written, request.form["cited"])))
    save_draft(d.db, d.question, current_user(), text, d.draft.revision if d.draft else 0)
    return stay(d.question, _("The draft is saved."))


def _open(public_id: str) -> Dossier:
    d = open_dossier(public_id)
    require(d.is_staff)
    return d


def _offered(d: Dossier) -> tuple[Results, bool]:
    found, is_finished = asking.evidence_of(d.db, d.question)
    results = _with_fatwas(d, asking.asked_in(d.db, d.question), found or Findings())
    if not is_finished and not asking.has_worker(d.db):
        results.trouble = None if found else _(asking.NO_WORKER)
        return results, True
    results.is_pending = found is None and not is_finished
    return results, is_finished


def _searched(d: Dossier, kind: Kind, words: str) -> Results:
    results = Results(kind=kind)
    named: list[FoundVerses] = []
    try:
        reference = quran.reference_in(words) if kind in (Kind.VERSES, Kind.HADITH) else None
        if reference and kind is Kind.VERSES:
            # The mufti wants these very verses, and those need no worker.
            asking.verses_at(reference)
            named = [FoundVerses(reference=reference, score=1)]
        if not (named and len(named[0].verses) > 1):
            sources = sources_of(d.db, d.question.site)
            inquiry = Inquiry(kind=kind, words=reference or words, sources=sources, limit=SHOWN)
            results.found = asking.search(d.db, inquiry)
    except DeskError as error:
        results.trouble = explain(error)
    results.found.verses[:0] = named
    if kind is Kind.PRECEDENTS and not results.trouble:
        # A number alone is taken for a fatwa's.
        results = _with_fatwas(
            d, f"fatwa no {words}" if words.strip().isdecimal() else words, results.found
        )
        results.kind = kind
    return results


def _with_fatwas(d: Dossier, words: str, found: Findings) -> Results:
    sources = sources_of(d.db, d.question.site)
    cited = cited_fatwas(d.db, words, sources, d.question.site.name)
    closest = fatwas_to_show(d.db, found.precedents, sources)
    others = [f for f in closest if f not in cited and f.id != d.question.published_as]
    return Results(found, cited + others[:SHOWN], cited)


def _is_script() -> bool:
    return request.accept_mimetypes.best == "application/json"


def _reply(
    d: Dossier, results: dict[str, Results], is_finished: bool, opened: str = "precedents"
) -> ResponseReturnValue:
    parts = {
        part: get_template_attribute("evidence/results.html", part)(d, shown)
        for part, shown in results.items()
    }
    if _is_script():
        return {"finished": is_finished, "parts": parts}
    return render_template(
        "evidence/page.html", d=d, question=d.question, shown=parts, opened=opened
    )
