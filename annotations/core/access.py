"""The one place that decides who reaches a Project's data. Missing and forbidden look the same."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from django.contrib.auth.hashers import make_password
from django.db.models import Model, QuerySet
from django.utils.translation import gettext_noop
from django_scopes import scope, scopes_disabled

from annotations.models import (
    ChatPlan,
    Dataset,
    Entrance,
    Membership,
    Participation,
    Project,
    Route,
    Study,
    User,
    Withdrawal,
)
from annotations.models.corpora import Corpus
from annotations.models.prepared import Given, Prepared, by_key
from annotations.models.review import Queue, Reviewer, Sample
from annotations.models.tokens import digest
from annotations.operations import Role
from simplifier.errors import InputError

STUDIES_PER_QUERY = 1000
Row = TypeVar("Row", bound=Model)
acting_user: ContextVar[User | None] = ContextVar("acting_user", default=None)


_study = by_key(Study)
_study_by_token = Prepared(lambda: Study.objects.filter(token=Given("token"), project__deleted=False))
_entrance_by_token = Prepared(lambda: Entrance.objects.filter(token=Given("token"), project__deleted=False))
FIRST_USERNAME = "owner"


class NotFound(InputError):
    """Raised for a row that is missing, or that the visitor may not reach."""

    pass


def projects_of(user: User) -> QuerySet[Project]:
    return Project.objects.filter(memberships__user=user).order_by("-pk")


def role_of(user: User, project_id: int) -> Role | None:
    """Return the Role that the user has in the Project, or None if they are no member."""
    role = Membership.objects.filter(user=user, project=project_id).values_list("role", flat=True).first()
    return Role(role) if role else None


@contextmanager
def access(user: User, model: type[Row], pk: int, role: Role) -> Iterator[Row]:
    """Fetch a Project or one of its rows for a member with at least `role`, and scope all queries to that Project."""
    with scopes_disabled():
        rows = model._default_manager.filter(pk=pk)
        row = (rows.filter(ready=True) if model in (Dataset, Sample, Queue, Corpus, ChatPlan) else rows).first()
    held = role_of(user, project_id_of(row)) if row else None
    if row is None or held is None or not held.includes(role):
        raise NotFound(f"There is no {model._meta.verbose_name} {pk} that you may use as {role.value}.")
    earlier = acting_user.set(user)
    try:
        with scope(project=project_id_of(row)):
            yield row
    finally:
        acting_user.reset(earlier)


@contextmanager
def access_from_server(pk: int) -> Iterator[Project]:
    """Fetch any Project, even a half-erased one, for the command that deletes it. Pages and the API never call this."""
    project = Project.objects.filter(pk=pk).first()
    if project is None:
        raise NotFound(f"There is no project {pk}. If it was deleted, its erasure is complete.")
    with scope(project=pk):
        yield project


def project_id_of(row: Model) -> int:
    """Return the ID of the Project that owns `row`, which may itself be the Project."""
    return getattr(row, "project_id", row.pk)


@contextmanager
def access_by_link(token: str) -> Iterator[tuple[Study, Entrance | None]]:
    """Fetch the Study that a judging link opens, with the link’s Entrance if it has one, and scope to its Project.

    Drafts, imported Studies and simulated Studies have no valid link.
    """
    study, entrance = _study_by_token(token=token), None
    if study is None and (entrance := _entrance_by_token(token=token)):
        study = _study(pk=entrance.study_id)
    # A panel's workers who have already started must still be able to finish.
    is_revoked = entrance and entrance.revoked and entrance.route != Route.PANEL
    if is_revoked or study is None or study.simulated or study.state == Study.State.DRAFT or study.imported_digest:
        raise NotFound("This judging link is not valid.")
    with scope(project=study.project_id):
        yield study, entrance


@contextmanager
def access_by_kept_address(token: str, secret: str) -> Iterator[tuple[Study, Entrance | None]]:
    """Fetch the Study of a Worker’s address whose link was revoked or replaced, so that they can still withdraw.

    The caller must still check the secret.
    """
    entrance = _entrance_by_token(token=token)
    study_id = entrance.study_id if entrance else _study_that_knows(secret)
    if study_id is None or (study := _study(pk=study_id)) is None:
        raise NotFound("This judging link is not valid.")
    with scope(project=study.project_id):
        yield study, entrance


@scopes_disabled()
def _study_that_knows(secret: str) -> int | None:
    """Return the ID of the Study in which a Worker has this secret, if there is one.

    A replaced link’s token is not kept, and a secret’s digest includes its Study’s ID, so each Study is tried.
    """
    ids = list(Study.objects.filter(project__deleted=False).exclude(frozen_at=None).values_list("pk", flat=True))
    for start in range(0, len(ids), STUDIES_PER_QUERY):
        digests = [digest(str(pk), secret) for pk in ids[start : start + STUDIES_PER_QUERY]]
        for rows in (Participation.objects, Withdrawal.objects):
            if found := rows.filter(secret_digest__in=digests).first():
                return found.study_id
    return None


@contextmanager
def access_by_invitation(token: str) -> Iterator[Reviewer]:
    """Fetch the Reviewer whose link this is, and scope to their Project. A member’s link ends when they leave it."""
    with scopes_disabled():
        reviewer = (
            Reviewer.objects.filter(token=token, project__deleted=False)
            .select_related("queue__dataset", "queue__corpus", "user")
            .first()
        )
    if reviewer is None or not reviewer.has_link or (reviewer.user and not role_of(reviewer.user, reviewer.project_id)):
        raise NotFound(gettext_noop("This link has expired or been replaced. Ask whoever invited you for a new one."))
    with scope(project=reviewer.project_id):
        yield reviewer


@contextmanager
def access_by_report_link(token: str) -> Iterator[Study]:
    """Fetch the Study whose report is shared under this link, and scope to its Project."""
    with scopes_disabled():
        study = Study.objects.filter(report_token=token, project__deleted=False).first()
    if study is None:
        raise NotFound("This link is not valid.")
    with scope(project=study.project_id):
        yield study


def first_user() -> User:
    """Return the account of whoever runs the server. It is made on first use, without a password."""
    defaults = {"is_operator": True, "password": make_password(None)}
    return User.objects.get_or_create(username=FIRST_USERNAME, defaults=defaults)[0]
