"""Calls generated from the OpenAPI file, sound and unsound, never break the API or its schema."""

import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from router.sites.keys import issue_key
from router.web.app import create_api
from tests.support.evidence import evidence_worker
from tests.support.factories import ask, make_mufti, make_site


def test_no_generated_call_gets_a_500_or_an_undocumented_reply(desk, db):
    site, _ = make_site(db), make_mufti(db, "fasting")
    ids = [ask(db, site).public_id for _ in range(5)]
    headers = {"Authorization": f"Bearer {issue_key(db, site)}"}
    db.commit()
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", create_api(desk))
    wanted = [
        checks.not_a_server_error,
        checks.status_code_conformance,
        checks.content_type_conformance,
        checks.response_schema_conformance,
    ]
    statuses = set()

    for result in schema.get_all_operations():
        operation = result.ok()

        @settings(max_examples=30)
        @given(
            st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]),
            st.none() | st.sampled_from(ids),
        )
        def call(case, real_id):
            if real_id and "{id}" in case.path:
                case.path_parameters = {"id": real_id}
            statuses.add(case.call_and_validate(headers=headers, checks=wanted).status_code)

        with evidence_worker(desk):
            call()
    assert statuses >= {200, 202, 404, 422}
