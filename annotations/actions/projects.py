from django.db import transaction
from django.utils import timezone

from annotations.core.audit import Event, audit
from annotations.core.rows import save_checked
from annotations.models import Membership, Project, Role, User
from annotations.models.review import Reviewer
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
