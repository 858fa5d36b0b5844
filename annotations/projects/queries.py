"""Who is in each Project across the whole server. Only commands show this, since they are run on the server."""

from typing import TypedDict

from django_scopes import scope

from annotations.core.erasure import workers_in
from annotations.models import Project, Study, User
from annotations.models.review import Reviewer
from annotations.operations import Role


class ListedProject(TypedDict):
    id: int
    name: str
    owners: list[str]
    role: str | None


class LinkedReviewer(TypedDict):
    id: int
    name: str


class PeopleInStudy(TypedDict):
    id: int
    workers: list[str]
    has_public_report: bool


class PeopleInProject(TypedDict):
    id: int
    name: str
    members: dict[str, str]
    reviewers: list[LinkedReviewer]
    studies: list[PeopleInStudy]


class Everyone(TypedDict):
    accounts: list[str]
    projects: list[PeopleInProject]


def server_projects(user: User) -> list[ListedProject]:
    """Return every Project, newest first, with its owners and the role that `user` has in it, if any."""
    described: list[ListedProject] = []
    for project in Project.objects.filter(deleted=False).order_by("-pk"):
        members = _members(project)
        owners = [name for name, role in members.items() if role == Role.OWNER]
        described.append({"id": project.pk, "name": project.name, "owners": owners, "role": members.get(user.username)})
    return described


def _members(project: Project) -> dict[str, str]:
    return dict(project.memberships.order_by("pk").values_list("user__username", "role"))


def everyone() -> Everyone:
    """Return the accounts and, for each Project, the people who have a way in or answers in it."""
    return {
        "accounts": list(User.objects.order_by("pk").values_list("username", flat=True)),
        "projects": [_people_in(project) for project in Project.objects.filter(deleted=False).order_by("pk")],
    }


def _people_in(project: Project) -> PeopleInProject:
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
