from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from annotations.actions import accounts
from annotations.models import Credential
from annotations.web.pages import user_of


@require_GET
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    if user := accounts.redeem_sign_in(secret):
        login(request, user)
    elif not request.user.is_authenticated:
        messages.error(request, "That sign-in link has been used or has expired.")
        return redirect("sign-in")
    return redirect("projects")


@login_required
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user, action, token = user_of(request), request.POST.get("action"), None
    form = SetPasswordForm(user, request.POST if action == "password" else None, label_suffix="")
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is set.")
        return redirect("account")
    if action == "new-token":
        token = accounts.issue_credential(user=user, kind=Credential.Kind.API)
    elif action == "revoke-tokens":
        accounts.revoke_api_tokens(user=user)
    tokens = user.credentials.filter(kind=Credential.Kind.API).count()
    return render(request, "account.html", {"form": form, "token": token, "tokens": tokens})
