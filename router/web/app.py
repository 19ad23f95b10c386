"""Assembles the API and the dashboard, and serves them as one application."""

from collections.abc import Iterable
from importlib import import_module
from importlib.metadata import version
from wsgiref.types import StartResponse, WSGIEnvironment

from apiflask import APIFlask, HTTPError
from flask import Flask

from router.api.problems import problem_for
from router.api.setup import mount_api
from router.desk import Desk
from router.operations import health
from router.web import access, errors, language, protection, rendering, sign_in, throttling
from router.web.context import close_db

# Each of these modules has a `blueprint`.
PAGES = (
    "router.web.navigation",
    "router.web.language",
    "router.web.profile",
    "router.web.queue",
    "router.web.question",
    "router.web.quran_font",
    "router.web.review",
    "router.web.triage",
    "router.web.danger",
    "router.web.question_list.views",
    "router.web.operator.home",
    "router.web.operator.question",
    "router.web.operator.upload",
    "router.web.operator.askers",
    "router.web.operator.keys",
    "router.web.operator.sources",
    "router.web.operator.webhooks",
    "router.web.asker.asking",
    "router.web.asker.tracking",
    "router.web.admin.section",
    "router.web.admin.setup",
)


def create_app(desk: Desk) -> APIFlask:
    """The whole service. The two halves are separate applications, so that an API call runs
    none of the dashboard's hooks and no cookie can stand in for a key."""
    app = create_api(desk)
    api, dashboard = app.wsgi_app, create_dashboard(desk)

    def dispatch(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        half = api if path.startswith("/api/") or path in health.PATHS else dashboard
        return half(environ, start_response)

    app.wsgi_app = dispatch  # type: ignore[method-assign]
    return app


def create_api(desk: Desk) -> APIFlask:
    app = APIFlask(
        __name__,
        title="fatwa-router",
        version=version("fatwa-router"),
        spec_path="/api/v1/openapi.json",
        # The interactive page loads its scripts from a CDN.
        docs_path=None,
        json_errors=False,
        static_folder=None,  # type: ignore[arg-type]
    )
    _attach(app, desk)
    mount_api(app)
    for kind in (HTTPError, Exception):
        app.register_error_handler(kind, problem_for)
    app.register_blueprint(health.blueprint)
    return app


def create_dashboard(desk: Desk) -> Flask:
    app = Flask(__name__)
    _attach(app, desk)
    # Their request hooks run in this order.
    for part in (rendering, language, throttling, sign_in, access, protection, errors):
        part.install(app)
    for module in PAGES:
        app.register_blueprint(import_module(module).blueprint)
    return app


def _attach(app: Flask, desk: Desk) -> None:
    app.extensions["desk"] = desk
    app.teardown_appcontext(close_db)
