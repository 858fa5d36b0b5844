"""Marking the views and the API's handlers whose work can be slow, so that a Job does it when it will be."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, cast

from django.core.files import File
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.template.loader import render_to_string
from rest_framework.request import Request

from annotations.core import spool
from annotations.core.access import project_id_of
from annotations.core.api import MemberEndpoint
from annotations.core.pages import View, came_from, user_of
from annotations.core.progress import is_followed
from annotations.core.spool import Part
from annotations.jobs import requests
from annotations.jobs.health import is_beating
from annotations.jobs.runner import run_next_chunk
from annotations.models import Job, Lane
from simplifier.errors import LaymakerError

QUICK_SECONDS = 1
"""Work that is expected to take less is done at once. A machine half as fast still answers within two seconds."""
POLL_SECONDS = 0.05
_HEAD_BYTES = 65_536
_SECONDS_PER_BYTE = 1e-7
_BYTES_PER_PACKED_ROW = 10
_CSRF_VALUE = re.compile(rb'(?<=name="csrfmiddlewaretoken" value=")\w+')


@dataclass(frozen=True)
class SlowWork:
    """A kind of work that can keep a member waiting."""

    title: str
    seconds: Callable[[HttpRequest, Any], float]
    """Returns how long a request about a row is expected to take, without doing any of the work."""

    def page(self, view: View) -> View:
        """Have a slow request of this view lead to a page of progress. It goes under `member_page`."""

        @wraps(view)
        def in_time(request: HttpRequest, row: Any, **kwargs: Any) -> HttpResponseBase:
            if is_followed():
                return view(request, row, **kwargs)
            if request.method == "GET" and requests.JOB_PARAMETER in request.GET:
                return _stored_page(request)
            seconds, user = self.seconds(request, row), user_of(request)
            if seconds < QUICK_SECONDS:
                return view(request, row, **kwargs)
            job = requests.running_job(user, requests.fingerprint(request))
            if job is None and not is_beating(Lane.REQUESTS):
                return view(request, row, **kwargs)
            job = job or requests.store_page_request(
                request, user, project_id_of(row), title=self.title, seconds=seconds, came_from=came_from(request)
            )
            return redirect("progress", job.pk)

        return in_time

    def api(self, handler: View) -> View:
        """Have a slow call of this handler wait for a Job, and reply as the handler does. It goes under the schema."""

        @wraps(handler)
        def in_time(endpoint: MemberEndpoint, request: Request, **kwargs: Any) -> HttpResponseBase:
            seconds = 0 if is_followed() else self.seconds(request, endpoint.row)
            if seconds < QUICK_SECONDS or not is_beating(Lane.REQUESTS):
                return handler(endpoint, request, **kwargs)
            about = {"title": self.title, "credential": request.auth}
            job = requests.store_api_request(request._request, endpoint.user, project_id_of(endpoint.row), **about)
            return _awaited_reply(job)

        return in_time


def seconds_for_file(file: File, per_row: float, per_byte: float = _SECONDS_PER_BYTE) -> float:
    """Return how long a table is expected to take, from its size and the length of its first lines."""
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    is_packed = b"\0" in head  # Such as a workbook or a zip, whose lines can't be seen.
    rows = file.size / _BYTES_PER_PACKED_ROW if is_packed else file.size * head.count(b"\n") / max(len(head), 1)
    return rows * per_row + file.size * per_byte


def by_sent_files(per_row: float, per_byte: float = _SECONDS_PER_BYTE) -> Callable[[HttpRequest, Any], float]:
    """Return the `seconds` of work on the files that its request brings, given those for a row and for a byte."""

    def seconds(request: HttpRequest, row: Any) -> float:
        if isinstance(request, Request):  # A call's body is left unread, and so is taken for the densest kind.
            length = request.META.get("CONTENT_LENGTH") or ""
            return int(length) * (per_row / _BYTES_PER_PACKED_ROW + per_byte) if str(length).isdecimal() else 0
        return sum(seconds_for_file(file, per_row, per_byte) for _, files in request.FILES.lists() for file in files)

    return seconds


def by_upload(per_row: float, *, imports: bool) -> Callable[[HttpRequest, Any], float]:
    """Return the `seconds` of an Upload's page, for the request that `imports` it or else for those that preview it."""

    def seconds(request: HttpRequest, upload: Any) -> float:
        if imports != (request.method == "POST" and "preview" not in request.POST):
            return 0
        with upload.file.open() as file:
            return seconds_for_file(file, per_row)

    return seconds


def stand_in_for_worker(job: Job) -> None:
    """Do a waiting Job in this process if its lane's worker has stopped, so that nobody waits for ever."""
    if job.state == Job.State.RUNNING and not is_beating(job.lane) and run_next_chunk(job.lane, job):
        job.refresh_from_db()


def _stored_page(request: HttpRequest) -> HttpResponseBase:
    """Return the page or the download that a Job made for this address, or lead to a new one if it has gone."""
    address = f"{request.path}?{requests.query_of(request)}".removesuffix("?")
    pk = request.GET[requests.JOB_PARAMETER]
    own = requests.jobs_of(user_of(request)).filter(params__address=address)
    job = own.filter(pk=pk).first() if pk.isascii() and pk.isdigit() else None
    outcome = requests.outcome_of(job) if job else None
    if job is None or outcome is None:
        return redirect(address)
    try:
        content = spool.path_of(job, Part.PAGE).open("rb")
    except FileNotFoundError:
        return redirect(address)
    if "Content-Disposition" in outcome["headers"]:
        download = FileResponse(content)
        for name, value in outcome["headers"].items():
            download[name] = value
        return download
    with content:  # Its forms need the token of the browser that fetches it.
        page = _CSRF_VALUE.sub(get_token(request).encode(), content.read())
    if job.params["method"] == "GET":
        spool.remove(job, Part.PAGE)  # Reloading must show what is true then.
    waiting_messages = render_to_string("core/messages.html", request=request).encode()
    page = page.replace(b"<main>", b"<main>" + waiting_messages, 1)
    return HttpResponse(page, status=outcome["status"], headers=outcome["headers"])


def _awaited_reply(job: Job) -> HttpResponse:
    """Wait for the Job of a call of the API, and return its reply. Nothing of the Job is kept."""
    try:
        while job.state == Job.State.RUNNING:
            time.sleep(POLL_SECONDS)
            job.refresh_from_db()
            stand_in_for_worker(job)
    except Job.DoesNotExist:
        job.state = Job.State.CANCELLED  # Its Project was deleted.
    try:
        if job.state != Job.State.DONE:
            raise LaymakerError(job.error or "The job was cancelled.")
        outcome = cast(requests.Outcome, requests.outcome_of(job))
        content = spool.path_of(job, Part.API_REPLY).read_bytes()
        return HttpResponse(content, status=outcome["status"], headers=outcome["headers"])
    finally:
        spool.remove(job)
        job.delete()
