from collections.abc import Callable

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import one_of
from annotations.models import Job, Project
from annotations.operations import Role


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "kind", "state", "done", "total", "error", "dataset", "system", "result"]
        read_only_fields = fields


class JobFilter(serializers.Serializer):
    dataset = serializers.IntegerField(required=False)
    kind = one_of(Job.Kind.values)
    state = one_of(Job.State.values)


class Jobs(MemberEndpoint):
    model, operations = Project, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        return self.listed(JobSerializer, Job.objects.filter(**self.checked(JobFilter)).order_by("pk"))


class JobStep(MemberEndpoint):
    model, operations = Job, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int, action: Callable[[Job], None]) -> Response:
        action(self.row)
        return self.shown(JobSerializer, self.row)
