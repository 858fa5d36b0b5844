"""The routes into a Study that need no platform's API: links and files."""

from typing import Any

from django.http import HttpResponseBase
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.actions import entrances
from annotations.actions.imports import import_judgements
from annotations.actions.old_studies import import_study
from annotations.api.base import MemberEndpoint
from annotations.api.crowd import serializers
from annotations.api.filters import EntranceFilter
from annotations.downloads import batch_response
from annotations.files.grid import Table
from annotations.files.judgement_columns import mapping_preview, read_judgement_table
from annotations.files.judgements import to_judgements
from annotations.models import Entrance, Project, Role, Route, Study


class Entrances(MemberEndpoint):
    model, roles = Study, {"GET": Role.RESEARCHER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        links = self.row.entrances.exclude(route=Route.PROLIFIC).filter(**self.checked(EntranceFilter))
        return self.listed(serializers.EntranceSerializer, links.order_by("pk"))

    def post(self, request: Request, pk: int) -> Response:
        panel = entrances.add_panel(study=self.row, **self.checked(serializers.PanelSerializer))
        return self.shown(serializers.EntranceSerializer, panel, 201)


class Invite(MemberEndpoint):
    model, roles = Study, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        links = entrances.invite(study=self.row, **self.checked(serializers.InvitationsSerializer))
        return self.shown(serializers.EntranceSerializer, links, 201, many=True)


class Revoke(MemberEndpoint):
    model, roles = Entrance, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        entrances.revoke_entrance(self.row)
        return self.shown(serializers.EntranceSerializer, self.row)


class BatchFiles(MemberEndpoint):
    model, roles = Study, {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> HttpResponseBase:
        return batch_response(self.row)


def _mapped(given: dict[str, Any]) -> tuple[Table, dict[str, str], dict[str, str]]:
    return read_judgement_table(given.pop("file")), given.pop("columns", {}), given.pop("answers", {})


class MappingPreview(MemberEndpoint):
    model, roles = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        return Response(mapping_preview(*_mapped(self.checked(serializers.MappingSerializer))))


class Import(MemberEndpoint):
    model, roles = Study, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(serializers.ImportSerializer)
        file = to_judgements(*_mapped(given))
        return Response(import_judgements(study=self.row, file=file, **given))


class OldStudy(MemberEndpoint):
    model, roles = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(serializers.OldStudySerializer)
        file = to_judgements(*_mapped(given))
        study, outcome = import_study(project=self.row, file=file, **given)
        return Response({"study": study.pk, **outcome})
