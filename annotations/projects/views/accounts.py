from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotations.core import access
from annotations.core.pages import posted, public_address, user_of
from annotations.models import Credential, User
from annotations.projects import accounts, actions
from annotations.projects.forms import NewAccountForm
from annotations.projects.views.shown_once import forget_secret, make_secret, secret_context
from simplifier.errors import InputError

_BACKEND = "django.contrib.auth.backends.ModelBackend"


@never_cache
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Only the page's button spends the link, since mail and chat programs open links to preview them."""
    is_confirmed = request.method == "POST"
    user = accounts.redeem_sign_in(secret) if is_confirmed else accounts.holder_of_sign_in(secret)
    if user is None:
        problem = "That sign-in link has been used, has expired or has been replaced by a newer one."
        if not request.user.is_authenticated:
            messages.error(request, problem)
            return redirect("sign-in")
        messages.warning(request, f"{problem} You are still signed in as {request.user.get_username()}.")
        return redirect("projects")
    if not is_confirmed:
        return render(request, "projects/sign_in_link.html", {"holder": user})
    login(request, user, _BACKEND)
    needs_password = user.username != access.FIRST_USERNAME and not user.has_usable_password()
    return redirect("account" if needs_password else "projects")


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = actions.find_invitation(secret)
    form = None if request.user.is_authenticated else NewAccountForm(posted(request))
    if invitation and request.method == "POST" and (form is None or form.is_valid()):
        user = form.save(commit=False) if form else user_of(request)
        if actions.accept_invitation(invitation, user):
            login(request, user, _BACKEND)
            return redirect("project", invitation.project_id)
        invitation = None
    is_member = invitation and actions.has_role_already(user_of(request), invitation)
    context = {"invitation": invitation, "form": form, "is_member": is_member}
    return render(request, "projects/join.html", context, status=200 if invitation else 404)


@login_required
def account(request: HttpRequest) -> HttpResponse:
    user, action = user_of(request), request.POST.get("action")
    form = SetPasswordForm(user, request.POST if action == "password" else None)
    if form.is_valid():
        accounts.set_password(user, form.cleaned_data["new_password1"])
        update_session_auth_hash(request, user)
        messages.success(request, "Your password is set. Your other sessions and unused sign-in links have ended.")
        return redirect("account")
    if action == "new-token":
        return make_secret(request, reverse("account"), _new_token)
    if (pk := request.POST.get("revoke", "")).isdecimal():
        accounts.revoke_api_token(user=user, pk=int(pk))
        messages.success(request, "The token is revoked.")
        return redirect("account")
    tokens = user.credentials.filter(kind=Credential.Kind.API).order_by("pk")
    others = User.objects.exclude(pk=user.pk).order_by("username") if user.username == access.FIRST_USERNAME else []
    context = {"form": form, "tokens": tokens, "others": others, **secret_context(request)}
    return forget_secret(request, render(request, "projects/account.html", context))


def _new_token(request: HttpRequest) -> tuple[str, str]:
    name = request.POST.get("name", "")
    token = accounts.issue_credential(user=user_of(request), kind=Credential.Kind.API, name=name)
    return "This is your new API token. Copy it now; it is shown only once.", token


@login_required
@require_POST
def reset_password(request: HttpRequest) -> HttpResponse:
    """Only for the first account, whose holder runs the server and could do it from there anyway."""
    if user_of(request).username != access.FIRST_USERNAME:
        raise Http404
    try:
        return make_secret(request, reverse("account"), _reset_link)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("account")


def _reset_link(request: HttpRequest) -> tuple[str, str]:
    user = accounts.find_user(request.POST.get("username", ""))
    if user == request.user:
        raise InputError("A reset would sign you out before you saw its link. Set your own password under Password.")
    link = public_address(request) + reverse("sign-in-link", args=[accounts.reset_password(user)])
    return f"This link signs in as “{user.username}”, once and within a day. Send it to that person alone.", link
