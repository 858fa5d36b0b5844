"""Both are public: they describe the program, and hold nothing of any Project."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe


@cache
def _schema() -> dict[str, Any]:
    from annotations.core.schema.generation import generate  # Most web processes never need its memory.

    return generate()


@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(_schema())


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "core/api_docs.html")
