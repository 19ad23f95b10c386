"""The calls on evidence: earlier fatwas, the Quran and hadith, always word for word."""

from evidence.quotations import check_quotations
from router.api import evidence_schemas as schemas
from router.api.blueprint import api, current_site
from router.evidence import asking
from router.evidence.credits import credit_of
from router.evidence.findings import Findings, Inquiry, Kind
from router.evidence.showing import cited_fatwas, fatwas_to_show
from router.evidence.sources import available_sources, choose_sources, has_chosen, sources_of
from router.questions.access import question_of
from router.web.context import current_db

_TAGS = ["Evidence"]


def _search(kind: Kind, words: str, *, other: str = "", limit: int = 10) -> Findings:
    sources = sources_of(current_db(), current_site()) if kind is Kind.PRECEDENTS else []
    inquiry = Inquiry(kind=kind, words=words, other=other, sources=sources, limit=limit)
    return asking.search(current_db(), inquiry)


def _precedents(question: str, found: Findings) -> list[schemas.PrecedentOut]:
    db, site = current_db(), current_site()
    sources = sources_of(db, site)
    cited = cited_fatwas(db, question, sources, site.name)
    fatwas = dict.fromkeys(cited + fatwas_to_show(db, found.precedents, sources))
    return [
        schemas.PrecedentOut.of(fatwa, credit_of(db, fatwa), cited=fatwa in cited)
        for fatwa in fatwas
    ]


@api.get("/questions/<id>/evidence")
@api.output(schemas.Evidence)
@api.doc(tags=_TAGS)
def get_evidence(id: str) -> schemas.Evidence:
    """Read the evidence for one of your questions

    The first call starts the search and does not wait for it. Call again until `finished`.
    """
    db = current_db()
    question = question_of(db, current_site(), id)
    found, is_finished = asking.evidence_of(db, question)
    asking.want_evidence(db, question, is_awaited=False)
    db.commit()
    found = found or Findings()
    return schemas.Evidence(
        finished=is_finished,
        precedents=_precedents(asking.asked_in(db, question), found),
        passages=list(map(schemas.PassageOut.of, found.verses)),
        hadith=list(map(schemas.HadithOut.of, found.hadiths)),
        lacking=found.lacking,
    )


@api.post("/evidence/precedents")
@api.input(schemas.QuestionSearch)
@api.output(schemas.Precedents)
@api.doc(tags=_TAGS)
def find_precedents(json_data: schemas.QuestionSearch) -> schemas.Precedents:
    """Find the fatwas closest to a question, among your sources"""
    question, limit = json_data.question, json_data.limit
    found = _search(Kind.PRECEDENTS, question, limit=limit)
    return schemas.Precedents(results=_precedents(question, found)[:limit])


@api.post("/evidence/verses")
@api.input(schemas.VerseSearch)
@api.output(schemas.Passages)
@api.doc(tags=_TAGS)
def find_verses(json_data: schemas.VerseSearch) -> schemas.Passages:
    """Find the verses most like a verse or a text, or related to a hadith"""
    kind = Kind.VERSES_FOR_HADITH if json_data.hadith else Kind.VERSES
    found = _search(kind, json_data.words, limit=json_data.limit)
    return schemas.Passages(results=list(map(schemas.PassageOut.of, found.verses)))


@api.post("/evidence/passages")
@api.input(schemas.QuestionSearch)
@api.output(schemas.Passages)
@api.doc(tags=_TAGS)
def find_passages(json_data: schemas.QuestionSearch) -> schemas.Passages:
    """Find the passages of the Quran that answer a question

    There may be none.
    """
    found = _search(Kind.PASSAGES, json_data.question, limit=json_data.limit)
    return schemas.Passages(results=list(map(schemas.PassageOut.of, found.verses)))


@api.post("/evidence/hadith")
@api.input(schemas.HadithSearch)
@api.output(schemas.Hadiths)
@api.doc(tags=_TAGS)
def find_hadith(json_data: schemas.HadithSearch) -> schemas.Hadiths:
    """Find hadith by their words, or those related to a verse"""
    found = _search(Kind.HADITH, json_data.words, limit=json_data.limit)
    return schemas.Hadiths(results=list(map(schemas.HadithOut.of, found.hadiths)))


@api.post("/evidence/related")
@api.input(schemas.Pair)
@api.output(schemas.Relatedness)
@api.doc(tags=_TAGS)
def judge_relatedness(json_data: schemas.Pair) -> schemas.Relatedness:
    """Estimate whether the text of a verse and that of a hadith are related"""
    verdict = _search(Kind.RELATED, json_data.verse, other=json_data.hadith).related
    assert verdict is not None
    return schemas.Relatedness(related=verdict[0], score=verdict[1])


@api.post("/evidence/extract")
@api.input(schemas.Reading)
@api.output(schemas.Spans)
@api.doc(tags=_TAGS)
def find_spans(json_data: schemas.Reading) -> schemas.Spans:
    """Mark the spans of a passage that answer a question"""
    passage = json_data.passage
    spans = _search(Kind.EXTRACT, json_data.question, other=passage).spans
    return schemas.Spans(
        results=[schemas.SpanOut(text=passage[s.start : s.end], **s.model_dump()) for s in spans]
    )


@api.post("/evidence/quotes")
@api.input(schemas.Draft)
@api.output(schemas.Quotations)
@api.doc(tags=_TAGS)
def find_quotations(json_data: schemas.Draft) -> schemas.Quotations:
    """Check a text's Quran quotations against the mushaf"""
    found = check_quotations(json_data.text)
    return schemas.Quotations(results=list(map(schemas.QuotationOut.of, found)))


@api.get("/evidence/sources")
@api.output(schemas.Sources)
@api.doc(tags=_TAGS)
def get_sources() -> schemas.Sources:
    """Read the sources of your precedents"""
    return _sources()


@api.put("/evidence/sources")
@api.input(schemas.Choice)
@api.output(schemas.Sources)
@api.doc(tags=_TAGS)
def put_sources(json_data: schemas.Choice) -> schemas.Sources:
    """Choose the sources of your precedents"""
    choose_sources(current_db(), current_site(), json_data.sources)
    current_db().commit()
    return _sources()


def _sources() -> schemas.Sources:
    db, site = current_db(), current_site()
    return schemas.Sources(
        sources=sources_of(db, site),
        available=available_sources(db, site),
        is_default=not has_chosen(db, site),
    )
