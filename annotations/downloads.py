"""Exports as HTTP responses, for pages and the API alike."""

from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotations.models import Study
from annotations.queries.pairs import export_judgements

_FILES = {
    "jsonl": ("judgements.jsonl", "application/x-ndjson"),
    "csv": ("judgements.csv", "text/csv; charset=utf-8"),
    "gain": ("gain-table.csv", "text/csv; charset=utf-8"),
}


def export_response(study: Study, format: str) -> StreamingHttpResponse:
    if format not in _FILES:
        raise Http404
    ending, content_type = _FILES[format]
    filename = f"study-{study.pk}-{'simulated-' if study.simulated else ''}{ending}"
    return StreamingHttpResponse(
        export_judgements(study, format),
        content_type=content_type,
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )
