"""The files of a request, read as its form or its address chooses.

Exports as HTTP responses, for pages and the API alike.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotations.core.audit import Event, audit
from annotations.files.spreadsheet import sheet_names
from annotations.files.text import InputFile, Reading
from annotations.models import Upload
from simplifier.errors import InputError

CHOICES = ("encoding", "sheet", "layout")
_KEY = "laymaker.reading"


def reading_of(request: HttpRequest) -> Reading:
    """Return the request's one Reading, in which its files leave their remarks."""
    if _KEY not in request.META:
        chosen = {name: request.POST.get(name) or request.GET.get(name) for name in CHOICES}
        request.META[_KEY] = Reading(**{name: value for name, value in chosen.items() if value})  # type: ignore[arg-type]
    return request.META[_KEY]


def uploaded_files(request: HttpRequest, field: str = "file") -> list[InputFile]:
    return [InputFile.read(each.name or "upload", each, reading_of(request)) for each in request.FILES.getlist(field)]


def uploaded(request: HttpRequest) -> InputFile | None:
    """Return the form's one `file`, if it has any."""
    return next(iter(uploaded_files(request)), None)


def stored_file(request: HttpRequest, upload: Upload) -> InputFile:
    with upload.file.open() as stream:
        return InputFile.read(upload.filename, stream, reading_of(request))


def reading_choices(request: HttpRequest, file: InputFile) -> dict[str, Any]:
    """Return what a preview needs to say how its file was read, and to offer other ways. It takes the remarks."""
    sheets = []
    with suppress(InputError):  # The page already says why the file can't be read.
        sheets = sheet_names(file)
    remarks = list(file.reading.remarks.values())
    file.reading.remarks.clear()
    kept = [(name, value) for name, values in request.GET.lists() if name not in CHOICES for value in values]
    return {"reading": file.reading, "remarks": remarks, "sheets": sheets, "kept_in_address": kept}


def show_remarks(request: HttpRequest) -> None:
    """Say on the next page what had to be guessed about the request's files."""
    if _KEY in request.META:
        for remark in reading_of(request).remarks.values():
            messages.warning(request, remark)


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
