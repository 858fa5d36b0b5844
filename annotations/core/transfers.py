"""Files on their way through HTTP: the uploads of a page’s request, and downloads from pages and the API."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotations.core.audit import Event, audit
from annotations.core.progress import is_followed
from annotations.files.spreadsheet import sheet_names
from annotations.files.text import InputFile, Reading
from annotations.models import Upload
from simplifier.errors import InputError

CHOICES = ("encoding", "sheet", "layout")
_KEY = "laymaker.reading"
CONTENT_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv; charset=utf-8", "zip": "application/zip"}


def reading_of(request: HttpRequest) -> Reading:
    """Return the request's one Reading, in which its files leave their remarks."""
    if _KEY not in request.META:
        chosen = {name: request.POST.get(name) or request.GET.get(name) for name in CHOICES}
        request.META[_KEY] = Reading(**{name: value for name, value in chosen.items() if value})  # type: ignore[arg-type]
    return request.META[_KEY]


def uploaded_files(request: HttpRequest, field: str = "file") -> list[InputFile]:
    """Return the files of a form’s field, to be read as the request chooses."""
    return [InputFile.read(each.name or "upload", each, reading_of(request)) for each in request.FILES.getlist(field)]


def uploaded(request: HttpRequest) -> InputFile | None:
    """Return the form's one `file`, if it has any."""
    return next(iter(uploaded_files(request)), None)


def stored_file(request: HttpRequest, upload: Upload) -> InputFile:
    """Return an earlier upload, to be read as this request chooses."""
    with upload.file.open() as stream:
        return InputFile.read(upload.filename, stream, reading_of(request))


def reading_choices(request: HttpRequest, file: InputFile) -> dict[str, Any]:
    """Return the context in which a preview says how its file was read, and offers other ways to read it.

    The Reading’s remarks move into the context, so that the next page doesn’t show them again.
    """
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


def audited(response: HttpResponseBase, row: Model) -> HttpResponseBase:
    """Enter the response in the audit log if it is a download, and return it.

    Every response to a member passes through here, so no download can be left out of the log. A download that a
    Job prepares is entered when it is fetched.
    """
    if is_followed():
        return response
    if found := re.search(r'^attachment; filename="(.*)"', response.get("Content-Disposition", "")):
        audit(Event.EXPORT, row, f"downloaded {found[1]}")
    return response


def attachment(filename: str, content: Iterator[bytes], types: dict[str, str] = CONTENT_TYPES) -> StreamingHttpResponse:
    """Return a download of `content`. A file name whose suffix is not among `types` gives 404."""
    content_type = types.get(filename.rpartition(".")[2])
    if content_type is None:
        raise Http404
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return StreamingHttpResponse(content, content_type=content_type, headers=headers)
