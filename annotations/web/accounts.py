from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from annotations.actions import accounts, invitations
from annotations.models import Credential, User
from annotations.web.forms import NewAccountForm
from annotations.web.pages import posted, public_address, user_of
from simplifier.errors import InputError

_BACKEND = "django.contrib.auth.backends.ModelBackend"


@require_GET
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    if user := accounts.redeem_sign_in(secret):
        login(request, user, _BACKEND)
        if user.username != accounts.FIRST_USERNAME and not user.has_usable_password():
            return redirect("account")
    elif not request.user.is_authenticated:
        messages.error(request, "That sign-in link has been used or has expired.")
        return redirect("sign-in")
    return redirect("projects")


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find_invitation(secret)
    form = None if request.user.is_authenticated else NewAccountForm(posted(request))
    if invitation and request.method == "POST" and (form is None or form.is_valid()):
        user = form.save(commit=False) if form else user_of(request)
        if invitations.accept_invitation(invitation, user):
            login(request, user, _BACKEND)
            return redirect("project", invitation.project_id)
        invitation = None
    return render(request, "join.html", {"invitation": invitation, "form": form}, status=200 if invitation else 404)


@login_required
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user, action, token = user_of(request), request.POST.get("action"), None
    form = SetPasswordForm(user, request.POST if action == "password" else None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is set.")
        return redirect("account")
    tokens = user.credentials.filter(kind=Credential.Kind.API).order_by("pk")
    if action == "new-token":
        token = accounts.issue_credential(user=user, kind=Credential.Kind.API, name=request.POST.get("name", ""))
    elif (pk := request.POST.get("revoke", "")).isdecimal():
        accounts.revoke_api_token(user=user, pk=int(pk))
    others = User.objects.exclude(pk=user.pk).order_by("username") if user.username == accounts.FIRST_USERNAME else []
    return render(request, "account.html", {"form": form, "token": token, "tokens": tokens, "others": others})


@login_required
@require_POST
def reset_password(request: HttpRequest) -> HttpResponse:
    """Only for the first account, whose holder runs the server and could do it from there anyway."""
    if user_of(request).username != accounts.FIRST_USERNAME:
        raise Http404
    try:
        secret = accounts.reset_password(accounts.find_user(request.POST.get("username", "")))
    except InputError as error:
        messages.error(request, str(error))
    else:
        link = public_address(request) + reverse("sign-in-link", args=[secret])
        messages.success(request, f"Send them this link, which works once within a day: {link}")
    return redirect("account")
