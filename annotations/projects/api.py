"""The API for Projects, their members and their audit log."""

from typing import TypedDict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.access import projects_of
from annotations.core.api import Endpoint, MemberEndpoint
from annotations.core.api_input import PageSerializer, Search, SettingsSerializer, field_for, one_of
from annotations.core.audit import AuditEntry, audit_events
from annotations.core.erasure import delete_project
from annotations.core.schema import NO_CONTENT, paged_schema_of, schema_of
from annotations.models import Membership, Project
from annotations.operations import READ, ROLE_LABELS
from annotations.projects.actions import create_project, invite_member, open_invitations, revoke_invitations, set_role
from annotations.projects.operations import DELETE_PROJECT, ENTER, INVITE, NAME, READ_AUDIT_LOG, SET_ROLE


class ProjectSerializer(serializers.ModelSerializer):
    name = field_for(NAME)

    class Meta:
        model = Project
        fields = ["id", "name", "created_at"]


class MemberSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username")

    class Meta:
        model = Membership
        fields = ["username", "role"]


class RoleSerializer(SettingsSerializer):
    settings = SET_ROLE.settings

    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        fields["role"].required = True  # Removing a member takes an explicit null.
        return fields


class InvitationSerializer(SettingsSerializer):
    settings = INVITE.settings


class ConfirmationSerializer(SettingsSerializer):
    settings = DELETE_PROJECT.settings


class ProjectFilter(serializers.Serializer):
    search = Search("name")


class MemberFilter(serializers.Serializer):
    role = one_of(ROLE_LABELS)


class AuditFilter(SettingsSerializer):
    settings = READ_AUDIT_LOG.settings


class OpenInvitations(TypedDict):
    open: int


class NewInvitation(TypedDict):
    path: str


class Projects(Endpoint):
    @extend_schema(summary="List your projects", parameters=[ProjectFilter], responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.listed(ProjectSerializer, projects_of(self.user).filter(**self.checked(ProjectFilter)))

    @extend_schema(
        summary="Create a project, with you as its owner", request=ProjectSerializer, responses={201: ProjectSerializer}
    )
    def post(self, request: Request) -> Response:
        return self.shown(ProjectSerializer, create_project(owner=self.user, **self.checked(ProjectSerializer)), 201)


class OneProject(MemberEndpoint):
    model, operations = Project, {"GET": ENTER}

    @extend_schema(summary="Read a project", responses=ProjectSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return self.shown(ProjectSerializer, self.row)


class Members(MemberEndpoint):
    model, operations = Project, {"GET": READ, "POST": SET_ROLE}

    @extend_schema(summary="List the members", parameters=[MemberFilter], responses=MemberSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        return self._members(**self.checked(MemberFilter))

    @extend_schema(
        summary="Give a user a role, or remove them with the role null",
        request=RoleSerializer,
        responses=MemberSerializer(many=True),
    )
    def post(self, request: Request, pk: int) -> Response:
        set_role(project=self.row, **self.checked(RoleSerializer))
        return self._members()

    def _members(self, **chosen: str) -> Response:
        members = self.row.memberships.filter(**chosen)
        return self.listed(MemberSerializer, members.select_related("user").order_by("pk"))


class Invitations(MemberEndpoint):
    model, operations = Project, {"GET": INVITE, "POST": INVITE, "DELETE": INVITE}

    @extend_schema(summary="Count the invitations that are still open", responses={200: schema_of(OpenInvitations)})
    def get(self, request: Request, pk: int) -> Response:
        return Response(OpenInvitations(open=open_invitations().filter(project=self.row).count()))

    @extend_schema(
        summary="Make a link that lets one person join",
        request=InvitationSerializer,
        responses={201: schema_of(NewInvitation)},
    )
    def post(self, request: Request, pk: int) -> Response:
        path = invite_member(project=self.row, by=self.user, **self.checked(InvitationSerializer))
        return Response(NewInvitation(path=path), status=201)

    @extend_schema(summary="Revoke every open invitation", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        revoke_invitations(self.row)
        return Response(status=204)


class Audit(MemberEndpoint):
    model, operations = Project, {"GET": READ_AUDIT_LOG}

    @extend_schema(
        summary="List the audit log, newest first",
        parameters=[AuditFilter, PageSerializer],
        responses={200: paged_schema_of(AuditEntry)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(audit_events(**self.checked(AuditFilter)))


class Delete(MemberEndpoint):
    model, operations = Project, {"POST": DELETE_PROJECT}

    @extend_schema(summary="Erase a project and all its data", request=ConfirmationSerializer, responses=NO_CONTENT)
    def post(self, request: Request, pk: int) -> Response:
        delete_project(self.row, **self.checked(ConfirmationSerializer))
        return Response(status=204)
