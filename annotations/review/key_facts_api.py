"""The API for the key facts of a Dataset's originals."""

from collections.abc import Iterable
from typing import TypedDict

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import PageSerializer, ReadingSerializer, SettingsSerializer
from annotations.core.schema import A_FILE, NO_CONTENT, paged_schema_of, schema_of
from annotations.models import Dataset
from annotations.models.review import KeyFact
from annotations.operations import READ
from annotations.review.actions.key_facts import accept_key_fact, remove_key_fact, upload_key_facts, write_key_facts
from annotations.review.key_fact_tables import key_facts_response
from annotations.review.operations import ACCEPT_KEY_FACT, REMOVE_KEY_FACT, UPLOAD_KEY_FACTS, WRITE_KEY_FACTS
from annotations.review.queries.key_facts import DescribedKeyFact, describe_key_fact, key_facts_of, original_named


class AddedKeyFacts(TypedDict):
    """The key facts that were added. One that its original had already is not among them."""

    added: list[DescribedKeyFact]


class WriteFactsSerializer(SettingsSerializer):
    settings = WRITE_KEY_FACTS.settings


class UploadFactsSerializer(ReadingSerializer):
    settings = UPLOAD_KEY_FACTS.settings
    file = serializers.FileField(allow_empty_file=True)


class AcceptFactSerializer(SettingsSerializer):
    settings = ACCEPT_KEY_FACT.settings


def _added(facts: Iterable[KeyFact]) -> Response:
    return Response(AddedKeyFacts(added=list(map(describe_key_fact, facts))), status=201)


class KeyFacts(MemberEndpoint):
    model, operations = Dataset, {"GET": READ, "POST": WRITE_KEY_FACTS}

    @extend_schema(
        summary="List the key facts, with drafts that are not accepted yet",
        parameters=[PageSerializer],
        responses={200: paged_schema_of(DescribedKeyFact)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(key_facts_of(self.row), lambda page: list(map(describe_key_fact, page)))

    @extend_schema(
        summary="Add key facts to one original", request=WriteFactsSerializer, responses={201: schema_of(AddedKeyFacts)}
    )
    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(WriteFactsSerializer)
        return _added(write_key_facts(original_named(self.row, given["original"]), given["facts"]))


class UploadKeyFacts(MemberEndpoint):
    model, operations = Dataset, {"POST": UPLOAD_KEY_FACTS}

    @extend_schema(
        summary="Add a table of key facts", request=UploadFactsSerializer, responses={201: schema_of(AddedKeyFacts)}
    )
    def post(self, request: Request, pk: int) -> Response:
        return _added(upload_key_facts(self.row, **self.checked(UploadFactsSerializer)))


class ExportKeyFacts(MemberEndpoint):
    model, operations = Dataset, {"GET": READ}

    @extend_schema(summary="Download the key facts as a table that can be uploaded again", responses=A_FILE)
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        return key_facts_response(self.row)


class OneKeyFact(MemberEndpoint):
    model, operations = KeyFact, {"DELETE": REMOVE_KEY_FACT}

    @extend_schema(summary="Remove a key fact, or reject a draft", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        remove_key_fact(self.row)
        return Response(status=204)


class AcceptKeyFact(MemberEndpoint):
    model, operations = KeyFact, {"POST": ACCEPT_KEY_FACT}

    @extend_schema(
        summary="Accept a model's draft of a key fact",
        request=AcceptFactSerializer,
        responses={200: schema_of(DescribedKeyFact)},
    )
    def post(self, request: Request, pk: int) -> Response:
        accept_key_fact(self.row, **self.checked(AcceptFactSerializer))
        return Response(describe_key_fact(self.row))
