"""Exports as HTTP responses, for pages and the API alike."""

import re
from collections.abc import Iterator

from django.db.models import Model
from django.http import Http404, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotations.core.audit import Event, audit

CONTENT_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv; charset=utf-8", "zip": "application/zip"}


def audited(response: HttpResponseBase, row: Model) -> HttpResponseBase:
    """Every member's download passes here, so none can be left out of the audit log."""
    if found := re.search(r'^attachment; filename="(.*)"', response.get("Content-Disposition", "")):
        audit(Event.EXPORT, row, f"downloaded {found[1]}")
    return response


def attachment(filename: str, content: Iterator[bytes], types: dict[str, str] = CONTENT_TYPES) -> StreamingHttpResponse:
    content_type = types.get(filename.rpartition(".")[2])
    if content_type is None:
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return StreamingHttpResponse(content, content_type=content_type, headers=headers)
