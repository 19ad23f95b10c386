"""Reads the form in which an operator or an asker writes a question."""

import secrets
from collections.abc import Callable

from flask import abort, request

from router import clock, wording
from router.errors import InvalidInput
from router.questions.fingerprints import fingerprint
from router.questions.sheet_rows import end_of, label, question_text
from router.questions.submission import Submission
from router.secret_key import secret_key
from router.sites.models import Site
from router.web import dates, forms
from router.web.context import current_desk

_NONCE_BYTES = 16


def nonce() -> str:
    """Tells one filling of the form from another, and lasts through its refusals."""
    return request.form.get("nonce") or secrets.token_hex(_NONCE_BYTES)


def mark_of(site: Site, submission: Submission) -> str:
    """The same for a form that is sent twice, and for nothing else."""
    sent = request.form.get("nonce", "")
    if len(sent) != 2 * _NONCE_BYTES:
        abort(400)
    secret = secret_key(current_desk().settings)
    return fingerprint(secret, "form", site.id, sent, submission.model_dump_json())


def asked(follow_up_to: str | None = None) -> Submission:
    """What an asker may say. The checks run here because pydantic's cannot be translated."""
    day = forms.day("needed_by")
    if day and not dates.local(clock.now()).date() <= day:
        raise InvalidInput("The day by which the answer is needed has already passed.")
    if day and day.year >= 2200:
        raise InvalidInput("The day by which the answer is needed is too far off.")
    return Submission(
        text=question_text(request.form.get("text", "")),
        country=_optional("country", label),
        madhhab=_optional("madhhab", wording.madhhab),
        woman_scholar="woman_scholar" in request.form,
        needed_by=end_of(day) if day else None,
        may_publish="may_publish" in request.form,
        follow_up_to=follow_up_to,
    )


def entered() -> Submission:
    """What an operator may say: the asker's words, with the site's own ids."""
    extras = {
        "external_id": _optional("external_id", label),
        "asker_id": _optional("asker_id", label),
        "language": _optional("language", wording.language),
    }
    return asked(_optional("follow_up_to", label)).model_copy(update=extras)


def _optional(name: str, check: Callable[[str], str]) -> str | None:
    text = request.form.get(name, "").strip()
    return check(text) if text else None
