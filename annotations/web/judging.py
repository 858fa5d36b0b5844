"""The judging link. A Worker's secret is in the path of their pages, so these need no session and no CSRF token."""

import re
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotations.access import NotFound, access_by_link
from annotations.actions.judging import WorkerIdTaken, advance, give_consent, participations_with
from annotations.models import Choice, Participation, Seat, Study
from annotations.models.tokens import digest, new_token
from simplifier.errors import InputError

MAX_ID_CHARACTERS = 200
REMEMBER_FOR = timedelta(days=90)


def worker_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @csrf_exempt
    @never_cache
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def guarded(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponse:
        try:
            with access_by_link(token) as study:
                return view(request, study, **kwargs)
        except InputError as error:
            status = 404 if isinstance(error, NotFound) else 409 if isinstance(error, WorkerIdTaken) else 400
            return _notice(request, str(error), status=status)

    return guarded


def _notice(request: HttpRequest, message: str, status: int = 200) -> HttpResponse:
    return render(request, "judge/notice.html", {"message": message, "can_retry": status == 400}, status=status)


@worker_page
def consent(request: HttpRequest, study: Study) -> HttpResponse:
    worker_id = (request.GET.get("worker") or request.POST.get("worker", "")).strip()
    if len(worker_id) > MAX_ID_CHARACTERS or not worker_id.isprintable():
        raise InputError(f"A worker ID has at most {MAX_ID_CHARACTERS} characters, all of them printable.")
    cookie = f"worker-{digest(str(study.pk), worker_id)[:16]}"
    # The secret exists before consent is given, so a second click or a lost reply can't lock the Worker out.
    offered = (request.COOKIES.get(cookie, ""), request.POST.get("secret", ""), new_token())
    secret = next(each for each in offered if re.fullmatch(r"[0-9a-f]{32}", each))
    response: HttpResponse = redirect("judge", study.token, secret)
    if not participations_with(study, secret).exists():
        if study.state != Study.State.OPEN:
            return _notice(request, f"This study is {study.state} and is not taking new workers.")
        if request.method == "POST":
            give_consent(study=study, worker_id=worker_id or f"anonymous-{digest(secret)[:16]}", secret=secret)
        else:
            context = {"study": study, "secret": secret, "worker_id": worker_id, "total": _total(study)}
            response = render(request, "judge/consent.html", context)
    response.set_cookie(
        cookie,
        secret,
        REMEMBER_FOR,
        path="/judge/",
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


@worker_page
def judge(request: HttpRequest, study: Study, secret: str) -> HttpResponse:
    answer, stop = None, "stop" in request.POST
    if request.method == "POST" and not stop:
        choice, key = request.POST.get("choice", ""), request.POST.get("assignment", "")
        if choice not in Choice.values or not key.isalnum():
            raise InputError("Choose one of the four answers.")
        answer = key, Choice(choice)
    participation = advance(study=study, secret=secret, answer=answer, stop=stop)
    context = {"study": study, "answered": participation.answered, "total": _total(study)}
    if participation.current is None or study.state != Study.State.OPEN:
        context |= {"code": participation.completion_code, "outlook": _outlook(study, participation, stop)}
        return render(request, "judge/finished.html", context)
    assignment = participation.current
    context |= {"texts": assignment.texts, "key": assignment.key, "choices": Choice.choices}
    return render(request, "judge/pair.html", context | {"number": participation.answered + 1})


def _total(study: Study) -> int:
    return min(study.pairs_per_worker or study.pair_count, study.pair_count)


def _outlook(study: Study, participation: Participation, stopped: bool) -> str:
    if study.state == Study.State.CLOSED or participation.answered >= _total(study):
        return "finished"
    if study.state == Study.State.PAUSED:
        return "paused"
    if stopped:
        return "stopped"
    return "waiting" if study.seats.filter(state=Seat.State.HELD).exists() else "finished"
