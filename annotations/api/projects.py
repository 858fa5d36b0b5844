from rest_framework.request import Request
from rest_framework.response import Response

from annotations.actions.projects import create_project, set_role
from annotations.api.filters import MemberFilter, ProjectFilter
from annotations.core.access import projects_of
from annotations.core.api import Endpoint, MemberEndpoint
from annotations.datasets.api.overview import MemberSerializer, ProjectSerializer
from annotations.models import Project, Role


class Projects(Endpoint):
    def get(self, request: Request) -> Response:
        return self.listed(ProjectSerializer, projects_of(self.user).filter(**self.checked(ProjectFilter)))

    def post(self, request: Request) -> Response:
        return self.shown(ProjectSerializer, create_project(owner=self.user, **self.checked(ProjectSerializer)), 201)


class OneProject(MemberEndpoint):
    model, roles = Project, {"GET": Role.REVIEWER}

    def get(self, request: Request, pk: int) -> Response:
        return self.shown(ProjectSerializer, self.row)


class Members(MemberEndpoint):
    model, roles = Project, {"GET": Role.VIEWER, "POST": Role.OWNER}

    def get(self, request: Request, pk: int) -> Response:
        return self.members(**self.checked(MemberFilter))

    def post(self, request: Request, pk: int) -> Response:
        member = self.checked(MemberSerializer)
        set_role(project=self.row, username=member["user"]["username"], role=member["role"])
        return self.members()

    def members(self, **chosen: str) -> Response:
        members = self.row.memberships.filter(**chosen)
        return self.listed(MemberSerializer, members.select_related("user").order_by("pk"))
