"""Who is let into each view. A view that declares nothing admits nobody.

@blueprint.get("/triage")
@admits(Role.TRIAGER, Role.ADMIN)
def triage() -> str: ...
"""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

import flask_login
from flask import Flask, abort, current_app, request

from router.accounts.models import Role, User

View = TypeVar("View", bound=Callable[..., Any])
Admitted = frozenset[Role] | Literal["public"]


def admits(*roles: Role) -> Callable[[View], View]:
    return lambda view: _declare(view, frozenset(roles))


def signed_in(view: View) -> View:
    """Admits every role."""
    return _declare(view, frozenset(Role))


def public(view: View) -> View:
    return _declare(view, "public")


def _declare(view: View, admitted: Admitted) -> View:
    view.admitted = admitted  # type: ignore[attr-defined]
    return view


def admitted_to(view: Callable[..., Any]) -> Admitted:
    return getattr(view, "admitted", frozenset())


def visitor() -> User | None:
    """Whoever is signed in, if anyone."""
    account = flask_login.current_user
    return account.user if account.is_authenticated else None


def current_user() -> User:
    """The signed-in person, for a view that is not public."""
    return visitor() or abort(401)


def install(app: Flask) -> None:
    public(app.view_functions["static"])
    app.before_request(_guard)


def _guard() -> None:
    if request.endpoint is None:
        return
    admitted = admitted_to(current_app.view_functions[request.endpoint])
    if admitted != "public" and not current_user().holds(*admitted):
        abort(403)
