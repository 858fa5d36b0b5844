"""Links that bring someone into a Project, with or without an account."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django_scopes import scope

from annotations.actions.audit import Event, audit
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


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> bool:
    """`user` may be new. False if someone else was quicker. A member never loses a higher role by it."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        return False
    user.save()
    member, _ = Membership.objects.get_or_create(
        project=invitation.project, user=user, defaults={"role": invitation.role}
    )
    if not Role(member.role).includes(Role(invitation.role)):
        member.role = invitation.role
        member.save(update_fields=["role"])
    with scope(project=invitation.project_id):
        audit(Event.ACCESS, invitation.project, f"{user.username} joined as {member.role} by invitation")
    return True
