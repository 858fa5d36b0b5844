"""The API for a Study's results, Pairs, exports and uploaded scores."""

from functools import partial

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api_input import PageSerializer, ReadingSerializer, SettingsSerializer
from annotations.core.schema import A_FILE, paged_schema_of, schema_of
from annotations.operations import READ
from annotations.results.analysis import UploadedScores, change_scores, uploaded_scores
from annotations.results.operations import CHANGE_SCORES, EXPORT_WITH_IDS, LIST_PAIRS, READ_GROUPS
from annotations.results.pairs import DescribedPair, describe_pairs, export_response, identified_response, study_pairs
from annotations.results.queries import AnswerResults, GroupedResults, StudyResults, grouped_results, study_results
from annotations.studies.api import StudyEndpoint


class Results(StudyEndpoint):
    operations = {"GET": READ}

    @extend_schema(
        summary="Read the gains, or the ranking, ratings or comprehension, with intervals",
        responses={200: schema_of(StudyResults | AnswerResults)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return Response(study_results(self.row))


class PairFilter(SettingsSerializer):
    settings = LIST_PAIRS.settings


class Pairs(StudyEndpoint):
    operations = {"GET": LIST_PAIRS}

    @extend_schema(
        summary="List the pairs with their votes",
        parameters=[PairFilter, PageSerializer],
        responses={200: paged_schema_of(DescribedPair)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(study_pairs(self.row, **self.checked(PairFilter)), partial(describe_pairs, self.row))


class GroupFilter(SettingsSerializer):
    settings = READ_GROUPS.settings


class Groups(StudyEndpoint):
    operations = {"GET": READ_GROUPS}

    @extend_schema(
        summary="Read the results by group of workers",
        parameters=[GroupFilter],
        responses={200: schema_of(GroupedResults)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return Response(grouped_results(self.row, **self.checked(GroupFilter)))


class Export(StudyEndpoint):
    operations = {"GET": READ}

    @extend_schema(summary="Download the judgements as csv, jsonl, or a table for an analysis", responses=A_FILE)
    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return export_response(self.row, kind)


class Identified(StudyEndpoint):
    operations = {"GET": EXPORT_WITH_IDS}

    @extend_schema(summary="Download the judgements with workers' own IDs", responses=A_FILE)
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        return identified_response(self.row)


class ScoresSerializer(ReadingSerializer):
    settings = CHANGE_SCORES.settings
    file = serializers.FileField(allow_empty_file=True, required=False)


class Scores(StudyEndpoint):
    operations = {"GET": READ, "POST": CHANGE_SCORES}

    @extend_schema(summary="See the names of the uploaded scores", responses={200: schema_of(UploadedScores)})
    def get(self, request: Request, pk: int) -> Response:
        return Response(uploaded_scores(self.row))

    @extend_schema(
        summary="Upload a file of scores, or remove one score",
        request=ScoresSerializer,
        responses={200: schema_of(UploadedScores)},
    )
    def post(self, request: Request, pk: int) -> Response:
        change_scores(self.row, **self.checked(ScoresSerializer))
        return Response(uploaded_scores(self.row))
