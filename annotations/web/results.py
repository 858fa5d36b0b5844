"""Reading a Study: its dashboard, Pairs and exports."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse

from annotations.downloads import export_response
from annotations.models import Role, Study
from annotations.queries.pairs import describe_pairs, study_pairs
from annotations.queries.results import study_results
from annotations.web.chart import gain_chart
from annotations.web.pages import member_page, page_of, public_address, show


def dashboard(request: HttpRequest, study: Study) -> HttpResponse:
    results = study_results(study)
    ranked = dict(sorted(results["systems"].items(), key=lambda item: (item[1]["sg"] is None, -(item[1]["sg"] or 0))))
    copy_bleu = (results["copy"] or {}).get("bleu")
    return show(
        request,
        "study/dashboard.html",
        study.project,
        study=study,
        results=results,
        systems=list(ranked.items()),
        chart=gain_chart(ranked),
        scoring=any(row["signatures"] is None for row in ranked.values()),
        beaten_by_copy=[
            name for name, row in ranked.items() if copy_bleu and row["bleu"] is not None and row["bleu"] < copy_bleu
        ],
        link=public_address(request) + study.judge_path,
        link_is_local=not settings.PUBLIC_URL,
    )


@member_page(Study, GET=Role.VIEWER)
def pairs(request: HttpRequest, study: Study) -> HttpResponse:
    system = request.GET.get("system", "")
    page = page_of(request, study_pairs(study, system))
    rows = describe_pairs(study, list(page))
    return show(request, "study/pairs.html", study.project, study=study, page=page, pairs=rows, chosen=system)


@member_page(Study, GET=Role.VIEWER)
def export(request: HttpRequest, study: Study, format: str) -> StreamingHttpResponse:
    return export_response(study, format)
