from collections.abc import Callable
from functools import partial

from django.http import StreamingHttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.api.filters import PairFilter, StudyFilter
from annotations.core.api import MemberEndpoint
from annotations.core.downloads import export_response
from annotations.datasets.api.overview import ClearanceSerializer, StudySerializer, StudySettingsSerializer
from annotations.models import Dataset, Project, Role, Study
from annotations.results.pairs import describe_pairs, study_pairs
from annotations.results.queries import study_results
from annotations.studies import actions
from annotations.studies.plan import plan_study, preview
from simplifier.errors import InputError


class StudyList(MemberEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        chosen = Study.objects.filter(**{str(self.model._meta.model_name): pk}, **self.checked(StudyFilter))
        return self.listed(StudySerializer, chosen.prefetch_related("systems", "reuse").order_by("pk"))


class ProjectStudies(StudyList):
    model, roles = Project, {"GET": Role.VIEWER}


class Studies(StudyList):
    model, roles = Dataset, {"GET": Role.VIEWER, "POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int) -> Response:
        # Without `partial`, a form post that leaves out a yes-or-no setting would switch it off.
        settings = self.checked(StudySettingsSerializer, partial=True)
        return self.shown(StudySerializer, actions.create_study(dataset=self.row, **settings), 201)


class StudyEndpoint(MemberEndpoint):
    model, roles = Study, {"GET": Role.VIEWER}


class OneStudy(StudyEndpoint):
    roles = {"GET": Role.VIEWER, "PATCH": Role.RESEARCHER, "DELETE": Role.RESEARCHER}

    def get(self, request: Request, pk: int) -> Response:
        return self.shown(StudySerializer, self.row)

    def patch(self, request: Request, pk: int) -> Response:
        actions.update_draft(self.row, **self.checked(StudySettingsSerializer, partial=True))
        return self.get(request, pk)

    def delete(self, request: Request, pk: int) -> Response:
        actions.delete_draft(self.row)
        return Response(status=204)


class Preview(StudyEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        return Response(preview(self.row, plan_study(self.row)))


class Clear(StudyEndpoint):
    roles = {"POST": Role.OWNER}

    def post(self, request: Request, pk: int) -> Response:
        actions.clear_study(self.row, owner=self.user, **self.checked(ClearanceSerializer))
        return self.shown(StudySerializer, self.row)


class Step(StudyEndpoint):
    roles = {"POST": Role.RESEARCHER}

    def post(self, request: Request, pk: int, action: Callable[[Study], None]) -> Response:
        action(self.row)
        return self.shown(StudySerializer, self.row)


class Results(StudyEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        return Response(study_results(self.row))


class Pairs(StudyEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        chosen = self.checked(PairFilter)
        if "system" in chosen and not self.row.systems.filter(name=chosen["system"]).exists():
            raise InputError(f"The study has no system named {chosen['system']}.")
        return self.paged(study_pairs(self.row, **chosen), partial(describe_pairs, self.row))


class Export(StudyEndpoint):
    def get(self, request: Request, pk: int, kind: str) -> StreamingHttpResponse:
        return export_response(self.row, kind)
