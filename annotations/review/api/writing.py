from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import ReadingSerializer
from annotations.datasets.api import SimplifierSerializer
from annotations.datasets.queries import project_config
from annotations.models import Project
from annotations.models.review import Abbreviation, Queue, Split
from annotations.operations import Role
from annotations.review.actions.writing import (
    accept_term,
    delete_split,
    import_notes,
    remove_abbreviation,
    set_abbreviations,
    split_references,
)
from annotations.review.api import queues
from annotations.review.api.queues import LanguageSerializer, QueueSettingsSerializer
from annotations.review.note_files import one_abbreviation, read_abbreviations
from annotations.review.queries.summary import queue_summary
from annotations.review.queries.writing import abbreviation_list, describe_split


class NotesSerializer(QueueSettingsSerializer, LanguageSerializer, SimplifierSerializer, ReadingSerializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    name = serializers.CharField(required=False)
    text_column = serializers.CharField(required=False)
    blank_lines = serializers.BooleanField(default=False)
    drafts = serializers.BooleanField(default=False)


class SplitSerializer(serializers.Serializer):
    seed = serializers.IntegerField(required=False)
    development_percent = serializers.IntegerField(required=False)
    without_drafts = serializers.BooleanField(required=False)


class AcceptSerializer(serializers.Serializer):
    term = serializers.CharField()
    replacement = serializers.CharField()


class AbbreviationSerializer(LanguageSerializer, ReadingSerializer):
    short = serializers.CharField(default="")
    senses = serializers.ListField(child=serializers.CharField(), default=list)
    file = serializers.FileField(required=False, allow_empty_file=True)


class Notes(MemberEndpoint):
    model, operations = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(NotesSerializer)
        settings = {name: given.pop(name) for name in SimplifierSerializer().get_fields() if name in given}
        drafts = project_config(language=given["language"], **settings) if given.pop("drafts") else None
        queue = import_notes(project=self.row, drafts=drafts, **given)
        return Response(queue_summary(queue), status=201)


class Splits(MemberEndpoint):
    model, operations = Queue, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        split = split_references(self.row, **self.checked(SplitSerializer))
        return Response(describe_split(split), status=201)


class OneSplit(MemberEndpoint):
    model, operations = Split, {"DELETE": Role.RESEARCHER}

    def delete(self, request: Request, pk: int) -> Response:
        delete_split(self.row)
        return Response(status=204)


class Accept(MemberEndpoint):
    model, operations = Queue, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        accept_term(self.row, **self.checked(AcceptSerializer))
        return Response(status=204)


class Abbreviations(MemberEndpoint):
    model, operations = Project, {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(abbreviation_list(self.checked(queues.LanguageSerializer)["language"]))

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(AbbreviationSerializer)
        if file := given.get("file"):
            senses = read_abbreviations(file)
        else:
            senses = one_abbreviation(given["short"], "|".join(given["senses"]))
        set_abbreviations(project=self.row, language=given["language"], senses=senses)
        return self.paged(abbreviation_list(given["language"]))


class OneAbbreviation(MemberEndpoint):
    model, operations = Abbreviation, {"DELETE": Role.RESEARCHER}

    def delete(self, request: Request, pk: int) -> Response:
        remove_abbreviation(self.row)
        return Response(status=204)
