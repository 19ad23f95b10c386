"""The language of the request in hand, and `_` and `ngettext` for views and templates.

Both take {placeholders}: `_("Added {name}.", name=name)`,
`ngettext("{count} question", "{count} questions", count)`.
"""

import re
from enum import Enum

from flask import Blueprint, Flask, abort, g, redirect, request, session
from flask_babel import Babel
from markupsafe import Markup
from werkzeug import Response

from router.errors import DeskError
from router.translation import LOCALES, catalogue, translate, translate_plural
from router.web.access import public, visitor
from router.web.context import current_db
from router.web.forms import local_path
from router.web.labels import LABELS

blueprint = Blueprint("language", __name__)

_OTHER_SCRIPT = {"ar": re.compile("[A-Za-z]"), "en": re.compile("[\u0600-\u06ff]")}


def install(app: Flask) -> None:
    # For the messages that Flask-Security and WTForms bring with them.
    Babel(app, configure_jinja=False, locale_selector=current_locale)
    app.jinja_env.globals.update(_=_, ngettext=ngettext, current_locale=current_locale)
    app.jinja_env.filters.update(label=label, explain=explain)


def current_locale() -> str:
    """The person's own choice; Arabic for a visitor who has made none."""
    if "locale" not in g:
        user = visitor()
        chosen = user.locale if user else request.args.get("lang") or session.get("locale")
        g.locale = chosen if chosen in LOCALES else LOCALES[0]
    return str(g.locale)


def _(template: str, /, **values: object) -> str:
    """The translated message. It is markup only if one of the values is."""
    if any(isinstance(value, Markup) for value in values.values()):
        return Markup.escape(catalogue(current_locale()).gettext(template)).format(**_shown(values))
    return translate(current_locale(), template, **_shown(values))


def ngettext(one: str, many: str, count: int, /, **values: object) -> str:
    return translate_plural(current_locale(), one, many, count, **_shown(values))


def label(member: Enum) -> str:
    """The name of a status, a role or another member of `labels.LABELS`."""
    return _(LABELS[type(member)][member])


def explain(error: DeskError) -> str:
    return _(error.template, **error.values)


def _shown(values: dict[str, object]) -> dict[str, object]:
    """Names for members, and isolation for words that would upset the sentence's direction."""
    shown = {}
    for name, value in values.items():
        if isinstance(value, Enum) and type(value) in LABELS:
            value = f"«{label(value)}»" if current_locale() == "ar" else f"“{label(value)}”"
        elif isinstance(value, DeskError):
            value = explain(value)
        elif type(value) is str and _OTHER_SCRIPT[current_locale()].search(value):
            value = f"\u2068{value}\u2069"
        shown[name] = value
    return shown


@blueprint.post("/language")
@public
def choose() -> Response:
    locale = request.form.get("locale")
    if locale not in LOCALES:
        abort(400)
    if user := visitor():
        user.locale = locale
        current_db().commit()
    else:
        session["locale"] = locale
    return redirect(local_path(request.form.get("next")) or "/", 303)
