"""A site's public form: the question, fatwas that may already answer it, and sending it."""

from collections.abc import Sequence

from flask import g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import TooManyRequests

from router.corpus.models import Fatwa
from router.errors import DeskError, QuotaExceeded
from router.questions.models import Question
from router.questions.tracking import may_already_answer, submit_tracked, tracked
from router.sites.access import site_with_form
from router.sites.models import Site
from router.web import question_form
from router.web.access import public
from router.web.asker.public_pages import help_for_typed, public_blueprint
from router.web.context import current_db
from router.web.errors import refuse
from router.web.finishing import done
from router.web.language import _
from router.web.throttling import client_address, throttle

blueprint = public_blueprint("ask", "/ask")

# For each address, which a household or a mobile network's customers may share.
QUESTIONS = "10/hour"
SEARCHES = "60/hour"


@blueprint.route("/<int:site_id>", methods=["GET", "POST"])
@public
def form(site_id: int) -> ResponseReturnValue:
    return ask(site_with_form(current_db(), site_id))


def ask(site: Site, earlier: Question | None = None) -> ResponseReturnValue:
    """Show the form, or act on it. `earlier` is the question that this one follows up."""
    help_text = help_for_typed(site)

    def page(suggestions: Sequence[Fatwa] = ()) -> str:
        return render_template(
            "asker/form.html",
            site=site,
            earlier=earlier,
            help_text=help_text,
            suggestions=suggestions,
            nonce=question_form.nonce(),
        )

    if request.method != "POST":
        return page()
    db, address = current_db(), client_address()
    try:
        submission = question_form.asked(earlier.public_id if earlier else None)
        token = question_form.mark_of(site, submission)
        link = url_for("track.show", token=token)
        if not tracked(db, token):
            # Someone in danger is not stopped to read, and a follow-up has had its answer.
            if not (help_text or earlier or "suggested" in request.form):
                throttle(SEARCHES, "suggest", address)
                if suggestions := may_already_answer(db, site, submission.text):
                    return page(suggestions)
            # Counted apart, so that others at the same address cannot use up their turn.
            throttle(QUESTIONS, "ask in distress" if help_text else "ask", address)
            submit_tracked(db, site, submission, token)
            return done(_("Your question has been received."), link)
        return redirect(link, 303)
    except TooManyRequests as error:
        g.refusal = _("Many questions have come from your network. Please send yours in an hour.")
        return page(), 429, {"Retry-After": str(error.retry_after)}
    except QuotaExceeded as error:
        refuse(error)
        g.refusal = _("This site can take no more questions today. Please send yours tomorrow.")
        return page(), 429, {"Retry-After": str(error.retry_after)}
    except DeskError as error:
        status = refuse(error)
        return page(), status
