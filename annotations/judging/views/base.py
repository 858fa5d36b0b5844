"""What every Worker's page shares. Their secret is in its path, so it needs no session and no CSRF token.

What a Worker sees when the database is away or its disk is full.
"""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any
from urllib.parse import quote

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.log import log_response
from django.utils.translation import get_language_from_request, gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotations.core.access import NotFound, access_by_link
from annotations.core.wording import SHIPPED, in_language_of, speaking
from annotations.judging.admission import WorkerIdTaken
from annotations.judging.gates import WayOut, gate_of
from annotations.models import Entrance, Participation, Route, Study
from simplifier.errors import InputError, UnavailableError
from simplifier.languages import base_language

View = Callable[..., HttpResponse]
_WORDING = "laymaker.wording"
"""Where a request keeps its Study's language and strings, in case the database then goes away."""


def worker_page(view: View, expired: View | None = None) -> View:
    """Wrap a view in its Study's scope and language. `expired` gets a request whose link opens no Study."""

    @csrf_exempt
    @never_cache
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def guarded(request: HttpRequest, token: str, **kwargs: Any) -> HttpResponse:
        try:
            with access_by_link(token) as (study, entrance), in_language_of(study):
                request.META[_WORDING] = (study.language, study.strings)
                return _answering_errors(view, request, study, entrance, **kwargs)
        except NotFound:
            with suppress(NotFound):
                if expired:
                    return expired(request, token, **kwargs)
            return _unknown_link(request)

    return guarded


@csrf_exempt
@never_cache
def mistyped_link(request: HttpRequest, rest: str) -> HttpResponse:
    """Lead on to a worker's or reviewer's link, into which a mail program has taken a bracket or a full stop."""
    meant = re.match(r"/judge(/[0-9a-f]{32}){1,2}|/review/[0-9a-f]{32}", request.path_info)
    if meant:
        return redirect(f"{meant[0]}/?{request.GET.urlencode()}".rstrip("?"), preserve_request=True)
    return _unknown_link(request)


def _browser_language(request: HttpRequest) -> str:
    asked = base_language(get_language_from_request(request))
    return asked if asked in SHIPPED else "en"


def _unknown_link(request: HttpRequest) -> HttpResponse:
    """Say that a link leads nowhere, in the browser's language, since there is no Study to take one from."""
    with speaking(_browser_language(request)):
        message = gettext("This link has expired or been replaced. Ask whoever invited you for a new one.")
        return notice(request, None, message, status=404)


def _answering_errors(
    view: View, request: HttpRequest, study: Study, entrance: Entrance | None, **kwargs: Any
) -> HttpResponse:
    try:
        return view(request, study, entrance, **kwargs)
    except InputError as error:
        status = 404 if isinstance(error, NotFound) else 409 if isinstance(error, WorkerIdTaken) else 400
        return notice(request, study, str(error), status=status, retry=status == 400 and request.method == "POST")
    except UnavailableError as error:
        gate = gate_of(entrance)
        message = str(gate.unavailable_message if gate and gate.unavailable_message else error)
        return notice(request, study, message, status=503, retry=True)


def notice(request: HttpRequest, study: Study | None, message: str, status: int = 200, **context: Any) -> HttpResponse:
    return render(request, "judging/notice.html", {"study": study, "message": message, **context}, status=status)


def filled_in(address: str, *, worker_id: str, code: str = "") -> str:
    return address.replace("{id}", quote(worker_id, safe="")).replace("{code}", quote(code, safe=""))


def completion(entrance: Entrance | None, *, worker_id: str = "", own_code: str = "") -> WayOut:
    code, address = (entrance and entrance.completion_code) or own_code, entrance.completion_url if entrance else ""
    is_usable = worker_id or "{id}" not in address
    return {"code": code, "return_to": filled_in(address, worker_id=worker_id, code=code) if is_usable else ""}


def way_out(study: Study, participation: Participation) -> WayOut:
    """Return what a Worker's last page says about their pay, with their completion if they get one."""
    entrance, worker_id = participation.entrance, participation.worker.external_id
    screened: WayOut = {"outlook": "screened"} if participation.is_screened_out(study) else {}
    held: WayOut = {"pay": "held"} if participation.held else {}
    if entrance and (gate := gate_of(entrance)):  # A platform's screen-outs have to be paid, and held work submitted.
        return screened | held | gate.way_out(entrance, participation.worker_id)
    if entrance and screened:  # A panel's completion address must never be used for a screen-out.
        return screened | {"return_to": filled_in(entrance.screen_out_url, worker_id=worker_id)}
    if held:  # A panel pays whoever brings its completion.
        return {"pay": "withheld"}
    if entrance and entrance.route == Route.INVITATION:
        return {}
    return completion(entrance, worker_id=worker_id, own_code=participation.completion_code)


logger = logging.getLogger(__name__)

# Their steps are safe to repeat, and their forms hold no password or file.
WORKER_PAGES = ("judge", "consent")


class OfferToResend(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        is_workers = request.resolver_match and request.resolver_match.url_name in WORKER_PAGES
        if not (is_workers and request.method == "POST" and isinstance(error, OperationalError | InterfaceError)):
            return None
        # Without the request, whose context processors could need the database.
        with speaking(*request.META.get(_WORDING, [_browser_language(request)])):
            page = render_to_string("judging/unsaved.html", {"fields": list(request.POST.items())})
        response = HttpResponse(page, status=503)
        add_never_cache_headers(response)
        log_response(
            "A worker's step was not saved", response=response, request=request, exception=error, logger=logger
        )
        return response
