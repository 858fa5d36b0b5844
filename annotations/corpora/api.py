"""The API for parallel corpora."""

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import PageSerializer, ReadingSerializer, SettingsSerializer
from annotations.core.schema import A_FILE, NO_CONTENT, paged_schema_of, schema_of
from annotations.corpora import queries
from annotations.corpora.actions import dataset_from_corpus, delete_corpus, draw_batch, import_upload
from annotations.corpora.operations import DELETE_CORPUS, DRAW_BATCH, IMPORT_CORPUS, MAKE_DATASET
from annotations.corpora.slow import DELETING_CORPUS, IMPORTING_CORPUS
from annotations.datasets.api import DatasetSerializer
from annotations.models import Project
from annotations.models.corpora import Corpus
from annotations.operations import READ


class CorpusSerializer(ReadingSerializer):
    settings = IMPORT_CORPUS.settings
    file = serializers.FileField(allow_empty_file=True)


class BatchSerializer(SettingsSerializer):
    settings = DRAW_BATCH.settings


class Corpora(MemberEndpoint):
    model, operations = Project, {"GET": READ, "POST": IMPORT_CORPUS}

    @extend_schema(
        summary="List the corpora",
        parameters=[PageSerializer],
        responses={200: paged_schema_of(queries.CorpusDescription)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(queries.project_corpora(), lambda page: list(map(queries.describe_corpus, page)))

    @extend_schema(
        summary="Import professional and lay documents, and start aligning them",
        request=CorpusSerializer,
        responses={202: schema_of(queries.CorpusSummary)},
    )
    @IMPORTING_CORPUS.api
    def post(self, request: Request, pk: int) -> Response:
        return Response(queries.corpus_summary(import_upload(self.row, **self.checked(CorpusSerializer))), status=202)


class OneCorpus(MemberEndpoint):
    model, operations = Corpus, {"GET": READ, "DELETE": DELETE_CORPUS}

    @extend_schema(summary="Read a corpus's progress and figures", responses={200: schema_of(queries.CorpusSummary)})
    def get(self, request: Request, pk: int) -> Response:
        return Response(queries.corpus_summary(self.row))

    @extend_schema(summary="Delete a corpus", responses=NO_CONTENT)
    @DELETING_CORPUS.api
    def delete(self, request: Request, pk: int) -> Response:
        delete_corpus(self.row)
        return Response(status=204)


class Batches(MemberEndpoint):
    model, operations = Corpus, {"POST": DRAW_BATCH}

    @extend_schema(
        summary="Draw a batch of links for review",
        request=BatchSerializer,
        responses={201: schema_of(queries.BatchDescription)},
    )
    def post(self, request: Request, pk: int) -> Response:
        return Response(queries.describe_batch(draw_batch(self.row, **self.checked(BatchSerializer))), status=201)


class AcceptedPairs(MemberEndpoint):
    model, operations = Corpus, {"GET": READ}

    @extend_schema(summary="Download the accepted pairs as tsv or jsonl", responses=A_FILE)
    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return queries.corpus_response(self.row, kind)


class UnreviewedLinks(MemberEndpoint):
    model, operations = Corpus, {"GET": READ}

    @extend_schema(summary="Download the unreviewed links as tsv or jsonl", responses=A_FILE)
    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return queries.corpus_response(self.row, kind, unreviewed=True)


class MakeDataset(MemberEndpoint):
    model, operations = Corpus, {"POST": MAKE_DATASET}

    @extend_schema(summary="Make a dataset of the accepted pairs", responses={201: DatasetSerializer})
    def post(self, request: Request, pk: int) -> Response:
        return self.shown(DatasetSerializer, dataset_from_corpus(self.row), 201)
