from typing import Any

from django.http import HttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import ReadingSerializer
from annotations.datasets.actions.scores import remove_score, upload_scores
from annotations.datasets.api.overview import DatasetFilesSerializer, StudySerializer
from annotations.datasets.more_outputs import read_outputs
from annotations.models import Project, Role
from annotations.reports.publishing import file_response, filenames
from annotations.results.analysis import analyse_study, uploaded_score_names
from annotations.results.planner import plan_size
from annotations.studies.api import Step, StudyEndpoint
from annotations.studies.follow_ups import add_systems, require_extendable
from simplifier.errors import InputError
from simplifier.metrics.planner_settings import SETTINGS


class PlannerSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, Any]:
        kinds = dict.fromkeys(("pilot", "draft", "dataset"), int) | {
            name: setting.kind for name, setting in SETTINGS.items()
        }
        fields: dict[type, Any] = {int: serializers.IntegerField, float: serializers.FloatField}
        return {name: fields[kind](required=False) for name, kind in kinds.items()}


class ScoresSerializer(ReadingSerializer):
    file = serializers.FileField(allow_empty_file=True, required=False)
    remove = serializers.CharField(required=False)


class MoreSystemsSerializer(DatasetFilesSerializer):
    systems = serializers.ListField(child=serializers.CharField(), required=False)


class Planner(MemberEndpoint):
    model, roles = Project, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        return Response(plan_size(**self.checked(PlannerSerializer)))


class Analysis(StudyEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        results = analyse_study(self.row).results
        return Response(results | {"files": filenames(results)})


class Download(StudyEndpoint):
    def get(self, request: Request, pk: int, name: str, kind: str) -> HttpResponse:
        return file_response(self.row, f"{name}.{kind}")


class Share(Step):
    roles = {"POST": Role.OWNER}


class Scores(StudyEndpoint):
    roles = {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return Response({"scores": uploaded_score_names(self.row)})

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(ScoresSerializer)
        if len(given) != 1:
            raise InputError("Give either a file of scores, or the name of one to remove.")
        if "remove" in given:
            remove_score(self.row.dataset, given["remove"])
        else:
            upload_scores(self.row, given["file"])
        return self.get(request, pk)


class AddSystem(StudyEndpoint):
    roles = {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(MoreSystemsSerializer)
        require_extendable(self.row)
        file = given.get("file")
        outputs = file and read_outputs(self.row.dataset, file, file.reading, given.get("columns"))
        return self.shown(StudySerializer, add_systems(self.row, systems=given.get("systems", ()), file=outputs), 201)
