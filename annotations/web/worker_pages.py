"""What every Worker's page shares. Their secret is in its path, so it needs no session and no CSRF token."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import quote

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import get_language_from_request, gettext, override
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotations.access import NotFound, access_by_link
from annotations.actions.admission import WorkerIdTaken
from annotations.models import Entrance, Study
from simplifier.config import LANGUAGES
from simplifier.errors import InputError, UnavailableError

View = Callable[..., HttpResponse]


def worker_page(view: View) -> View:
    @csrf_exempt
    @never_cache
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def guarded(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponse:
        try:
            with access_by_link(token) as (study, entrance), override(study.language):
                return _answering_errors(view, request, study, entrance, **kwargs)
        except NotFound:
            return _unknown_link(request)

    return guarded


def _unknown_link(request: HttpRequest) -> HttpResponse:
    """In the browser's language, since there is no Study to take one from."""
    asked = get_language_from_request(request)[:2]
    with override(asked if asked in LANGUAGES else "en"):
        message = gettext("This link has expired or been replaced. Ask whoever invited you for a new one.")
        return notice(request, None, message, status=404)


def _answering_errors(view: View, request: HttpRequest, study: Study, *args: Any, **kwargs: Any) -> HttpResponse:
    try:
        return view(request, study, *args, **kwargs)
    except InputError as error:
        status = 404 if isinstance(error, NotFound) else 409 if isinstance(error, WorkerIdTaken) else 400
        return notice(request, study, str(error), status=status, retry=status == 400 and request.method == "POST")
    except UnavailableError:
        message = gettext("We can't check your link with Prolific just now. Please try again in a minute.")
        return notice(request, study, message, status=503, retry=True)


def notice(request: HttpRequest, study: Study | None, message: str, status: int = 200, **context: Any) -> HttpResponse:
    return render(request, "judge/notice.html", {"study": study, "message": message, **context}, status=status)


def filled_in(address: str, *, worker_id: str, code: str = "") -> str:
    return address.replace("{id}", quote(worker_id, safe="")).replace("{code}", quote(code, safe=""))


def completion(entrance: Entrance | None, *, worker_id: str = "", own_code: str = "") -> dict[str, str]:
    code = (entrance and entrance.completion_code) or own_code
    return {
        "code": code,
        "return_to": filled_in(entrance.completion_url, worker_id=worker_id, code=code) if entrance else "",
    }
