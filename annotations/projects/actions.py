"""Who is in each Project, across the whole server, and in one Study.

Only commands show the whole server's people, since they are run on the server.
"""

from typing import Any

from django.db.models import Q, QuerySet
from django_scopes import scope

from annotations.models import Project, Role, Seat, Study, Submission, User, Worker
from annotations.models.review import Reviewer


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


def workers_in(study: Study) -> QuerySet[Worker]:
    sources = (
        study.participations.all(),
        study.assignments.all(),
        study.seats.filter(state=Seat.State.FILLED),
        study.exclusions.all(),
        study.withdrawals.exclude(completion_code=""),
        Submission.objects.filter(recruitment__study=study),
    )
    return Worker.objects.filter(Q(*(Q(pk__in=rows.values("worker")) for rows in sources), _connector=Q.OR))
