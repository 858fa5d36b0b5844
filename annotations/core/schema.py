"""The OpenAPI schema: what every operation in it shares, the helpers for `extend_schema`, and the two public pages."""

import re
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import force_instance, resolve_type_hint
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework.serializers import FileField, JSONField

from annotations.core.api_input import Paging, ReadingSerializer

Schema = dict[str, Any]
A_FILE = {(200, "*/*"): OpenApiTypes.BINARY}
"""The `responses` of a download."""
NO_CONTENT = {204: None}
"""The `responses` of a deletion."""

_REFUSALS = {
    "400": "Bad input: the cause is in `detail`, or under the name of each bad field.",
    "401": "The token is missing or not valid.",
    "404": "It is missing, or beyond your role.",
}
_DETAIL = {"application/json": {"schema": {"type": "object", "properties": {"detail": {"type": "string"}}}}}
_REMARKS = {
    "type": "object",
    "properties": {
        "remarks": {"type": "array", "items": {"type": "string"}, "description": "What was guessed about the file."}
    },
}


def schema_of(record: Any) -> Schema:
    """Return the schema of a TypedDict, or of a list or dict of them, to give in `responses={200: …}`."""
    return resolve_type_hint(record)


def paged_schema_of(record: Any) -> Schema:
    """Return the schema of one page of such records. Give `PageSerializer` among the `parameters` with it."""
    return Paging().get_paginated_response_schema(schema_of(list[record]))


def json_field(schema: Schema, **options: Any) -> JSONField:
    """Return a serializer's field for a JSON value that has this schema."""

    # The schema goes on a class, because a serializer makes each of its fields anew from the field's arguments.
    @extend_schema_field(schema)
    class DescribedField(JSONField):
        pass

    return DescribedField(**options)


class EndpointSchema(AutoSchema):
    """Adds to a handler's `extend_schema` what follows from its Endpoint: the section, the role and the refusals."""

    view: Any

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        if isinstance(force_instance(self.get_request_serializer()), ReadingSerializer):
            for response in operation["responses"].values():
                for content in response.get("content", {}).values():
                    content["schema"] = {"allOf": [content["schema"], _REMARKS]}
        operation["responses"] |= {
            status: {"content": _DETAIL, "description": cause} for status, cause in _REFUSALS.items()
        }
        return operation

    def get_operation_id(self) -> str:
        return "_".join(re.findall(r"[a-z]+", f"{self.method} {self.path.removeprefix('/api/')}".lower()))

    def get_tags(self) -> list[str]:
        """Return the operation's section of the docs, which is the feature that its Endpoint belongs to."""
        return [type(self.view).__module__.split(".")[1].capitalize()]

    def get_description(self) -> str:  # type: ignore[override]  # drf-spectacular changed the signature.
        operation = getattr(self.view, "operations", {}).get(self.method)
        if operation is None:
            return "Any account may use it."
        return f"Needs at least the role **{operation.role}** in the project."

    def get_request_serializer(self) -> Any:
        """Return None: a handler takes a body only if it declares one."""
        return None

    def get_response_serializers(self) -> Any:
        """Return None: a handler declares its responses."""
        return None

    def map_parsers(self) -> list[str]:
        """Return the media types of the request's body. A file can only come in a form."""
        serializer = force_instance(self.get_request_serializer())
        fields = serializer.fields.values() if serializer else ()
        files = [each for each in fields if isinstance(getattr(each, "child", each), FileField)]
        as_json = [] if any(each.required for each in files) else ["application/json"]
        return [*as_json, "multipart/form-data"] if files else as_json


@cache
def generate() -> Schema:
    """Return the whole schema. It is the same for everyone, because it holds nothing of any Project."""
    from drf_spectacular.generators import SchemaGenerator  # It imports DRF's views, which import this module.

    return SchemaGenerator().get_schema(public=True)


@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(generate())


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "core/api_docs.html")
