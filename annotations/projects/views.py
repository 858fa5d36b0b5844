"""The pages for accounts, for the list of Projects, and for what only a Project’s owners do."""

import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotations.core.access import FIRST_USERNAME, projects_of, role_of
from annotations.core.audit import audit_events
from annotations.core.erasure import delete_project
from annotations.core.forms import checked
from annotations.core.pages import member_page, page_of, posted, public_address, show, user_of
from annotations.models import Credential, Project, User
from annotations.models.tokens import digest, new_token
from annotations.operations import Role
from annotations.projects import accounts, actions
from annotations.projects.forms import AuditFilterForm, InvitationForm, MemberForm, NewAccountForm, ProjectForm
from annotations.projects.operations import DELETE_PROJECT, INVITE, READ_AUDIT_LOG, SET_ROLE
from simplifier.errors import InputError

COOKIE = "laymaker-shown-once"
COOKIE_LIFETIME = timedelta(minutes=5)
FORMS_REMEMBERED = 20
_BACKEND = "django.contrib.auth.backends.ModelBackend"


def make_secret(request: HttpRequest, page: str, make: Callable[[HttpRequest], tuple[str, str]]) -> HttpResponse:
    """Call `make` for a caption and a secret, such as an API token, and redirect to `page`, which shows both once.

    The answer is a redirect so that reloading makes no second secret, and a form that is sent twice makes nothing. The
    secret travels in a cookie, because the session is stored in the database, where only digests belong.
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


@never_cache
def sign_in_by_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Sign in by a one-time link. Only the page’s button spends it, since mail programs open links to preview them."""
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
    needs_password = user.username != FIRST_USERNAME and not user.has_usable_password()
    return redirect("account" if needs_password else "projects")


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Accept an invitation, with the visitor’s account or with a new one."""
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
    others = User.objects.exclude(pk=user.pk).order_by("username") if user.username == FIRST_USERNAME else []
    context = {"form": form, "tokens": tokens, "others": others, **secret_context(request)}
    return forget_secret(request, render(request, "projects/account.html", context))


def _new_token(request: HttpRequest) -> tuple[str, str]:
    name = request.POST.get("name", "")
    token = accounts.issue_credential(user=user_of(request), kind=Credential.Kind.API, name=name)
    return "This is your new API token. Copy it now; it is shown only once.", token


@login_required
@require_POST
def reset_password(request: HttpRequest) -> HttpResponse:
    """Reset another user’s password. Only the first account may, whose holder could do it on the server anyway."""
    if user_of(request).username != FIRST_USERNAME:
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


@login_required
def projects(request: HttpRequest) -> HttpResponse:
    form = ProjectForm(posted(request))
    if form.is_valid():
        project = actions.create_project(owner=user_of(request), name=form.cleaned_data["name"])
        messages.success(request, f"The project “{project.name}” is created.")
        return redirect("project", project.pk)
    return render(request, "projects/projects.html", {"projects": projects_of(user_of(request)), "form": form})


@member_page(Project, POST=SET_ROLE)
def members(request: HttpRequest, project: Project) -> HttpResponse:
    actions.set_role(project=project, **checked(MemberForm(request.POST)))
    messages.success(request, "The project’s members are updated.")
    if not role_of(user_of(request), project.pk):
        return redirect("projects")
    return redirect(reverse("project", args=[project.pk], query={"members": "shown"}, fragment="members"))


@member_page(Project, GET=READ_AUDIT_LOG)
def administration(request: HttpRequest, project: Project) -> HttpResponse:
    audit_filter = AuditFilterForm(request.GET, auto_id="%s")
    response = show(
        request,
        "projects/administration.html",
        project,
        form=InvitationForm(initial={"role": Role.RESEARCHER}),
        open_invitations=actions.open_invitations().filter(project=project).count(),
        audit_filter=audit_filter,
        page=page_of(request, audit_events(**checked(audit_filter))),
        **secret_context(request),
    )
    return forget_secret(request, response)


@member_page(Project, POST=INVITE)
def invite(request: HttpRequest, project: Project) -> HttpResponse:
    def new_invitation(request: HttpRequest) -> tuple[str, str]:
        role = checked(InvitationForm(request.POST))["role"]
        path = actions.invite_member(project=project, role=role, by=user_of(request))
        caption = f"Send this link to one person. It lets them join as {role}, once and within a week."
        return caption, public_address(request) + path

    if "revoke" not in request.POST:
        return make_secret(request, reverse("administration", args=[project.pk]), new_invitation)
    actions.revoke_invitations(project)
    messages.success(request, "The open invitations are revoked.")
    return redirect("administration", project.pk)


@member_page(Project, POST=DELETE_PROJECT)
def delete(request: HttpRequest, project: Project) -> HttpResponse:
    delete_project(project, confirmation=request.POST.get("confirmation", ""))
    messages.success(request, "The project is deleted, and its data is being erased.")
    return redirect("projects")
