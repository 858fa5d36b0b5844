"""Accounts, Projects and their members, the audit log, and the base of every row that a Project owns."""

from typing import TYPE_CHECKING, ClassVar, Self, TypeVar

from django.contrib.auth.models import AbstractUser
from django.db import models
from django_scopes import ScopedManager

from annotations.models.tokens import new_token
from annotations.operations import ROLE_LABELS


class User(AbstractUser):
    is_operator = models.BooleanField(default=False, help_text="May spend the server's crowd platform account.")


class Credential(models.Model):
    """A secret that stands for a User. Only its digest is stored."""

    class Kind(models.TextChoices):
        SIGN_IN = "sign-in"
        API = "api"

    user = models.ForeignKey(User, models.CASCADE, related_name="credentials")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Project(models.Model):
    name = models.CharField(max_length=200)
    salt = models.CharField(max_length=32, default=new_token)
    deleted = models.BooleanField(default=False, help_text="Its rows are being erased.")
    is_demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=ROLE_LABELS)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_member")]


class Invitation(models.Model):
    """A link by which one person joins a Project. Only the digest of its secret is stored."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=ROLE_LABELS)
    by = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


_Row = TypeVar("_Row", bound=models.Model, covariant=True)
if TYPE_CHECKING:  # django-stubs can't follow a manager whose class is made at run time.
    from django.db.models import Manager as _Scoped
else:
    _Scoped = type(ScopedManager(project="project"))


class ByProject(_Scoped[_Row]):
    """A manager whose queries see only the rows of the Project that is in scope."""

    pass


class ProjectRow(models.Model):
    """Data that a Project owns. Querying it outside `scope(project=...)` raises."""

    # Not indexed: every query has a narrower key, which SQLite's planner would pass over for this one.
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)

    objects: ClassVar[ByProject[Self]] = ByProject()

    class Meta:
        abstract = True


class AuditEvent(ProjectRow):
    """Who did something that matters to others. The record of what was done stays until its Project is deleted."""

    class Kind(models.TextChoices):
        CLEARANCE = "clearance"
        EXPORT = "export"
        EXCLUSION = "exclusion"
        PAYMENT = "payment"
        ERASURE = "erasure"
        ACCESS = "access"

    kind = models.CharField(max_length=20, choices=Kind)
    user = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="None for a rule or a worker."
    )
    summary = models.TextField(help_text="Never a clinical text, a worker's ID or a secret.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["project", "id"], name="audit_in_order")]
