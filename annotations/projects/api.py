"""What only a Project's owners do: invitations, the audit log, and deleting it."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.access import projects_of
from annotations.core.api import Endpoint, MemberEndpoint
from annotations.core.api_input import Search, one_of
from annotations.core.audit import audit_events
from annotations.core.erasure import delete_project
from annotations.models import AuditEvent, Membership, Project
from annotations.operations import ROLE_LABELS, Role
from annotations.projects.actions import create_project, invite_member, open_invitations, revoke_invitations, set_role


class ProjectSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ["id", "name", "created_at"]


class MemberSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username")
    role = serializers.ChoiceField(list(ROLE_LABELS.items()), allow_null=True)

    class Meta:
        model = Membership
        fields = ["username", "role"]


class ProjectFilter(serializers.Serializer):
    search = Search("name")


class MemberFilter(serializers.Serializer):
    role = one_of(ROLE_LABELS)


class AuditFilter(serializers.Serializer):
    kind = one_of(AuditEvent.Kind.values)


class Projects(Endpoint):
    def get(self, request: Request) -> Response:
        return self.listed(ProjectSerializer, projects_of(self.user).filter(**self.checked(ProjectFilter)))

    def post(self, request: Request) -> Response:
        return self.shown(ProjectSerializer, create_project(owner=self.user, **self.checked(ProjectSerializer)), 201)


class OneProject(MemberEndpoint):
    model, operations = Project, {"GET": Role.REVIEWER}

    def get(self, request: Request, pk: int) -> Response:
        return self.shown(ProjectSerializer, self.row)


class Members(MemberEndpoint):
    model, operations = Project, {"GET": Role.VIEWER, "POST": Role.OWNER}

    def get(self, request: Request, pk: int) -> Response:
        return self.members(**self.checked(MemberFilter))

    def post(self, request: Request, pk: int) -> Response:
        member = self.checked(MemberSerializer)
        set_role(project=self.row, username=member["user"]["username"], role=member["role"])
        return self.members()

    def members(self, **chosen: str) -> Response:
        members = self.row.memberships.filter(**chosen)
        return self.listed(MemberSerializer, members.select_related("user").order_by("pk"))


class InvitationSerializer(serializers.Serializer):
    role = serializers.ChoiceField(list(ROLE_LABELS.items()))


class ConfirmationSerializer(serializers.Serializer):
    confirmation = serializers.CharField(help_text="The project's name.")


class Invitations(MemberEndpoint):
    model, operations = Project, {"GET": Role.OWNER, "POST": Role.OWNER, "DELETE": Role.OWNER}

    def get(self, request: Request, pk: int) -> Response:
        return Response({"open": open_invitations().filter(project=self.row).count()})

    def post(self, request: Request, pk: int) -> Response:
        path = invite_member(project=self.row, by=self.user, **self.checked(InvitationSerializer))
        return Response({"path": path}, status=201)

    def delete(self, request: Request, pk: int) -> Response:
        revoke_invitations(self.row)
        return Response(status=204)


class Audit(MemberEndpoint):
    model, operations = Project, {"GET": Role.OWNER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(audit_events(**self.checked(AuditFilter)))


class Delete(MemberEndpoint):
    model, operations = Project, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        delete_project(self.row, **self.checked(ConfirmationSerializer))
        return Response(status=204)
