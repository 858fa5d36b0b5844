"""Forms that make a secret which is shown only once: an API token, a reset link or an invitation.

The answer to such a form is a redirect, so that reloading the page makes no second secret. The secret rides to that
page in a cookie, because the session is stored in the database, where only digests belong.
"""

import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.cache import add_never_cache_headers

from annotations.models.tokens import digest, new_token

COOKIE = "laymaker-shown-once"
COOKIE_LIFETIME = timedelta(minutes=5)
FORMS_REMEMBERED = 20


def make_secret(request: HttpRequest, page: str, make: Callable[[HttpRequest], tuple[str, str]]) -> HttpResponse:
    """Call `make` for a caption and a secret, and redirect to the path `page`, which shows both.

    A form that is sent a second time, as by a double click, makes nothing.
    """
    response, sent = redirect(page), request.session.get("sent_forms", [])
    # Each page gives its forms a new key. A request without one is taken as new.
    form = digest(request.POST.get("form_key") or new_token(), request.path, request.POST.urlencode())
    if form in sent:
        messages.warning(request, "That form had been sent already, so nothing more was made.")
        return response
    caption, secret = make(request)
    request.session["sent_forms"] = [form, *sent][:FORMS_REMEMBERED]
    response.set_signed_cookie(
        COOKIE,
        json.dumps({"caption": caption, "secret": secret}),
        salt=str(request.user.pk),
        max_age=COOKIE_LIFETIME,
        path=page,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def secret_context(request: HttpRequest) -> dict[str, Any]:
    """Return the `form_key` for a page's forms, and as `made` the caption and secret that are waiting to be shown."""
    made = request.get_signed_cookie(COOKIE, default=None, salt=str(request.user.pk), max_age=COOKIE_LIFETIME)
    return {"form_key": new_token(), "made": json.loads(made or "null")}


def forget_secret(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Keep the browser from showing the secret in `response` again, whether by reloading or by going back."""
    if COOKIE in request.COOKIES:
        response.delete_cookie(COOKIE, path=request.path, samesite="Lax")
    add_never_cache_headers(response)
    return response
