"""No request gives a server error. Each is undone, so that the next still finds a real row of every kind."""

import json
import random
import re
from contextlib import contextmanager
from urllib.parse import urlencode

import hypothesis
import pytest
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from django_scopes import scope
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from annotations.core.schema import generate
from annotations.studies.actions import create_study
from tests.support.paid import Participant
from tests.support.routes import table_of

pytestmark = pytest.mark.in_project

SCHEMA = generate()
EXAMPLES = 4
CHECKS = [status_code_conformance, response_schema_conformance]
ODD_VALUES = (
    *(10**30, -(10**30), 2**31 - 1, -1, 0, 1e308, "1" * 5000, "nan", "", "a\0b", "\ud800", None, True),
    *([], [None], ["\ud800"], {"\ud800": 1}, json.loads("[" * 500 + "]" * 500), "[" * 5000),
)
TABLE = b"ORIGINAL,CANDIDATE,WORKER,VERDICT,TEXT\nEdema.,Swelling.,w,S,A note.\n"


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture
def real(rows):
    """Path parameters that hit, for an operation."""
    Participant(f"{rows['studies'].judge_path}?worker=one").agree().judge(pages=2)
    with scope(project=rows["projects"].pk):
        pseudonym = rows["studies"].participations.get().worker.pseudonym
        draft = create_study(dataset=rows["datasets"])

    def parameters(method, path):
        row = draft if path == "/api/studies/{id}/" and method.lower() != "get" else rows.get(table_of(path))
        known = {"id": row and row.pk, "pseudonym": pseudonym, "kind": "csv", "name": "systems"}
        return {name: known[name] for name in re.findall(r"{(\w+)}", path)}

    return parameters


@pytest.fixture
def app():
    # As Django's own test client does: a closed connection would end the test's transaction.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_schemathesis_finds_no_server_error(real, app, owner, api_for, settings):
    no_keys = {"LAYMAKER_MTURK_ACCESS_KEY_ID": "", "LAYMAKER_MTURK_SECRET_ACCESS_KEY": ""}
    settings.PLATFORM_VARIABLES = settings.PLATFORM_VARIABLES | no_keys
    headers = {"Authorization": api_for(owner).defaults["HTTP_AUTHORIZATION"]}
    schema, succeeded = schemathesis.openapi.from_wsgi("/api/schema/", app), set()

    for operation in (each.ok() for each in schema.get_all_operations()):
        takes_input = operation.body or operation.query
        modes = schemathesis.GenerationMode if takes_input else [schemathesis.GenerationMode.POSITIVE]
        hitting = real(operation.method, operation.path)

        @hypothesis.settings(max_examples=EXAMPLES if takes_input else 1, phases=[hypothesis.Phase.generate])
        @hypothesis.given(st.one_of(operation.as_strategy(mode, path_parameters=hitting) for mode in modes))
        def check(case):
            with undone():
                response = case.call(headers=headers)
            assert response.status_code < 500, case.as_curl_command()
            if response.status_code < 300:
                succeeded.add(case.operation.label)
                case.validate_response(response, checks=CHECKS)

        check()
    assert len(succeeded) > len(SCHEMA["paths"]) / 2


def plausible(field):
    if field.get("format") == "binary":
        return SimpleUploadedFile("t.csv", TABLE)
    if field["type"] == "array":
        return [plausible(field["items"])]
    usual = {"integer": 1, "number": 1, "boolean": True, "string": "2030-01-01"}
    return field["enum"][0] if "enum" in field else usual[field["type"]]


def fields_of(operation):
    """The format, each field's schema, and the names of the required ones."""
    if "requestBody" not in operation:
        query = {each["name"]: each["schema"] for each in operation.get("parameters", ()) if each["in"] == "query"}
        return "query", query, []
    media_type, content = next(iter(operation["requestBody"]["content"].items()))
    body = SCHEMA["components"]["schemas"][content["schema"]["$ref"].rpartition("/")[2]]
    return media_type, body["properties"], body.get("required", [])


def send(client, method, path, media_type, values):
    if media_type == "application/json":
        return client.generic(method, path, json.dumps(values), media_type)
    texts = {
        name: value if "SimpleUploadedFile" in repr(value) else str(value).encode(errors="surrogatepass")
        for name, value in values.items()
    }
    return client.generic(method, f"{path}?{urlencode(texts)}") if media_type == "query" else client.post(path, texts)


def test_no_odd_value_in_any_field_gives_a_server_error(real, owner, api_for, prolific):
    """Many routes share a field. The first gets every odd value, and each later one a few, drawn with a seed."""
    client, errors, seen, chance = api_for(owner), [], set(), random.Random(0)

    def odd_values(name, field):
        is_new = (key := (name, json.dumps(field))) not in seen
        seen.add(key)
        return ODD_VALUES if is_new else chance.sample(ODD_VALUES, 3)

    client.raise_request_exception = False
    for route, methods in SCHEMA["paths"].items():
        for method, operation in methods.items():
            path = route.format(**real(method, route))
            media_type, fields, required = fields_of(operation)
            for name, value in [(each, odd) for each in fields for odd in odd_values(each, fields[each])]:
                values = {each: plausible(fields[each]) for each in required} | {name: value}
                with undone():
                    response = send(client, method.upper(), path, media_type, values)
                if response.status_code == 500:
                    errors.append((method, route, name, repr(value)[:20], response.exc_info[1]))
    assert errors == []


@pytest.mark.parametrize(
    "body",
    [b"[" * 100_000, b"[]", b"null", b'"a"', b'{"\\ud800": 1}', b'{"name": NaN}', b"\xff", b"[" + b"1" * 5000 + b"]"],
    ids=lambda body: repr(body[:12]),
)
def test_a_body_that_is_no_plain_object_is_refused(body, owner, api_for):
    assert api_for(owner).generic("POST", "/api/projects/", body, "application/json").status_code == 400


@pytest.mark.parametrize("method", ["OPTIONS", "PUT", "TRACE"])
def test_other_methods_are_refused(method, owner, api_for):
    assert api_for(owner).generic(method, "/api/projects/").status_code == 405
