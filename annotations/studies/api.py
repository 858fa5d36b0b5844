from collections.abc import Callable
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.access import role_of
from annotations.core.api import MemberEndpoint
from annotations.core.api_input import Search, one_of
from annotations.datasets.actions.importing import read_outputs
from annotations.datasets.api import DatasetFilesSerializer
from annotations.models import Dataset, Project, Study
from annotations.operations import Role
from annotations.studies import actions
from annotations.studies.actions import SETTINGS
from annotations.studies.follow_ups import add_systems, require_extendable
from annotations.studies.plan import plan_study, preview


class ReuseField(serializers.ListField):
    """The IDs of the closed studies to reuse. `false` is none, and `true` doesn't say whose answers are wanted."""

    child = serializers.IntegerField()

    def to_internal_value(self, data: Any) -> Any:
        if data is True:
            raise serializers.ValidationError("Give the IDs of the closed studies to reuse, such as [3].")
        return super().to_internal_value([] if data in (False, ["false"], ["False"]) else data)


class StudySettingsSerializer(serializers.ModelSerializer):
    systems = serializers.ListField(child=serializers.CharField(), required=False)
    cleanup = serializers.BooleanField(required=False)
    reuse = ReuseField(required=False, max_length=100, help_text="The IDs of closed studies whose judgements to reuse.")

    class Meta:
        model = Study
        fields = [*SETTINGS, "systems", "cleanup", "reuse"]


class StudySerializer(serializers.ModelSerializer):
    systems: serializers.Field = serializers.SlugRelatedField("name", many=True, read_only=True)
    pairs = serializers.IntegerField(source="pair_count")
    judge_path = serializers.SerializerMethodField()
    report_path = serializers.SerializerMethodField()

    class Meta:
        model = Study
        fields = [
            *("id", "project", "dataset", "state", "systems", "pairs", "judge_path", "report_path"),
            *(*SETTINGS, "cleanup", "reuse", "simulated", "cleared_at"),
        ]
        read_only_fields = fields

    def get_judge_path(self, study: Study) -> str | None:
        # Whoever has the link can add judgements, which is more than a viewer may do.
        return study.judge_path if self._is_researcher(study) and not study.simulated else None

    def get_report_path(self, study: Study) -> str | None:
        return study.report_path if study.report_path and self._is_researcher(study) else None

    def _is_researcher(self, study: Study) -> bool:
        role = role_of(self.context["request"].user, study.project_id)
        return bool(role and role.includes(Role.RESEARCHER))


class ClearanceSerializer(serializers.Serializer):
    digest = serializers.CharField(help_text="From the preview.")


class StudyFilter(serializers.Serializer):
    search = Search("name")
    state = one_of(Study.State.values)
    simulated = serializers.BooleanField(required=False)


class StudyList(MemberEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        chosen = Study.objects.filter(**{str(self.model._meta.model_name): pk}, **self.checked(StudyFilter))
        return self.listed(StudySerializer, chosen.prefetch_related("systems", "reuse").order_by("pk"))


class ProjectStudies(StudyList):
    model, operations = Project, {"GET": Role.VIEWER}


class Studies(StudyList):
    model, operations = Dataset, {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        # Without `partial`, a form post that leaves out a yes-or-no setting would switch it off.
        settings = self.checked(StudySettingsSerializer, partial=True)
        return self.shown(StudySerializer, actions.create_study(dataset=self.row, **settings), 201)


class StudyEndpoint(MemberEndpoint):
    model, operations = Study, {"GET": Role.VIEWER}


class OneStudy(StudyEndpoint):
    operations = {"GET": Role.VIEWER, "PATCH": Role.RESEARCHER, "DELETE": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.shown(StudySerializer, self.row)

    def patch(self, request: Request, pk: int) -> Response:
        actions.update_draft(self.row, **self.checked(StudySettingsSerializer, partial=True))
        return self.get(request, pk)

    def delete(self, request: Request, pk: int) -> Response:
        actions.delete_draft(self.row)
        return Response(status=204)


class Preview(StudyEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        return Response(preview(self.row, plan_study(self.row)))


class Clear(StudyEndpoint):
    operations = {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        actions.clear_study(self.row, owner=self.user, **self.checked(ClearanceSerializer))
        return self.shown(StudySerializer, self.row)


class Step(StudyEndpoint):
    operations = {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int, action: Callable[[Study], None]) -> Response:
        action(self.row)
        return self.shown(StudySerializer, self.row)


class MoreSystemsSerializer(DatasetFilesSerializer):
    systems = serializers.ListField(child=serializers.CharField(), required=False)


class AddSystem(StudyEndpoint):
    operations = {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(MoreSystemsSerializer)
        require_extendable(self.row)
        file = given.get("file")
        outputs = file and read_outputs(self.row.dataset, file, file.reading, given.get("columns"))
        return self.shown(StudySerializer, add_systems(self.row, systems=given.get("systems", ()), file=outputs), 201)
