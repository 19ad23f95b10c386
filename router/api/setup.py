"""Mounts the API on the application, with its error handling and OpenAPI description."""

from http import HTTPStatus
from typing import Any, NoReturn

from apiflask import APIFlask
from flask import Request
from flask.json.provider import DefaultJSONProvider
from werkzeug.exceptions import BadRequest

import router.api.evidence
import router.api.questions
import router.api.topics  # noqa: F401  (importing adds the views)
from router.api import rates
from router.api.blueprint import api, auth
from router.api.problems import MEDIA_TYPE, problem_for
from router.api.schemas import Problem

_IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A retry with the same key returns the same questions and stores nothing.",
    "schema": {"type": "string", "minLength": 1, "maxLength": 200},
}


class _Json(DefaultJSONProvider):
    ensure_ascii = False
    sort_keys = False

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        try:
            return super().loads(s, **kwargs)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None


class _Request(Request):
    def on_json_loading_failed(self, e: ValueError | None) -> NoReturn:
        # Flask names the cause only in debug mode.
        cause = "it is not UTF-8" if isinstance(e, UnicodeError) else e
        raise BadRequest(f"The body is not valid JSON: {cause or 'its media type is wrong'}.")


def mount_api(app: APIFlask) -> None:
    app.json = _Json(app)
    app.request_class = _Request
    app.config.update(OPENAPI_VERSION="3.1.0", AUTO_SERVERS=False)
    app.description = "Submit askers' questions, and read the muftis' answers."
    rates.install(app)
    app.register_blueprint(api)
    app.spec_processor(_describe_errors)
    auth.error_processor(problem_for)


def _describe_errors(spec: Any) -> Any:
    schemas = spec["components"]["schemas"]
    for unused in ("HTTPError", "ValidationError"):
        schemas.pop(unused, None)
    schemas["Problem"] = Problem.model_json_schema()
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for path, operations in spec["paths"].items():
        for method, operation in operations.items():
            codes = [401, 422, 429, 503]
            if "requestBody" in operation:
                codes += [400, 413]
            if "{" in path:
                codes.append(404)
            if method != "get":
                codes.append(409)
            if "202" in operation["responses"]:
                operation["parameters"] = [*operation.get("parameters", ()), _IDEMPOTENCY_KEY]
            for code in sorted(codes):
                problem = {"description": HTTPStatus(code).phrase, "content": content}
                operation["responses"][str(code)] = problem
    return spec
