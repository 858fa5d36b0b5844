from django.http import StreamingHttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.actions.review.notes import import_notes, remove_abbreviation, set_abbreviations
from annotations.api.review import serializers
from annotations.core.api import MemberEndpoint
from annotations.core.downloads import dataset_response
from annotations.datasets.api.overview import SimplifierSerializer
from annotations.files.abbreviations import one_abbreviation, read_abbreviations
from annotations.models import Dataset, Project, Role
from annotations.models.review import Abbreviation, Queue, Split
from annotations.queries.catalogue import project_config
from annotations.queries.review.references import describe_split
from annotations.review.actions.writing import accept_term, delete_split, split_references
from annotations.review.queries.summary import queue_summary
from annotations.review.queries.writing import abbreviation_list


class Notes(MemberEndpoint):
    model, roles = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(serializers.NotesSerializer)
        settings = {name: given.pop(name) for name in SimplifierSerializer().get_fields() if name in given}
        drafts = project_config(language=given["language"], **settings) if given.pop("drafts") else None
        queue = import_notes(project=self.row, drafts=drafts, **given)
        return Response(queue_summary(queue), status=201)


class Splits(MemberEndpoint):
    model, roles = Queue, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        split = split_references(self.row, **self.checked(serializers.SplitSerializer))
        return Response(describe_split(split), status=201)


class OneSplit(MemberEndpoint):
    model, roles = Split, {"DELETE": Role.RESEARCHER}

    def delete(self, request: Request, pk: int) -> Response:
        delete_split(self.row)
        return Response(status=204)


class Accept(MemberEndpoint):
    model, roles = Queue, {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        accept_term(self.row, **self.checked(serializers.AcceptSerializer))
        return Response(status=204)


class DatasetExport(MemberEndpoint):
    model, roles = Dataset, {"GET": Role.VIEWER}

    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return dataset_response(self.row, kind)


class Abbreviations(MemberEndpoint):
    model, roles = Project, {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.paged(abbreviation_list(self.checked(serializers.LanguageSerializer)["language"]))

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(serializers.AbbreviationSerializer)
        if file := given.get("file"):
            senses = read_abbreviations(file)
        else:
            senses = one_abbreviation(given["short"], "|".join(given["senses"]))
        set_abbreviations(project=self.row, language=given["language"], senses=senses)
        return self.paged(abbreviation_list(given["language"]))


class OneAbbreviation(MemberEndpoint):
    model, roles = Abbreviation, {"DELETE": Role.RESEARCHER}

    def delete(self, request: Request, pk: int) -> Response:
        remove_abbreviation(self.row)
        return Response(status=204)
