from functools import partial
from typing import Any

from django.http import HttpResponseBase, StreamingHttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import ReadingSerializer, one_of
from annotations.core.rows import MAX_SEARCH_CHARACTERS
from annotations.datasets.actions.scores import remove_score, upload_scores
from annotations.models import Project, Study
from annotations.operations import Role
from annotations.results.analysis import uploaded_score_names
from annotations.results.pairs import ORDERS, describe_pairs, export_response, identified_response, study_pairs
from annotations.results.planner import plan_size
from annotations.results.queries import GROUPINGS, group_results, mean_ratings, study_results
from annotations.studies.api import StudyEndpoint
from simplifier.errors import InputError
from simplifier.metrics.planner_settings import SETTINGS


class PairFilter(serializers.Serializer):
    system = serializers.CharField(required=False, help_text="The name of one of the study's systems.")
    search = serializers.CharField(
        required=False, max_length=MAX_SEARCH_CHARACTERS, help_text="Words that are all in the pair's texts."
    )
    order = one_of(ORDERS)


class GroupFilter(serializers.Serializer):
    by = serializers.ChoiceField(list(GROUPINGS), default="training")


class Results(StudyEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        return Response(study_results(self.row))


class Pairs(StudyEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        chosen = self.checked(PairFilter)
        if "system" in chosen and not self.row.systems.filter(name=chosen["system"]).exists():
            raise InputError(f"The study has no system named {chosen['system']}.")
        return self.paged(study_pairs(self.row, **chosen), partial(describe_pairs, self.row))


class Export(StudyEndpoint):
    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return export_response(self.row, kind)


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


class Planner(MemberEndpoint):
    model, operations = Project, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        return Response(plan_size(**self.checked(PlannerSerializer)))


class Scores(StudyEndpoint):
    operations = {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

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


class Groups(MemberEndpoint):
    model, operations = Study, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        groups = group_results(self.row, **self.checked(GroupFilter))
        return Response({"simulated": self.row.simulated, "groups": groups, "ratings": mean_ratings(self.row)})


class Identified(MemberEndpoint):
    model, operations = Study, {"GET": Role.OWNER}

    def get(self, request: Request, pk: int) -> HttpResponseBase:
        return identified_response(self.row)
