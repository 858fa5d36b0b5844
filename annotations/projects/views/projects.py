"""What only a Project's owners do: members, the audit log, and deleting it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.actions import invitations
from annotations.core.deletion import delete_project
from annotations.core.pages import member_page, page_of, public_address, show, user_of
from annotations.datasets.forms import InvitationForm, checked
from annotations.models import AuditEvent, Project, Role
from annotations.projects.views.shown_once import forget_secret, make_secret, secret_context
from annotations.queries.audit import audit_events


@member_page(Project, GET=Role.OWNER)
def administration(request: HttpRequest, project: Project) -> HttpResponse:
    response = show(
        request,
        "administration.html",
        project,
        form=InvitationForm(),
        open_invitations=invitations.open_invitations().filter(project=project).count(),
        kinds=AuditEvent.Kind.choices,
        page=page_of(request, audit_events(request.GET.get("kind", ""))),
        **secret_context(request),
    )
    return forget_secret(request, response)


@member_page(Project, POST=Role.OWNER)
def invite(request: HttpRequest, project: Project) -> HttpResponse:
    def new_invitation(request: HttpRequest) -> tuple[str, str]:
        role = checked(InvitationForm(request.POST))["role"]
        path = invitations.invite_member(project=project, role=role, by=user_of(request))
        caption = f"Send this link to one person. It lets them join as {role}, once and within a week."
        return caption, public_address(request) + path

    if "revoke" not in request.POST:
        return make_secret(request, reverse("administration", args=[project.pk]), new_invitation)
    invitations.revoke_invitations(project)
    return redirect("administration", project.pk)


@member_page(Project, POST=Role.OWNER)
def delete(request: HttpRequest, project: Project) -> HttpResponse:
    delete_project(project, confirmation=request.POST.get("confirmation", ""))
    messages.success(request, "The project is deleted, and its data is being erased.")
    return redirect("projects")
