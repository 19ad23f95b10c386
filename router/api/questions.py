"""The calls on questions."""

from flask import request, url_for

from router.answers.publishing import set_consent
from router.api import schemas
from router.api.blueprint import api, current_site
from router.api.representation import QuestionOut, describe
from router.questions import clarification, erasure, listing, withdrawal
from router.questions.access import question_of, sent_by
from router.questions.intake import submit
from router.questions.models import Question
from router.questions.submission import Submission
from router.web.context import current_db


def _own(id: str) -> Question:
    return question_of(current_db(), current_site(), id)


def _committed(*questions: Question) -> list[QuestionOut]:
    """Nothing is acknowledged until it is on disk."""
    db = current_db()
    db.flush()
    described = describe(db, questions)
    db.commit()
    return described


def _submit(submissions: list[Submission]) -> list[QuestionOut]:
    key = request.headers.get("Idempotency-Key")
    return _committed(*submit(current_db(), current_site(), submissions, idempotency_key=key))


@api.post("/questions")
@api.input(Submission)
@api.output(QuestionOut, 202)
def submit_question(json_data: Submission) -> tuple[QuestionOut, dict[str, str]]:
    """Submit a question

    It is stored before the 202, and routed just after.
    """
    [question] = _submit([json_data])
    return question, {"Location": url_for(".get_question", id=question.id)}


@api.post("/questions/batch")
@api.input(schemas.Batch)
@api.output(schemas.Questions, 202)
def submit_batch(json_data: schemas.Batch) -> schemas.Questions:
    """Submit up to 1,000 questions

    All are stored or none is. They come back in the order sent.
    """
    return schemas.Questions(questions=_submit(json_data.questions))


@api.get("/questions/<id>")
@api.output(QuestionOut)
def get_question(id: str) -> QuestionOut:
    """Read a question and its answer"""
    return describe(current_db(), [_own(id)])[0]


@api.get("/questions")
@api.input(schemas.QuestionQuery, location="query")
@api.output(schemas.QuestionPage)
def list_questions(query_data: schemas.QuestionQuery) -> schemas.QuestionPage:
    """List your questions, newest first"""
    db, limit = current_db(), query_data.limit
    given = query_data.model_dump(exclude={"limit", "cursor", "q"})
    filters = listing.Filters(words=query_data.q, **given)
    matching = listing.search(db, sent_by(current_site().id), filters, query_data.cursor)
    found = db.scalars(matching.limit(limit + 1)).all()
    next_cursor = str(found[limit - 1].id) if len(found) > limit else None
    return schemas.QuestionPage(questions=describe(db, found[:limit]), next_cursor=next_cursor)


@api.get("/changes")
@api.input(schemas.ChangeQuery, location="query")
@api.output(schemas.ChangePage)
def list_changes(query_data: schemas.ChangeQuery) -> schemas.ChangePage:
    """List what has happened to your questions, oldest first

    Start with `since` and go on with `cursor`: no change is missed or repeated.
    """
    db, limit, cursor = current_db(), query_data.limit, query_data.cursor
    found = listing.news_for(
        db, current_site(), after_id=cursor or 0, since=query_data.since, limit=limit + 1
    )
    events = found[:limit]
    questions = describe(db, [event.question for event in events])
    last = events[-1].id if events else cursor
    return schemas.ChangePage(
        changes=[
            schemas.Change(event=event.kind, status=event.status, at=event.at, question=question)
            for event, question in zip(events, questions, strict=True)
        ],
        next_cursor=None if last is None else str(last),
        has_more=len(found) > limit,
    )


@api.post("/questions/<id>/clarify")
@api.input(schemas.Words)
@api.output(QuestionOut)
def clarify(id: str, json_data: schemas.Words) -> QuestionOut:
    """Send the asker's reply to a request for clarification"""
    clarification.clarify(current_db(), question := _own(id), json_data.text)
    return _committed(question)[0]


@api.post("/questions/<id>/withdraw")
@api.output(QuestionOut)
def withdraw(id: str) -> QuestionOut:
    """Withdraw a question that is still open"""
    withdrawal.withdraw(current_db(), question := _own(id))
    return _committed(question)[0]


@api.patch("/questions/<id>")
@api.input(schemas.Consent)
@api.output(QuestionOut)
def change_consent(id: str, json_data: schemas.Consent) -> QuestionOut:
    """Give or take back the asker's consent to publication

    Taking it back retracts whatever was published.
    """
    set_consent(current_db(), question := _own(id), json_data.may_publish)
    return _committed(question)[0]


@api.delete("/questions/<id>")
@api.output(QuestionOut)
def erase(id: str) -> QuestionOut:
    """Erase a question for good, with its answer and its publication"""
    erasure.erase(current_db(), question := _own(id))
    return _committed(question)[0]


@api.post("/erasures")
@api.input(schemas.Asker)
@api.output(schemas.Erased)
def erase_asker(json_data: schemas.Asker) -> schemas.Erased:
    """Erase every question of one asker"""
    count = erasure.erase_asker(current_db(), current_site(), json_data.asker_id)
    current_db().commit()
    return schemas.Erased(erased=count)
