"""What only a Project's owners do: invitations, the audit log, and deleting it."""

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.actions.invitations import invite_member, open_invitations, revoke_invitations
from annotations.api.filters import AuditFilter
from annotations.core.api import MemberEndpoint
from annotations.core.deletion import delete_project
from annotations.models import Project, Role
from annotations.queries.audit import audit_events


class InvitationSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices)


class ConfirmationSerializer(serializers.Serializer):
    confirmation = serializers.CharField(help_text="The project's name.")


class Invitations(MemberEndpoint):
    model, roles = Project, {"GET": Role.OWNER, "POST": Role.OWNER, "DELETE": Role.OWNER}

    def get(self, request: Request, pk: int) -> Response:
        return Response({"open": open_invitations().filter(project=self.row).count()})

    def post(self, request: Request, pk: int) -> Response:
        path = invite_member(project=self.row, by=self.user, **self.checked(InvitationSerializer))
        return Response({"path": path}, status=201)

    def delete(self, request: Request, pk: int) -> Response:
        revoke_invitations(self.row)
        return Response(status=204)


class Audit(MemberEndpoint):
    model, roles = Project, {"GET": Role.OWNER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(audit_events(**self.checked(AuditFilter)))


class Delete(MemberEndpoint):
    model, roles = Project, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        delete_project(self.row, **self.checked(ConfirmationSerializer))
        return Response(status=204)
