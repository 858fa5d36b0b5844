"""Running, trying and tuning the simplifier, and a Project's own terms."""

from django.http import StreamingHttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import Endpoint, MemberEndpoint
from annotations.core.api_input import FileOrTextSerializer, Search, one_of
from annotations.datasets.actions.systems import delete_run, recorded_config, start_simplifier
from annotations.datasets.actions.terms import add_terms, remove_term
from annotations.datasets.actions.trials import reading_view_response, start_trial, start_tuning
from annotations.datasets.queries import allowed_models, project_config, vocabulary_names
from annotations.datasets.term_files import given_terms
from annotations.jobs.api import JobSerializer
from annotations.models import Dataset, Job, Project, Term
from annotations.operations import Role
from simplifier.config import LANGUAGES, METHODS
from simplifier.errors import InputError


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
