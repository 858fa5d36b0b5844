"""Creating a Project, and letting people into it by name or by invitation."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotations.core.access import role_of
from annotations.core.audit import Event, audit
from annotations.core.rows import save_checked
from annotations.models import Invitation, Membership, Project, User
from annotations.models.review import Reviewer
from annotations.models.tokens import digest, new_token
from annotations.operations import Role
from annotations.projects.accounts import find_user
from simplifier.errors import InputError

INVITATION_LIFETIME = timedelta(days=7)


@transaction.atomic
def create_project(*, owner: User, name: str, is_demo: bool = False) -> Project:
    project = save_checked(Project(name=name.strip(), is_demo=is_demo))
    Membership.objects.create(project=project, user=owner, role=Role.OWNER)
    return project


@transaction.atomic
def set_role(*, project: Project, username: str, role: str | None) -> None:
    """Add a member or change their Role. The role None removes them."""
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


@transaction.atomic
def invite_member(*, project: Project, role: str, by: User) -> str:
    """Return the path of a new invitation. Only a digest of it is stored, so it can’t be shown again."""
    secret = new_token()
    project.invitations.create(role=Role(role), by=by, digest=digest(secret))
    audit(Event.ACCESS, project, f"made an invitation for a {role}")
    return f"/join/{secret}/"


def open_invitations() -> QuerySet[Invitation]:
    """Return the invitations that still work. One works for a week, and only while whoever made it is an owner."""
    owners = Membership.objects.filter(project=OuterRef("project"), user=OuterRef("by"), role=Role.OWNER)
    return Invitation.objects.filter(Exists(owners), created_at__gt=timezone.now() - INVITATION_LIFETIME)


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest(secret)).select_related("project").first()


@transaction.atomic
def revoke_invitations(project: Project) -> None:
    project.invitations.all().delete()
    audit(Event.ACCESS, project, "revoked the open invitations")


def has_role_already(user: User, invitation: Invitation) -> bool:
    """Return whether the user, who may be anonymous, has the invitation’s Role or a higher one."""
    held = role_of(user, invitation.project_id) if user.pk else None
    return held is not None and held.includes(Role(invitation.role))


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> bool:
    """Give `user`, who may be new, the invitation’s Role. Return False if someone else has used it first.

    A member who has that Role or a higher one keeps it, and leaves the invitation for the person it was meant for.
    """
    if has_role_already(user, invitation):
        return True
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        return False
    user.save()
    Membership.objects.update_or_create(project=invitation.project, user=user, defaults={"role": invitation.role})
    audit(Event.ACCESS, invitation.project, f"{user.username} joined as {invitation.role} by invitation", by=user)
    return True
