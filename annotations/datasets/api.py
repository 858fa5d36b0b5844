"""The API for Datasets, their Systems, the simplifier's Jobs and a Project's own terms."""

from functools import partial
from typing import TypedDict

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import Endpoint, MemberEndpoint
from annotations.core.api_input import (
    FileOrTextSerializer,
    NamesField,
    PageSerializer,
    ReadingSerializer,
    Search,
    SettingsSerializer,
    one_of,
)
from annotations.core.erasure import delete_dataset
from annotations.core.schema import A_FILE, NO_CONTENT, json_field, paged_schema_of, schema_of
from annotations.datasets.actions.checking import start_checks
from annotations.datasets.actions.importing import import_dataset, name_from
from annotations.datasets.actions.simplifying import (
    add_terms,
    delete_run,
    delete_system,
    remove_term,
    start_simplifier,
    start_trial,
    start_tuning,
)
from annotations.datasets.fact_checks import CheckStatus, check_status, described
from annotations.datasets.findings import CheckedOutput
from annotations.datasets.operations import (
    ADD_TERMS,
    CHECK_FACTS,
    DELETE_DATASET,
    DELETE_RUN,
    DELETE_SYSTEM,
    IMPORT,
    READ_FLAGS,
    READ_SENTENCES,
    REMOVE_TERM,
    RUN,
    TRIAL_TEXT,
    TRY,
    TUNE,
)
from annotations.datasets.queries import (
    SentenceWithOutputs,
    allowed_models,
    dataset_response,
    flags_response,
    listed_outputs,
    may_read_keys,
    project_config,
    reading_view_response,
    run_config,
    sentences_of,
    vocabulary_names,
    with_outputs,
)
from annotations.datasets.slow import DELETING_DATASET, IMPORTING_SENT_TABLE
from annotations.datasets.term_files import LeftOut, given_terms
from annotations.files.datasets import TablePreview, dataset_from, read_dataset_table, table_preview
from annotations.files.roles import guess_roles
from annotations.files.text import InputFile, Layout, Reading
from annotations.jobs.api import JobSerializer
from annotations.models import Dataset, Job, Project, System, Term
from annotations.models.datasets import StoredScores, SystemConfig, SystemProvenance
from annotations.operations import READ
from simplifier.config import LANGUAGES, METHODS
from simplifier.errors import InputError
from simplifier.languages import language_code


class DatasetFilesSerializer(ReadingSerializer):
    """The files that hold a dataset or more of its outputs, and how to read them."""

    takes_several_files = True
    file = serializers.FileField(
        allow_empty_file=True, required=False, help_text="Repeat it for files side by side, or for documents."
    )
    layout = serializers.ChoiceField([each.value for each in Layout], required=False)
    columns = NamesField(
        required=False, help_text='A JSON object of roles by name or position, such as {"text": "original"}.'
    )


class DatasetPreviewSerializer(DatasetFilesSerializer):
    file = serializers.FileField(allow_empty_file=True)


class NewDatasetSerializer(DatasetFilesSerializer, FileOrTextSerializer):
    settings = IMPORT.settings
    typed = "text"
    text = serializers.CharField(required=False, help_text="In place of a file: one original on each line.")


class SystemSerializer(serializers.ModelSerializer):
    config = json_field(schema_of(SystemConfig))
    provenance = json_field(schema_of(SystemProvenance))
    scores = json_field(schema_of(StoredScores), allow_null=True)

    class Meta:
        model = System
        fields = ["id", "name", "kind", "ready", "config", "provenance", "scores"]


class DatasetSerializer(serializers.ModelSerializer):
    systems = SystemSerializer(many=True)
    copy_scores = json_field(schema_of(StoredScores), allow_null=True)

    class Meta:
        model = Dataset
        fields = ["id", "project", "name", "language", "size", "systems", "copy_scores", "created_at"]
        read_only_fields = fields


class DatasetFilter(serializers.Serializer):
    search = Search("name")
    language = serializers.CharField(required=False)

    def validate_language(self, typed: str) -> str:
        try:
            return language_code(typed)
        except InputError as error:
            raise serializers.ValidationError(str(error)) from None


class SentenceFilter(SettingsSerializer):
    settings = READ_SENTENCES.settings
    id = serializers.CharField(source="label", required=False)
    search = Search("text")


class Datasets(MemberEndpoint):
    model, operations = Project, {"GET": READ, "POST": IMPORT}

    @extend_schema(
        summary="List the datasets", parameters=[DatasetFilter], responses={200: DatasetSerializer(many=True)}
    )
    def get(self, request: Request, pk: int) -> Response:
        datasets = Dataset.objects.filter(ready=True, **self.checked(DatasetFilter))
        return self.listed(DatasetSerializer, datasets.prefetch_related("systems").order_by("pk"))

    @extend_schema(
        summary="Import a dataset from a file or from text",
        request=NewDatasetSerializer,
        responses={201: DatasetSerializer},
    )
    @IMPORTING_SENT_TABLE.api
    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(NewDatasetSerializer)
        if "file" in given:
            file = given.pop("file")
        else:
            file = InputFile("Text.txt", given.pop("text").encode(), self.reading or Reading())
        contents = dataset_from(read_dataset_table(file), file.reading, given.pop("columns", None))
        given.setdefault("name", name_from(file.name))
        return self.shown(DatasetSerializer, import_dataset(project=self.row, file=contents, **given), 201)


class UploadPreview(MemberEndpoint):
    model, operations = Project, {"POST": IMPORT}

    @extend_schema(
        summary="See a file's columns and their roles, without importing it",
        request=DatasetPreviewSerializer,
        responses={200: schema_of(TablePreview)},
    )
    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(DatasetPreviewSerializer)
        table = read_dataset_table(given["file"])
        return Response(table_preview(table, guess_roles(table, given.get("columns"))))


class OneDataset(MemberEndpoint):
    model, operations = Dataset, {"GET": READ, "DELETE": DELETE_DATASET}

    @extend_schema(summary="Read a dataset, with its systems and their scores", responses={200: DatasetSerializer})
    def get(self, request: Request, pk: int) -> Response:
        return self.shown(DatasetSerializer, self.row)

    @extend_schema(summary="Delete a dataset that no opened study or expert review uses", responses=NO_CONTENT)
    @DELETING_DATASET.api
    def delete(self, request: Request, pk: int) -> Response:
        delete_dataset(self.row)
        return Response(status=204)


class OneSystem(MemberEndpoint):
    model, operations = System, {"DELETE": DELETE_SYSTEM}

    @extend_schema(summary="Delete a system that no study or expert review uses", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        delete_system(self.row)
        return Response(status=204)


class Sentences(MemberEndpoint):
    model, operations = Dataset, {"GET": READ_SENTENCES}

    @extend_schema(
        summary="List the sentences, with every system's output",
        parameters=[SentenceFilter, PageSerializer],
        responses={200: paged_schema_of(SentenceWithOutputs)},
    )
    def get(self, request: Request, pk: int) -> Response:
        chosen = self.checked(SentenceFilter)
        sentences = sentences_of(self.row, chosen.pop("flagged", None)).filter(**chosen)
        return self.paged(sentences, partial(with_outputs, self.row, with_keys=may_read_keys(self.row)))


class DatasetExport(MemberEndpoint):
    model, operations = Dataset, {"GET": READ}

    @extend_schema(summary="Download a dataset as csv or jsonl", responses=A_FILE)
    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return dataset_response(self.row, kind)


class FactCheckSerializer(SettingsSerializer):
    """Which outputs get the full check of facts. By default, those that have not had it."""

    settings = CHECK_FACTS.settings


class FlagFilter(SettingsSerializer):
    settings = READ_FLAGS.settings


class FactCheck(MemberEndpoint):
    model, operations = Dataset, {"GET": READ, "POST": CHECK_FACTS}

    @extend_schema(
        summary="Read the progress of the check of facts, and each system's share of flagged outputs",
        responses={200: schema_of(CheckStatus)},
    )
    def get(self, request: Request, pk: int) -> Response:
        return Response(check_status(self.row))

    @extend_schema(
        summary="Start or resume the full check of facts",
        request=FactCheckSerializer,
        responses={202: schema_of(CheckStatus)},
    )
    def post(self, request: Request, pk: int) -> Response:
        start_checks(self.row, **self.checked(FactCheckSerializer))
        return Response(check_status(self.row), status=202)


class Flags(MemberEndpoint):
    model, operations = Dataset, {"GET": READ_FLAGS}

    @extend_schema(
        summary="List the outputs that may change a fact, the most suspect of each system first",
        parameters=[FlagFilter, PageSerializer],
        responses={200: paged_schema_of(CheckedOutput)},
    )
    def get(self, request: Request, pk: int) -> Response:
        outputs = listed_outputs(self.row, **self.checked(FlagFilter))
        return self.paged(outputs, lambda page: [described(each) for each in page])


class FlagsExport(MemberEndpoint):
    model, operations = Dataset, {"GET": READ_FLAGS}

    @extend_schema(summary="Download the flags as csv or jsonl", responses=A_FILE)
    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return flags_response(self.row, kind)


class SimplifierRunSerializer(SettingsSerializer):
    """The settings of a run. Give either `like` or the simplifier's settings."""

    settings = RUN.settings


class TuningSerializer(SettingsSerializer):
    """The settings with which each α is tried."""

    settings = TUNE.settings


class TrialSerializer(SettingsSerializer):
    """A text, and the settings with which to simplify it."""

    settings = TRY.settings
    # The offsets in the result count from the start of the text as it was sent.
    text = serializers.CharField(trim_whitespace=False, help_text=TRIAL_TEXT.description)


class Offered(TypedDict):
    """What this server can run. `methods` has a description under each name."""

    methods: dict[str, str]
    models: list[str]
    vocabularies: list[str]


class Catalogue(Endpoint):
    @extend_schema(summary="See the methods, models and vocabularies on offer", responses={200: schema_of(Offered)})
    def get(self, request: Request) -> Response:
        return Response(Offered(methods=METHODS, models=allowed_models(), vocabularies=vocabulary_names()))


class Run(MemberEndpoint):
    model, operations = Dataset, {"POST": RUN}

    @extend_schema(
        summary="Start a job that simplifies a dataset into a new system",
        request=SimplifierRunSerializer,
        responses={202: JobSerializer},
    )
    def post(self, request: Request, pk: int) -> Response:
        settings = self.checked(SimplifierRunSerializer)
        name = settings.pop("name", "")
        job = start_simplifier(dataset=self.row, name=name, config=run_config(self.row, **settings))
        return self.shown(JobSerializer, job, 202)


class Tune(MemberEndpoint):
    model, operations = Dataset, {"POST": TUNE}

    @extend_schema(
        summary="Start a job that chooses α by SARI", request=TuningSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, pk: int) -> Response:
        config = project_config(language=self.row.language, **self.checked(TuningSerializer))
        return self.shown(JobSerializer, start_tuning(dataset=self.row, config=config), 202)


class Trial(MemberEndpoint):
    model, operations = Project, {"POST": TRY}

    @extend_schema(
        summary="Start a job that simplifies one text", request=TrialSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, pk: int) -> Response:
        return self.shown(JobSerializer, start_trial(project=self.row, **self.checked(TrialSerializer)), 202)


class OneJob(MemberEndpoint):
    model, operations = Job, {"GET": READ, "DELETE": DELETE_RUN}

    @extend_schema(summary="Read a job's progress, and the result of a trial or tuning", responses={200: JobSerializer})
    def get(self, request: Request, pk: int) -> Response:
        return self.shown(JobSerializer, self.row)

    @extend_schema(summary="Remove a failed or cancelled run of the simplifier", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        delete_run(self.row)
        return Response(status=204)


class ReadingView(MemberEndpoint):
    model, operations = Job, {"GET": READ}

    @extend_schema(summary="Download the reading view of a finished trial, as one HTML file", responses=A_FILE)
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        return reading_view_response(self.row)


class TermSerializer(serializers.ModelSerializer):
    class Meta:
        model = Term
        fields = ["id", "language", "term", "replacement"]
        read_only_fields = fields


class NewTermsSerializer(FileOrTextSerializer):
    """One term, or a file with a table of terms and replacements."""

    settings = ADD_TERMS.settings
    typed = "term"


class AddedTermsSerializer(serializers.Serializer):
    """A page of all the project's terms, with what there is to say about the new ones."""

    count = serializers.IntegerField()
    next = serializers.URLField(allow_null=True)
    previous = serializers.URLField(allow_null=True)
    results = TermSerializer(many=True)
    left_out = json_field(schema_of(list[LeftOut]))
    cautions = serializers.ListField(child=serializers.CharField(), help_text="Where a new term won't be used.")


class TermFilter(serializers.Serializer):
    search = Search("term")
    language = one_of(LANGUAGES)


class Terms(MemberEndpoint):
    model, operations = Project, {"GET": READ, "POST": ADD_TERMS}

    @extend_schema(
        summary="List the project's own terms", parameters=[TermFilter], responses={200: TermSerializer(many=True)}
    )
    def get(self, request: Request, pk: int) -> Response:
        return self.listed(TermSerializer, Term.objects.filter(**self.checked(TermFilter)))

    @extend_schema(
        summary="Add or block a term, or add a table of terms; `left_out` names its unusable rows",
        request=NewTermsSerializer,
        parameters=[PageSerializer],
        responses={200: AddedTermsSerializer},
    )
    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(NewTermsSerializer)
        table = given_terms(given.pop("file", None), given.pop("term", ""), given.pop("replacement", ""))
        cautions = add_terms(project=self.row, terms=table.terms, **given)
        response = self.listed(TermSerializer, Term.objects.all())
        response.data |= {"left_out": table.left_out, "cautions": cautions}
        return response


class OneTerm(MemberEndpoint):
    model, operations = Term, {"DELETE": REMOVE_TERM}

    @extend_schema(summary="Remove a term", responses=NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        remove_term(self.row)
        return Response(status=204)
