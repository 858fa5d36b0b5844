from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.operations import Role
from annotations.reports.publishing import file_response, filenames
from annotations.results.analysis import analyse_study
from annotations.studies.api import Step, StudyEndpoint


class Download(StudyEndpoint):
    def get(self, request: Request, pk: int, name: str, kind: str) -> HttpResponse:
        return file_response(self.row, f"{name}.{kind}")


class Share(Step):
    operations = {"POST": Role.OWNER}


class Analysis(StudyEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        results = analyse_study(self.row).results
        return Response(results | {"files": filenames(results)})
