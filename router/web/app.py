"""Assembles the Flask application."""

from importlib.metadata import version

from apiflask import APIFlask, HTTPError

from router.api.problems import problem_for
from router.api.setup import mount_api
from router.desk import Desk
from router.web.context import close_db


def create_app(desk: Desk) -> APIFlask:
    app = APIFlask(
        __name__,
        title="fatwa-router",
        version=version("fatwa-router"),
        spec_path="/api/v1/openapi.json",
        # The interactive page loads its scripts from a CDN.
        docs_path=None,
        json_errors=False,
    )
    app.extensions["desk"] = desk
    app.teardown_appcontext(close_db)
    mount_api(app)
    for kind in (HTTPError, Exception):
        app.register_error_handler(kind, problem_for)

    @app.get("/healthz")
    @app.doc(hide=True)
    def healthz() -> dict[str, str]:
        return {"status": "ok"}

    return app
