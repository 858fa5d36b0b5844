"""The routes into a Study that need no platform's API: links and files."""

from typing import Any

from django.http import HttpResponseBase
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.filters import EntranceFilter
from annotations.core.api import MemberEndpoint
from annotations.core.downloads import batch_response
from annotations.crowds import entrances
from annotations.crowds.api import recruitments
from annotations.crowds.imports.actions import import_judgements
from annotations.crowds.imports.columns import mapping_preview, read_judgement_table
from annotations.crowds.imports.files import to_judgements
from annotations.crowds.imports.old_studies import import_study
from annotations.files.grid import Table
from annotations.models import Entrance, Project, Role, Route, Study


class Entrances(MemberEndpoint):
    model, roles = Study, {"GET": Role.RESEARCHER, "POST": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        links = self.row.entrances.exclude(route=Route.PROLIFIC).filter(**self.checked(EntranceFilter))
        return self.listed(recruitments.EntranceSerializer, links.order_by("pk"))

    def post(self, request: Request, pk: int) -> Response:
        panel = entrances.add_panel(study=self.row, **self.checked(recruitments.PanelSerializer))
        return self.shown(recruitments.EntranceSerializer, panel, 201)


class Invite(MemberEndpoint):
    model, roles = Study, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        links = entrances.invite(study=self.row, **self.checked(recruitments.InvitationsSerializer))
        return self.shown(recruitments.EntranceSerializer, links, 201, many=True)


class Revoke(MemberEndpoint):
    model, roles = Entrance, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        entrances.revoke_entrance(self.row)
        return self.shown(recruitments.EntranceSerializer, self.row)


class BatchFiles(MemberEndpoint):
    model, roles = Study, {"GET": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> HttpResponseBase:
        return batch_response(self.row)


def _mapped(given: dict[str, Any]) -> tuple[Table, dict[str, str], dict[str, str]]:
    return read_judgement_table(given.pop("file")), given.pop("columns", {}), given.pop("answers", {})


class MappingPreview(MemberEndpoint):
    model, roles = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        return Response(mapping_preview(*_mapped(self.checked(recruitments.MappingSerializer))))


class Import(MemberEndpoint):
    model, roles = Study, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(recruitments.ImportSerializer)
        file = to_judgements(*_mapped(given))
        return Response(import_judgements(study=self.row, file=file, **given))


class OldStudy(MemberEndpoint):
    model, roles = Project, {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        given = self.checked(recruitments.OldStudySerializer)
        file = to_judgements(*_mapped(given))
        study, outcome = import_study(project=self.row, file=file, **given)
        return Response({"study": study.pk, **outcome})
