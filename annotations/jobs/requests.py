"""Answering a slow request in a Job: the request is stored, and a job worker runs its view and stores the reply.

The view is the one that answers a small request at once, so both get the same checks of access, the same refusals and
the same messages. A kill makes the view run again, so it must be safe to repeat: see `core/reruns.py`.
"""

import hashlib
import json
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, TypedDict
from urllib.parse import urlencode

from django.contrib.messages.storage.base import BaseStorage, Message
from django.core.handlers.wsgi import WSGIRequest
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.urls import resolve
from django_scopes import scope
from urllib3 import encode_multipart_formdata

from annotations.core import spool
from annotations.core.progress import Progress, reported_to
from annotations.core.reruns import noted_on
from annotations.core.rows import lock
from annotations.core.spool import Part
from annotations.jobs.actions import enqueue
from annotations.models import Credential, Job, Lane, Project, User
from annotations.models.tokens import new_token
from simplifier.errors import LaymakerError

JOB_PARAMETER = "job"
"""The parameter by which a view's address asks for the page that a Job has made for it."""
_CSRF_FIELD = "csrfmiddlewaretoken"
_SILENT_SECONDS = 10
_KEPT_HEADERS = ("Content-Type", "Content-Disposition", "Location")
_GONE = "Nothing more was done, because this has been imported or deleted meanwhile, or is no longer open to you."


class Outcome(TypedDict):
    """A stored reply without its content. Each message is a level, a text and its extra tags."""

    status: int
    headers: dict[str, str]
    messages: list[tuple[int, str, str]]


def jobs_of(user: User) -> QuerySet[Job]:
    """Return the Jobs that answer this member's requests in the Project."""
    return Job.objects.filter(kind=Job.Kind.REQUEST, params__user=user.pk).order_by("pk")


def query_of(request: HttpRequest) -> str:
    """Return the query of a request's address, without the parameter that names a Job."""
    pairs = [(name, values) for name, values in request.GET.lists() if name != JOB_PARAMETER]
    return urlencode(pairs, doseq=True)


def fingerprint(request: HttpRequest) -> str:
    """Return a digest of what a page's request asks for, which is the same for a second click and on another device."""
    fields = [each for each in request.POST.lists() if each[0] != _CSRF_FIELD]
    digest = hashlib.sha256(json.dumps([request.method, request.path, query_of(request), fields]).encode())
    for _, files in request.FILES.lists():
        for file in files:
            digest.update(f"{file.name!a} {file.size}".encode())
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
    return digest.hexdigest()


def running_job(user: User, key: str) -> Job | None:
    """Return the Job that is already answering this member's request with that fingerprint."""
    return jobs_of(user).filter(state=Job.State.RUNNING, params__key=key).first()


def store_page_request(request: HttpRequest, user: User, project_id: int, **about: Any) -> Job:
    """Return a Job for a page's request: a new one, unless another click has just made it. `about` joins its params."""
    key = fingerprint(request)
    # The check against forged requests has used the body up, so it is put together again.
    body, content_type = encode_multipart_formdata(list(_fields(request)))
    job = _new_job(user, project_id, key=key, part=Part.PAGE, signed_in=user.get_session_auth_hash(), **about)
    with _create_request(job, request, content_type) as file:
        file.write(body)
    with transaction.atomic():
        lock(Project(pk=project_id))
        if earlier := running_job(user, key):
            spool.remove(job)
            return earlier
        return enqueue(job)


def _fields(request: HttpRequest) -> Iterator[tuple[str, Any]]:
    """Yield a form's fields and files, with the browser's secret token left blank."""
    for name, values in request.POST.lists():
        yield from ((name, "" if name == _CSRF_FIELD else value) for value in values)
    for name, files in request.FILES.lists():
        yield from ((name, (file.name, file.read())) for file in files)


def store_api_request(request: HttpRequest, user: User, project_id: int, **about: Any) -> Job:
    """Return a new Job for a call of the API, whose body nothing has read yet. Of its token, only the ID is stored."""
    job = _new_job(user, project_id, part=Part.API_REPLY, **about)
    with _create_request(job, request, request.META.get("CONTENT_TYPE", "")) as file:
        shutil.copyfileobj(request, file)
    return enqueue(job)


def _new_job(user: User, project_id: int, **params: Any) -> Job:
    params |= {"user": user.pk, "spool": new_token()}
    return Job(project_id=project_id, kind=Job.Kind.REQUEST, lane=Lane.REQUESTS, total=1, params=params)


def _create_request(job: Job, request: HttpRequest, content_type: str) -> IO[bytes]:
    """Begin a request's file with a line of its WSGI environment, and return the file, to which the body is added."""
    query = query_of(request)
    job.params |= {"method": request.method, "address": f"{request.path}?{query}".removesuffix("?")}
    environment = {
        "REQUEST_METHOD": request.method,
        "PATH_INFO": request.path_info,
        "QUERY_STRING": query,
        "CONTENT_TYPE": content_type,
        "HTTP_HOST": request.get_host(),
        "HTTP_REFERER": request.headers.get("Referer", ""),
        "wsgi.url_scheme": request.scheme,
    }
    file = spool.create(job, Part.REQUEST)
    file.write(json.dumps(environment).encode() + b"\n")
    return file


class _Messages(BaseStorage):
    """The messages of a request that has no browser yet. Those that its page does not show go into its Outcome."""

    def _get(self, *args: Any, **kwargs: Any) -> tuple[list[Message], bool]:
        return [], True


def answer(job: Job) -> None:
    """Run the view of a Job's stored request and store the reply, unless a run that was then killed has done so."""
    if outcome_of(job) is None:
        try:
            stored = spool.path_of(job, Part.REQUEST).open("rb")
        except FileNotFoundError:
            raise LaymakerError("The server no longer has what you sent. Please send it again.") from None
        # The reply's file is made first, so that an erasure during the work removes it too.
        try:
            with stored, spool.create(job, job.params["part"]) as content:
                outcome = _run_view(job, _request_in(job, stored), content)
        except LaymakerError:
            spool.remove(job)  # What was refused must not wait on disk for anyone who resumes the Job.
            raise
        with spool.create(job, Part.OUTCOME) as file:
            file.write(json.dumps(outcome).encode())
    spool.remove(job, Part.REQUEST)


def _request_in(job: Job, stored: IO[bytes]) -> WSGIRequest:
    environment = json.loads(stored.readline())
    length = spool.path_of(job, Part.REQUEST).stat().st_size - stored.tell()
    request = WSGIRequest(environment | {"CONTENT_LENGTH": str(length), "wsgi.input": stored})
    user = User.objects.filter(pk=job.params["user"], is_active=True).first()
    token = job.params.get("credential")
    if user is None or (token and not Credential.objects.filter(pk=token).exists()):
        raise LaymakerError(_GONE)
    # A new password ends a page's waiting request, as it ends the session that sent it.
    if job.params["part"] == Part.PAGE and job.params["signed_in"] != user.get_session_auth_hash():
        raise LaymakerError(_GONE)
    request.user = user
    return request


def _run_view(job: Job, request: WSGIRequest, content: IO[bytes]) -> Outcome:
    began = time.time()

    def write_progress(progress: Progress) -> None:
        with spool.create(job, Part.PROGRESS) as file:
            file.write(json.dumps([began, *progress]).encode())

    request.resolver_match = match = resolve(request.path_info)
    request._messages = messages = _Messages(request)  # type: ignore[attr-defined]
    write_progress(Progress(""))
    try:
        # The view opens its own scope, if it lets them in.
        with reported_to(write_progress), noted_on(job), scope(project=None):
            response = match.func(request, *match.args, **match.kwargs)
            content.writelines(response.render() if hasattr(response, "render") else response)
    except Http404:
        raise LaymakerError(_GONE) from None
    finally:
        request.close()
    return Outcome(
        status=response.status_code,
        headers={name: response[name] for name in _KEPT_HEADERS if name in response},
        messages=[(each.level, str(each.message), each.extra_tags or "") for each in messages],
    )


def outcome_of(job: Job) -> Outcome | None:
    """Return the stored reply to a Job's request, if there is a whole one."""
    with suppress(FileNotFoundError, ValueError):
        return json.loads(spool.path_of(job, Part.OUTCOME).read_bytes())
    return None


def progress_of(job: Job) -> tuple[float, Progress] | None:
    """Return for how many seconds a worker has been at a Job's request and how far it is, if one is at work."""
    path = spool.path_of(job, Part.PROGRESS)
    try:
        began, *values = json.loads(path.read_bytes())
        is_silent = time.time() - path.stat().st_mtime > _SILENT_SECONDS
    except FileNotFoundError:
        return None
    except ValueError:  # The worker is writing it just now.
        return 0, Progress("")
    progress = Progress(*values)
    if progress.total and is_silent:  # Its pace says nothing any more, as after a kill.
        return None
    return time.time() - began, progress
