"""The routes into a Study that need no platform's API: links and files."""

from typing import Any

from django.http import HttpResponseBase
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import NamesField, ReadingSerializer, one_of
from annotations.crowds import entrances
from annotations.crowds.entrances import MAX_INVITATIONS, PANEL_SETTINGS
from annotations.crowds.imports.actions import import_judgements
from annotations.crowds.imports.columns import MEANINGS, ROLES, mapping_preview, read_judgement_table
from annotations.crowds.imports.files import to_judgements
from annotations.crowds.imports.old_studies import import_study
from annotations.crowds.mturk.batch_files import batch_response
from annotations.files.grid import Table
from annotations.models import Entrance, Project, Route, Study
from annotations.operations import Role
from simplifier.config import LANGUAGES


class PanelSerializer(serializers.ModelSerializer):
    paid = serializers.BooleanField(default=True)

    class Meta:
        model = Entrance
        fields = PANEL_SETTINGS


class InvitationsSerializer(serializers.Serializer):
    names = serializers.ListField(child=serializers.CharField(), max_length=MAX_INVITATIONS)


class EntranceSerializer(serializers.ModelSerializer):
    class Meta:
        model = Entrance
        fields = ["id", "route", "path", "path_with_id", "revoked", *PANEL_SETTINGS]


class MappingSerializer(ReadingSerializer):
    file = serializers.FileField(allow_empty_file=True)
    columns = NamesField(required=False, help_text=f"A JSON object of columns by role: {', '.join(ROLES)}.")
    answers = NamesField(required=False, help_text=f"A JSON object of meanings by answer: {', '.join(MEANINGS)}.")


class ImportSerializer(MappingSerializer):
    skip_unmatched = serializers.BooleanField(default=False)
    correct = serializers.BooleanField(default=False)


class OldStudySerializer(MappingSerializer):
    language = serializers.ChoiceField(list(LANGUAGES), default="en")


class EntranceFilter(serializers.Serializer):
    route = one_of([Route.PANEL.value, Route.INVITATION.value])
    revoked = serializers.BooleanField(required=False)


class Entrances(MemberEndpoint):
    model, operations = Study, {"GET": Role.RESEARCHER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        links = self.row.entrances.exclude(route=Route.PROLIFIC).filter(**self.checked(EntranceFilter))
        return self.listed(EntranceSerializer, links.order_by("pk"))

    def post(self, request: Request, pk: int) -> Response:
        panel = entrances.add_panel(study=self.row, **self.checked(PanelSerializer))
        return self.shown(EntranceSerializer, panel, 201)


class Invite(MemberEndpoint):
    model, operations = Study, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        links = entrances.invite(study=self.row, **self.checked(InvitationsSerializer))
        return self.shown(EntranceSerializer, links, 201, many=True)


class Revoke(MemberEndpoint):
    model, operations = Entrance, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        entrances.revoke_entrance(self.row)
        return self.shown(EntranceSerializer, self.row)


class BatchFiles(MemberEndpoint):
    model, operations = Study, {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> HttpResponseBase:
        return batch_response(self.row)


def _mapped(given: dict[str, Any]) -> tuple[Table, dict[str, str], dict[str, str]]:
    return read_judgement_table(given.pop("file")), given.pop("columns", {}), given.pop("answers", {})


class MappingPreview(MemberEndpoint):
    model, operations = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        return Response(mapping_preview(*_mapped(self.checked(MappingSerializer))))


class Import(MemberEndpoint):
    model, operations = Study, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(ImportSerializer)
        file = to_judgements(*_mapped(given))
        return Response(import_judgements(study=self.row, file=file, **given))


class OldStudy(MemberEndpoint):
    model, operations = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(OldStudySerializer)
        file = to_judgements(*_mapped(given))
        study, outcome = import_study(project=self.row, file=file, **given)
        return Response({"study": study.pk, **outcome})
