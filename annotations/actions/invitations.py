"""Links that bring someone into a Project, with or without an account."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotations.core.access import role_of
from annotations.core.audit import Event, audit
from annotations.models import Invitation, Membership, Project, Role, User
from annotations.models.tokens import digest, new_token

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
