"""Running, trying and tuning the simplifier, and a Project's own terms."""

from functools import partial

from django.http import StreamingHttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import Endpoint, MemberEndpoint
from annotations.core.api_input import FileOrTextSerializer, NamesField, ReadingSerializer, Search, one_of
from annotations.core.erasure import delete_dataset
from annotations.datasets.actions.importing import import_dataset, name_from
from annotations.datasets.actions.simplifying import (
    add_terms,
    delete_run,
    delete_system,
    reading_view_response,
    recorded_config,
    remove_term,
    start_simplifier,
    start_trial,
    start_tuning,
)
from annotations.datasets.queries import (
    allowed_models,
    dataset_response,
    project_config,
    sentences_of,
    vocabulary_names,
    with_outputs,
)
from annotations.datasets.term_files import given_terms
from annotations.files.datasets import dataset_from, read_dataset_table, table_preview
from annotations.files.roles import guess_roles
from annotations.files.text import InputFile, Layout, Reading
from annotations.jobs.api import JobSerializer
from annotations.models import Dataset, Job, Project, System, Term
from annotations.operations import Role
from simplifier.config import LANGUAGES, METHODS
from simplifier.errors import InputError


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


class SimplifierSerializer(serializers.Serializer):
    method = serializers.CharField(required=False)
    model = serializers.CharField(required=False)
    alpha = serializers.FloatField(required=False)
    max_rounds = serializers.IntegerField(required=False)
    vocabularies = serializers.ListField(child=serializers.CharField(), max_length=20, required=False)
    keep_term = serializers.BooleanField(required=False)
    explain_inline = serializers.BooleanField(required=False)
    prompt = serializers.CharField(max_length=5000, required=False)


class RunSerializer(SimplifierSerializer):
    name = serializers.CharField(max_length=190, required=False)
    like = serializers.IntegerField(required=False, help_text="The ID of a system whose settings to repeat.")


class TrialSerializer(SimplifierSerializer):
    text = serializers.CharField(trim_whitespace=False)
    language = serializers.ChoiceField(list(LANGUAGES), default="en")


class TermSerializer(serializers.ModelSerializer):
    class Meta:
        model = Term
        fields = ["id", "language", "term", "replacement"]
        read_only_fields = fields


class NewTermsSerializer(FileOrTextSerializer):
    typed = "term"
    term = serializers.CharField(required=False)
    replacement = serializers.CharField(allow_blank=True, default="", help_text="Blank blocks the term.")
    language = serializers.ChoiceField(list(LANGUAGES), default="en")


class TermFilter(serializers.Serializer):
    search = Search("term")
    language = one_of(LANGUAGES)


class Catalogue(Endpoint):
    def get(self, request: Request) -> Response:
        return Response({"methods": METHODS, "models": allowed_models(), "vocabularies": vocabulary_names()})


class Run(MemberEndpoint):
    model, operations = Dataset, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        settings = self.checked(RunSerializer, partial=True)
        name, like = settings.pop("name", ""), settings.pop("like", None)
        if like and settings:
            raise InputError("`like` repeats a system's settings, so it takes no others.")
        config = recorded_config(like) if like else project_config(language=self.row.language, **settings)
        return self.shown(JobSerializer, start_simplifier(dataset=self.row, name=name, config=config), 202)


class Tune(MemberEndpoint):
    model, operations = Dataset, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        config = project_config(language=self.row.language, **self.checked(SimplifierSerializer))
        return self.shown(JobSerializer, start_tuning(dataset=self.row, config=config), 202)


class Trial(MemberEndpoint):
    model, operations = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        return self.shown(JobSerializer, start_trial(project=self.row, **self.checked(TrialSerializer)), 202)


class OneJob(MemberEndpoint):
    model, operations = Job, {"GET": Role.VIEWER, "DELETE": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.shown(JobSerializer, self.row)

    def delete(self, request: Request, pk: int) -> Response:
        delete_run(self.row)
        return Response(status=204)


class ReadingView(MemberEndpoint):
    model, operations = Job, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        return reading_view_response(self.row)


class Terms(MemberEndpoint):
    model, operations = Project, {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.listed(TermSerializer, Term.objects.filter(**self.checked(TermFilter)))

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(NewTermsSerializer)
        table = given_terms(given, given.get("file"))
        cautions = add_terms(project=self.row, language=given["language"], terms=table.terms)
        response = self.listed(TermSerializer, Term.objects.all())
        response.data |= {"left_out": table.left_out, "cautions": cautions}
        return response


class OneTerm(MemberEndpoint):
    model, operations = Term, {"DELETE": Role.RESEARCHER}

    def delete(self, request: Request, pk: int) -> Response:
        remove_term(self.row)
        return Response(status=204)
