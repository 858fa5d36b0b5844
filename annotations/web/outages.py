"""What a Worker sees when the database is away or its disk is full."""

import logging

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.log import log_response

logger = logging.getLogger(__name__)

# Their steps are safe to repeat, and their forms hold no password or file.
WORKER_PAGES = ("judge", "consent")


class OfferToResend(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        is_workers = request.resolver_match and request.resolver_match.url_name in WORKER_PAGES
        if not (is_workers and request.method == "POST" and isinstance(error, OperationalError | InterfaceError)):
            return None
        # Without the request, whose context processors could need the database.
        page = render_to_string("judge/unsaved.html", {"fields": list(request.POST.items())})
        response = HttpResponse(page, status=503)
        add_never_cache_headers(response)
        log_response(
            "A worker's step was not saved", response=response, request=request, exception=error, logger=logger
        )
        return response
