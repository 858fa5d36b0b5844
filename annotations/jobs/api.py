"""The API for Jobs of any kind."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import one_of
from annotations.core.schema import json_field, schema_of
from annotations.jobs.actions import cancel_job, resume_job
from annotations.jobs.operations import STEER_JOB
from annotations.models import Job, Project
from annotations.models.jobs import JobResult
from annotations.operations import READ

_NO_RESULT = {"enum": [{}], "description": "The job has no result yet, or is of a kind that has none."}


class JobSerializer(serializers.ModelSerializer):
    result = json_field({"oneOf": [_NO_RESULT, *schema_of(JobResult)["oneOf"]]})

    class Meta:
        model = Job
        fields = ["id", "kind", "state", "done", "total", "error", "dataset", "system", "result"]
        read_only_fields = fields


class JobFilter(serializers.Serializer):
    dataset = serializers.IntegerField(required=False)
    kind = one_of(Job.Kind.values)
    state = one_of(Job.State.values)


class Jobs(MemberEndpoint):
    model, operations = Project, {"GET": READ}

    @extend_schema(summary="List the jobs", parameters=[JobFilter], responses=JobSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        return self.listed(JobSerializer, Job.objects.filter(**self.checked(JobFilter)).order_by("pk"))


class Cancel(MemberEndpoint):
    model, operations = Job, {"POST": STEER_JOB}

    @extend_schema(summary="Cancel a job", responses=JobSerializer)
    def post(self, request: Request, pk: int) -> Response:
        cancel_job(self.row)
        return self.shown(JobSerializer, self.row)


class Resume(MemberEndpoint):
    model, operations = Job, {"POST": STEER_JOB}

    @extend_schema(summary="Resume a cancelled or failed job", responses=JobSerializer)
    def post(self, request: Request, pk: int) -> Response:
        resume_job(self.row)
        return self.shown(JobSerializer, self.row)
