"""Links that bring someone into a Project, with or without an account.

Who is in each Project, across the whole server, and in one Study.

Only commands show the whole server's people, since they are run on the server.
"""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django_scopes import scope

from annotations.core.access import role_of
from annotations.core.audit import Event, audit
from annotations.core.erasure import workers_in
from annotations.core.rows import save_checked
from annotations.models import Invitation, Membership, Project, Study, User
from annotations.models.review import Reviewer
from annotations.models.tokens import digest, new_token
from annotations.operations import Role
from annotations.projects.accounts import find_user
from simplifier.errors import InputError


@transaction.atomic
def create_project(*, owner: User, name: str, is_demo: bool = False) -> Project:
    project = save_checked(Project(name=name.strip(), is_demo=is_demo))
    Membership.objects.create(project=project, user=owner, role=Role.OWNER)
    return project


@transaction.atomic
def set_role(*, project: Project, username: str, role: str | None) -> None:
    """Add or change a member; None removes them."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)  # Two owners could each remove the other.
    user = find_user(username)
    if role:
        Membership.objects.update_or_create(project=project, user=user, defaults={"role": Role(role)})
    else:
        project.memberships.filter(user=user).delete()
        Reviewer._base_manager.filter(project=project, user=user).update(expires_at=timezone.now())
    if role != Role.OWNER:  # Their invitations must not work again should they become an owner once more.
        project.invitations.filter(by=user).delete()
    audit(Event.ACCESS, project, f"made {user.username} {role}" if role else f"removed {user.username}")
    if not project.memberships.filter(role=Role.OWNER).exists():
        raise InputError("A project needs an owner. Make someone else an owner first.")


LIFETIME = timedelta(days=7)


@transaction.atomic
def invite_member(*, project: Project, role: str, by: User) -> str:
    """Returns the link's path, which is stored only as a digest."""
    secret = new_token()
    project.invitations.create(role=Role(role), by=by, digest=digest(secret))
    audit(Event.ACCESS, project, f"made an invitation for a {role}")
    return f"/join/{secret}/"


def open_invitations() -> QuerySet[Invitation]:
    """An invitation is good only while whoever made it is an owner."""
    owners = Membership.objects.filter(project=OuterRef("project"), user=OuterRef("by"), role=Role.OWNER)
    return Invitation.objects.filter(Exists(owners), created_at__gt=timezone.now() - LIFETIME)


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest(secret)).select_related("project").first()


@transaction.atomic
def revoke_invitations(project: Project) -> None:
    project.invitations.all().delete()
    audit(Event.ACCESS, project, "revoked the open invitations")


def has_role_already(user: User, invitation: Invitation) -> bool:
    held = role_of(user, invitation.project_id) if user.pk else None
    return held is not None and held.includes(Role(invitation.role))


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> bool:
    """Give `user`, who may be new, the invitation's role. Returns False if someone else was quicker.

    A member who has that role or a higher one keeps it, and leaves the invitation for the person whom it was meant for.
    """
    if has_role_already(user, invitation):
        return True
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        return False
    user.save()
    Membership.objects.update_or_create(project=invitation.project, user=user, defaults={"role": invitation.role})
    audit(Event.ACCESS, invitation.project, f"{user.username} joined as {invitation.role} by invitation", by=user)
    return True


def server_projects(user: User) -> list[dict[str, Any]]:
    """Return every Project, newest first, with its owners and the role that `user` has in it, if any."""
    described = []
    for project in Project.objects.filter(deleted=False).order_by("-pk"):
        members = _members(project)
        owners = [name for name, role in members.items() if role == Role.OWNER]
        described.append({"id": project.pk, "name": project.name, "owners": owners, "role": members.get(user.username)})
    return described


def _members(project: Project) -> dict[str, str]:
    return dict(project.memberships.order_by("pk").values_list("user__username", "role"))


def everyone() -> dict[str, Any]:
    """Return the accounts and, for each Project, the people who have a way in or answers in it."""
    return {
        "accounts": list(User.objects.order_by("pk").values_list("username", flat=True)),
        "projects": [_people_in(project) for project in Project.objects.filter(deleted=False).order_by("pk")],
    }


def _people_in(project: Project) -> dict[str, Any]:
    with scope(project=project.pk):
        reviewers = Reviewer.objects.select_related("queue")
        studies = Study.objects.exclude(state=Study.State.DRAFT).order_by("pk")
        return {
            "id": project.pk,
            "name": project.name,
            "members": _members(project),
            "reviewers": [{"id": each.pk, "name": each.name} for each in reviewers if each.has_link],
            "studies": [
                {"id": each.pk, "workers": _pseudonyms(each), "has_public_report": bool(each.report_token)}
                for each in studies
            ],
        }


def _pseudonyms(study: Study) -> list[str]:
    """List the people who took part in a Study and have not withdrawn."""
    if study.simulated:
        return []
    workers = workers_in(study).exclude(pk__in=study.withdrawals.values("worker"))
    return list(workers.order_by("pk").values_list("pseudonym", flat=True))
