"""Parallel corpora. A setting that is left out gets its default from the action."""

from django.http import StreamingHttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import ReadingSerializer
from annotations.corpora import queries
from annotations.corpora.actions import dataset_from_corpus, delete_corpus, draw_batch, import_corpus
from annotations.corpora.files import read_corpus_file
from annotations.corpora.queries import corpus_response
from annotations.datasets.api import DatasetSerializer
from annotations.models import Project
from annotations.models.corpora import Corpus
from annotations.operations import Role
from annotations.review.api import LanguageSerializer


class CorpusSerializer(LanguageSerializer, ReadingSerializer):
    file = serializers.FileField(allow_empty_file=True)
    name = serializers.CharField(default="")
    rows = serializers.CharField(default="auto")
    method = serializers.CharField(required=False)
    unit = serializers.CharField(required=False)
    model = serializers.CharField(required=False)
    threshold = serializers.FloatField(required=False)
    presplit = serializers.BooleanField(required=False)


class BatchSerializer(serializers.Serializer):
    size = serializers.IntegerField(required=False)
    seed = serializers.IntegerField(required=False)
    collections = serializers.ListField(child=serializers.CharField(), required=False)
    min_score = serializers.FloatField(required=False)
    max_score = serializers.FloatField(required=False)
    unflagged = serializers.BooleanField(required=False)


class Corpora(MemberEndpoint):
    model, operations = Project, {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(queries.project_corpora(), lambda page: list(map(queries.describe_corpus, page)))

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(CorpusSerializer)
        file, name, rows = (given.pop(each) for each in ("file", "name", "rows"))
        settings, files = queries.offered_settings(**given), read_corpus_file(file, rows)
        corpus = import_corpus(project=self.row, name=name, files=files, settings=settings)
        return Response(queries.corpus_summary(corpus), status=202)


class OneCorpus(MemberEndpoint):
    model, operations = Corpus, {"GET": Role.VIEWER, "DELETE": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return Response(queries.corpus_summary(self.row))

    def delete(self, request: Request, pk: int) -> Response:
        delete_corpus(self.row)
        return Response(status=204)


class Batches(MemberEndpoint):
    model, operations = Corpus, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        return Response(queries.describe_batch(draw_batch(self.row, **self.checked(BatchSerializer))), status=201)


class Export(MemberEndpoint):
    model, operations = Corpus, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int, kind: str, unreviewed: bool = False) -> StreamingHttpResponse:
        return corpus_response(self.row, kind, unreviewed=unreviewed)


class MakeDataset(MemberEndpoint):
    model, operations = Corpus, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        return self.shown(DatasetSerializer, dataset_from_corpus(self.row), 201)
