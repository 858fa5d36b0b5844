"""The only module that imports drf-spectacular, which a web process loads when it is first asked for the schema."""

import re
import tomllib
from http import HTTPStatus
from pathlib import Path
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse
from rest_framework.serializers import FileField, Serializer

from annotations.core.api_policies import PageSerializer, Paging
from annotations.core.schema.outlines import Outline, outline_of

_SECTIONS = tomllib.loads(Path(__file__).with_name("summaries.toml").read_text("utf-8"))
SUMMARIES = {route: (section, text) for section, routes in _SECTIONS.items() for route, text in routes.items()}
_DETAIL = {"type": "object", "properties": {"detail": {"type": "string"}}}
_REFUSALS = {
    400: "Bad input: the cause is in `detail`, or under the name of each bad field.",
    401: "The token is missing or not valid.",
    404: "It is missing, or beyond your role.",
}


def generate() -> dict[str, Any]:
    schema = SchemaGenerator().get_schema(public=True)
    return schema | {"tags": [{"name": section} for section in _SECTIONS]}


class EndpointSchema(AutoSchema):
    view: Any
    outline: Outline

    def get_operation(self, path: str, path_regex: str, path_prefix: str, method: str, registry: Any) -> Any:
        self.outline = outline_of(type(self.view), method)
        self.route = f"{method} {path.removeprefix('/api/')}"
        # A route that nobody has described is still listed.
        self.section, self.summary = SUMMARIES.get(self.route, ("Other", None))
        return super().get_operation(path, path_regex, path_prefix, method, registry)

    def get_operation_id(self) -> str:
        return "_".join(re.findall(r"[a-z]+", self.route.lower()))

    def get_tags(self) -> list[str]:
        return [self.section]

    def get_summary(self) -> str | None:
        return self.summary

    def get_description(self) -> str:  # type: ignore[override]  # drf-spectacular changed the signature.
        role = getattr(self.view, "roles", {}).get(self.method)
        return f"Needs at least the role **{role.value}** in the project." if role else "Any account may use it."

    def get_override_parameters(self) -> list[Any]:
        takes = [self.outline.takes] if self.method == "GET" and self.outline.takes else []
        return [*takes, PageSerializer] if self.outline.is_paged else takes

    def get_request_serializer(self) -> Any:
        takes = self.outline.takes
        return takes and dict.fromkeys(_media_types(takes()), takes)

    def get_response_serializers(self) -> Any:
        status = self.outline.status
        media_type = "*/*" if self.outline.is_file else "application/json"
        refusals = {code: OpenApiResponse(_DETAIL, cause) for code, cause in _REFUSALS.items()}
        return {(status, media_type): OpenApiResponse(self._result(), HTTPStatus(status).phrase), **refusals}

    def _result(self) -> Any:
        outline = self.outline
        if outline.is_file or outline.status == HTTPStatus.NO_CONTENT:
            return OpenApiTypes.BINARY if outline.is_file else None
        one = self.resolve_serializer(outline.gives(), "response").ref if outline.gives else {"type": "object"}
        many = {"type": "array", "items": one}
        return Paging().get_paginated_response_schema(many) if outline.is_paged else many if outline.is_many else one


def _media_types(serializer: Serializer) -> list[str]:
    """A file can only come in a form."""
    files = [each for each in serializer.fields.values() if isinstance(getattr(each, "child", each), FileField)]
    as_json = [] if any(each.required for each in files) else ["application/json"]
    return [*as_json, "multipart/form-data"] if files else as_json
