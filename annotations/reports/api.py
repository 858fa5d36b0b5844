"""The API for a Dataset's scorecard, and for a Study's analysis, its files and the link to its report."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.core.api import MemberEndpoint
from annotations.core.api_input import SettingsSerializer
from annotations.core.schema import A_FILE, schema_of
from annotations.models import Dataset
from annotations.operations import READ
from annotations.reports import paper
from annotations.reports.operations import READ_SCORECARD, REVOKE_REPORT, SHARE_REPORT
from annotations.reports.publishing import file_response, filenames, revoke_report, share_report
from annotations.reports.scorecard.card import score
from annotations.reports.scorecard.records import Scorecard
from annotations.reports.slow import PUBLISHING_SCORECARD, PUBLISHING_STUDY
from annotations.results.analysis import AnalysisResults, analyse_study
from annotations.results.designs.analysis import AnswerAnalysisResults
from annotations.studies.api import StudyEndpoint, StudySerializer


class AnalysisWithFiles(AnalysisResults):
    """A study's full analysis, with the names of the files that can be downloaded."""

    files: list[str]


class AnswerAnalysisWithFiles(AnswerAnalysisResults):
    """The full analysis of a ranking, rating or comprehension study, with the names of its files."""

    files: list[str]


class ScorecardWithFiles(Scorecard):
    """A dataset's scorecard, with the names of the files that can be downloaded."""

    files: list[str]


class SourcesSerializer(SettingsSerializer):
    settings = READ_SCORECARD.settings


class DatasetScorecard(MemberEndpoint):
    model, operations = Dataset, {"GET": READ_SCORECARD}

    @extend_schema(
        summary="Read the scorecard, and the names of its files",
        parameters=[SourcesSerializer],
        responses={200: schema_of(ScorecardWithFiles)},
    )
    def get(self, request: Request, pk: int) -> Response:
        scored = score(self.row, **self.checked(SourcesSerializer))
        return Response({**scored.card, "files": paper.filenames(scored)})


class PaperDownload(MemberEndpoint):
    model, operations = Dataset, {"GET": READ_SCORECARD}

    @extend_schema(summary="Download a file that the scorecard names", parameters=[SourcesSerializer], responses=A_FILE)
    @PUBLISHING_SCORECARD.api
    def get(self, request: Request, pk: int, name: str, kind: str) -> HttpResponse:
        return paper.paper_response(score(self.row, **self.checked(SourcesSerializer)), f"{name}.{kind}")


class Analysis(StudyEndpoint):
    operations = {"GET": READ}

    @extend_schema(
        summary="Read the full analysis, and the names of its files",
        responses={200: schema_of(AnalysisWithFiles | AnswerAnalysisWithFiles)},
    )
    def get(self, request: Request, pk: int) -> Response:
        analysis = analyse_study(self.row)
        return Response({**analysis.results, "files": filenames(analysis)})


class Download(StudyEndpoint):
    operations = {"GET": READ}

    @extend_schema(summary="Download a report, archive, table or figure that the analysis names", responses=A_FILE)
    @PUBLISHING_STUDY.api
    def get(self, request: Request, pk: int, name: str, kind: str) -> HttpResponse:
        return file_response(self.row, f"{name}.{kind}")


class Share(StudyEndpoint):
    operations = {"POST": SHARE_REPORT}

    @extend_schema(summary="Make a public link to the report", responses={200: StudySerializer})
    def post(self, request: Request, pk: int) -> Response:
        share_report(self.row)
        return self.shown(StudySerializer, self.row)


class Unshare(StudyEndpoint):
    operations = {"POST": REVOKE_REPORT}

    @extend_schema(summary="Revoke the public link to the report", responses={200: StudySerializer})
    def post(self, request: Request, pk: int) -> Response:
        revoke_report(self.row)
        return self.shown(StudySerializer, self.row)
