"""What only a Project's owners do: members, the audit log, and deleting it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from annotations.core.access import projects_of, role_of
from annotations.core.audit import audit_events
from annotations.core.deletion import delete_project
from annotations.core.forms import checked
from annotations.core.pages import member_page, page_of, posted, public_address, show, user_of
from annotations.models import AuditEvent, Project
from annotations.operations import Role
from annotations.projects import actions
from annotations.projects.actions import create_project, set_role
from annotations.projects.forms import InvitationForm, MemberForm, ProjectForm
from annotations.projects.views.shown_once import forget_secret, make_secret, secret_context


@login_required
def projects(request: HttpRequest) -> HttpResponse:
    form = ProjectForm(posted(request))
    if form.is_valid():
        return redirect("project", create_project(owner=user_of(request), name=form.cleaned_data["name"]).pk)
    return render(request, "projects/projects.html", {"projects": projects_of(user_of(request)), "form": form})


@member_page(Project, POST=Role.OWNER)
def members(request: HttpRequest, project: Project) -> HttpResponse:
    set_role(project=project, **checked(MemberForm(request.POST)))
    return redirect("project", project.pk) if role_of(user_of(request), project.pk) else redirect("projects")


@member_page(Project, GET=Role.OWNER)
def administration(request: HttpRequest, project: Project) -> HttpResponse:
    response = show(
        request,
        "projects/administration.html",
        project,
        form=InvitationForm(),
        open_invitations=actions.open_invitations().filter(project=project).count(),
        kinds=AuditEvent.Kind.choices,
        page=page_of(request, audit_events(request.GET.get("kind", ""))),
        **secret_context(request),
    )
    return forget_secret(request, response)


@member_page(Project, POST=Role.OWNER)
def invite(request: HttpRequest, project: Project) -> HttpResponse:
    def new_invitation(request: HttpRequest) -> tuple[str, str]:
        role = checked(InvitationForm(request.POST))["role"]
        path = actions.invite_member(project=project, role=role, by=user_of(request))
        caption = f"Send this link to one person. It lets them join as {role}, once and within a week."
        return caption, public_address(request) + path

    if "revoke" not in request.POST:
        return make_secret(request, reverse("administration", args=[project.pk]), new_invitation)
    actions.revoke_invitations(project)
    return redirect("administration", project.pk)


@member_page(Project, POST=Role.OWNER)
def delete(request: HttpRequest, project: Project) -> HttpResponse:
    delete_project(project, confirmation=request.POST.get("confirmation", ""))
    messages.success(request, "The project is deleted, and its data is being erased.")
    return redirect("projects")
