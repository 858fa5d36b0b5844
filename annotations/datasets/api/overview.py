from functools import partial

from django.http import StreamingHttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import FileOrTextSerializer, NamesField, ReadingSerializer, Search, one_of
from annotations.core.deletion import delete_dataset
from annotations.datasets.actions.importing import import_dataset, name_from
from annotations.datasets.actions.systems import delete_system
from annotations.datasets.exports import dataset_response
from annotations.datasets.queries import sentences_of, with_outputs
from annotations.files.datasets import dataset_from, read_dataset_table, table_preview
from annotations.files.roles import guess_roles
from annotations.files.text import InputFile, Layout, Reading
from annotations.models import Dataset, Project, System
from annotations.operations import Role
from simplifier.config import LANGUAGES


class DatasetFilesSerializer(ReadingSerializer):
    takes_several_files = True
    file = serializers.FileField(
        allow_empty_file=True, required=False, help_text="Repeat it for files side by side, or for documents."
    )
    layout = serializers.ChoiceField([each.value for each in Layout], required=False)
    columns = NamesField(
        required=False, help_text='A JSON object of roles by name or position, such as {"text": "original"}.'
    )


class UploadSerializer(DatasetFilesSerializer):
    file = serializers.FileField(allow_empty_file=True)


class NewDatasetSerializer(DatasetFilesSerializer, FileOrTextSerializer):
    typed = "text"
    text = serializers.CharField(required=False, help_text="In place of a file: one original on each line.")
    name = serializers.CharField(max_length=200, required=False)
    language = serializers.ChoiceField(list(LANGUAGES), default="en")


class SystemSerializer(serializers.ModelSerializer):
    class Meta:
        model = System
        fields = ["id", "name", "kind", "ready", "config", "provenance", "scores"]


class DatasetSerializer(serializers.ModelSerializer):
    systems = SystemSerializer(many=True)

    class Meta:
        model = Dataset
        fields = ["id", "project", "name", "language", "size", "systems", "copy_scores", "created_at"]
        read_only_fields = fields


class DatasetFilter(serializers.Serializer):
    search = Search("name")
    language = one_of(LANGUAGES)


class SentenceFilter(serializers.Serializer):
    id = serializers.CharField(source="label", required=False)
    search = Search("text")
    flagged = serializers.CharField(required=False, help_text="A system whose output for the sentence has a flag.")


class Datasets(MemberEndpoint):
    model, operations = Project, {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        datasets = Dataset.objects.filter(ready=True, **self.checked(DatasetFilter))
        return self.listed(DatasetSerializer, datasets.prefetch_related("systems").order_by("pk"))

    def post(self, request: Request, pk: int) -> Response:
        upload = self.checked(NewDatasetSerializer)
        file = upload.get("file") or InputFile("Text.txt", upload["text"].encode(), self.reading or Reading())
        dataset = import_dataset(
            project=self.row,
            name=upload.get("name") or name_from(file.name),
            file=dataset_from(read_dataset_table(file), file.reading, upload.get("columns")),
            language=upload["language"],
        )
        return self.shown(DatasetSerializer, dataset, 201)


class UploadPreview(MemberEndpoint):
    model, operations = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        upload = self.checked(UploadSerializer)
        table = read_dataset_table(upload["file"])
        return Response(table_preview(table, guess_roles(table, upload.get("columns"))))


class OneDataset(MemberEndpoint):
    model, operations = Dataset, {"GET": Role.VIEWER, "DELETE": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.shown(DatasetSerializer, self.row)

    def delete(self, request: Request, pk: int) -> Response:
        delete_dataset(self.row)
        return Response(status=204)


class OneSystem(MemberEndpoint):
    model, operations = System, {"DELETE": Role.RESEARCHER}

    def delete(self, request: Request, pk: int) -> Response:
        delete_system(self.row)
        return Response(status=204)


class Sentences(MemberEndpoint):
    model, operations = Dataset, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> Response:
        chosen = self.checked(SentenceFilter)
        sentences = sentences_of(self.row, chosen.pop("flagged", None)).filter(**chosen)
        return self.paged(sentences, partial(with_outputs, self.row))


class DatasetExport(MemberEndpoint):
    model, operations = Dataset, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return dataset_response(self.row, kind)
