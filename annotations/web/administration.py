"""What only a Project's owners do: members, the audit log, and deleting it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotations.actions import invitations
from annotations.actions.deletion import delete_project
from annotations.models import AuditEvent, Project, Role
from annotations.queries.audit import audit_events
from annotations.web.forms import InvitationForm, checked
from annotations.web.pages import member_page, page_of, public_address, show, user_of


@member_page(Project, GET=Role.OWNER)
def administration(request: HttpRequest, project: Project) -> HttpResponse:
    return show(
        request,
        "administration.html",
        project,
        form=InvitationForm(),
        open_invitations=invitations.open_invitations().filter(project=project).count(),
        kinds=AuditEvent.Kind.choices,
        page=page_of(request, audit_events(request.GET.get("kind", ""))),
    )


@member_page(Project, POST=Role.OWNER)
def invite(request: HttpRequest, project: Project) -> HttpResponse:
    if "revoke" in request.POST:
        invitations.revoke_invitations(project)
    else:
        path = invitations.invite_member(project=project, by=user_of(request), **checked(InvitationForm(request.POST)))
        messages.success(request, f"Send this link, which works once within a week: {public_address(request)}{path}")
    return redirect("administration", project.pk)


@member_page(Project, POST=Role.OWNER)
def delete(request: HttpRequest, project: Project) -> HttpResponse:
    delete_project(project, confirmation=request.POST.get("confirmation", ""))
    messages.success(request, "The project is deleted, and its data is being erased.")
    return redirect("projects")
