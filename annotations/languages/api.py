"""The API of a Project's tables of strings."""

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import PageSerializer, ReadingSerializer, SettingsSerializer
from annotations.core.schema import A_FILE, NO_CONTENT, paged_schema_of, schema_of
from annotations.core.transfers import attachment
from annotations.languages.actions import remove_strings, upload_strings
from annotations.languages.operations import DOWNLOAD_STRINGS, REMOVE_STRINGS, UPLOAD_STRINGS
from annotations.languages.queries import TableSummary, summary_of, table_summaries, table_to_fill
from annotations.models import Project, StringTable
from annotations.operations import READ
from simplifier.languages import language_code


class NewStringsSerializer(ReadingSerializer):
    """A filled-in table of strings."""

    settings = UPLOAD_STRINGS.settings
    file = serializers.FileField(allow_empty_file=True)


class StringsLanguageSerializer(SettingsSerializer):
    settings = DOWNLOAD_STRINGS.settings


class StringTables(MemberEndpoint):
    model, operations = Project, {"GET": READ, "POST": UPLOAD_STRINGS}

    @extend_schema(
        summary="List the project's tables of strings, with how many strings each lacks",
        parameters=[PageSerializer],
        responses={200: paged_schema_of(TableSummary)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.paged(table_summaries())

    @extend_schema(
        summary="Upload a table of strings for a language, in place of any earlier one",
        request=NewStringsSerializer,
        responses={200: schema_of(TableSummary)},
    )
    def post(self, request: Request, pk: int) -> Response:
        return Response(summary_of(upload_strings(project=self.row, **self.checked(NewStringsSerializer))))


class StringsToFill(MemberEndpoint):
    model, operations = Project, {"GET": DOWNLOAD_STRINGS}

    @extend_schema(
        summary="Download a language's table of strings to fill in",
        parameters=[StringsLanguageSerializer],
        responses=A_FILE,
    )
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        language = language_code(self.checked(StringsLanguageSerializer)["language"])
        return attachment(f"strings-{language}.csv", table_to_fill(self.row, language))


class OneStringTable(MemberEndpoint):
    model, operations = StringTable, {"DELETE": REMOVE_STRINGS}

    @extend_schema(summary="Remove a table of strings", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        remove_strings(self.row)
        return Response(status=204)
