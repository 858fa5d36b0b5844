"""What every request in a test goes through, so that each test of a page or of the API also checks two general rules.

A request never inherits the test's project scope, and an API reply always matches the OpenAPI schema.
"""

import json
import re
from contextlib import contextmanager
from functools import cache

from django_scopes.state import state
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from annotations.core.schema import generate


@contextmanager
def no_scope():
    """Leave the test's project scope, to call something that must open its own, such as the job runner."""
    earlier = state.set(None)
    try:
        yield
    finally:
        state.reset(earlier)


def strict_requests(get_response):
    def middleware(request):
        with no_scope():
            response = get_response(request)
        if response.streaming:
            response.streaming_content = _read_without_scope(response.streaming_content)
        elif hasattr(response, "data") and response.status_code < 300:
            _check_against_schema(request, response)
        return response

    return middleware


def _read_without_scope(parts):
    while True:
        with no_scope():
            part = next(parts, None)
        if part is None:
            return
        yield part


def _check_against_schema(request, response):
    path = "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", request.resolver_match.route).replace("{pk}", "{id}")
    operation = generate()["paths"][path][request.method.lower()]
    label, status = f"{request.method} {path}", str(response.status_code)
    assert status in operation["responses"], f"{label} answered {status}, which its schema lacks."
    if response.content:
        error = best_match(_validator(path, request.method.lower(), status).iter_errors(json.loads(response.content)))
        assert error is None, f"The reply to {label} differs from its schema at {error.json_path}: {error.message}"


@cache
def _validator(path, method, status):
    content = generate()["paths"][path][method]["responses"][status]["content"]
    return Draft202012Validator(_closed(content["application/json"]["schema"]))


def _closed(schema):
    """Return an OpenAPI 3.0 schema as a JSON Schema that also refuses every key that it does not name."""
    closed = dict(schema)
    if reference := closed.pop("$ref", None):
        return _closed(generate()["components"]["schemas"][reference.rpartition("/")[2]] | closed)
    first, *others = closed.get("allOf", [{}])
    if others and "anyOf" in first:
        return {"anyOf": [_closed({"allOf": [each, *others]}) for each in first["anyOf"]]}
    if parts := [_closed(each) for each in closed.pop("allOf", ())]:
        properties = {name: each for part in parts for name, each in part.get("properties", {}).items()}
        closed = parts[0] | ({"properties": properties} if "properties" in parts[0] else {}) | closed
    elif "properties" in closed:
        closed["properties"] = {name: _closed(each) for name, each in closed["properties"].items()}
        closed.setdefault("additionalProperties", False)
    for key in ("items", "additionalProperties"):
        if isinstance(closed.get(key), dict):
            closed[key] = _closed(closed[key])
    if alternatives := closed.pop("oneOf", closed.get("anyOf")):
        closed["anyOf"] = [_closed(each) for each in alternatives]
    return {"anyOf": [closed, {"type": "null"}]} if closed.pop("nullable", False) else closed
