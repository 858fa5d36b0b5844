from django.http import HttpResponse, StreamingHttpResponse

from annotations.models import Study
from annotations.queries.batch_files import batch_archive
from annotations.queries.pairs import export_judgements


def batch_response(study: Study) -> HttpResponse:
    return HttpResponse(batch_archive(study), content_type="application/zip")


def identified_response(study: Study) -> StreamingHttpResponse:
    return StreamingHttpResponse(export_judgements(study, "csv", with_ids=True), content_type="text/csv; charset=utf-8")
