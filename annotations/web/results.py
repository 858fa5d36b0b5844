"""Reading a Study: its dashboard, Pairs and exports."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse

from annotations.core.downloads import export_response
from annotations.core.pages import member_page, page_of, public_address, show
from annotations.models import Role, Study
from annotations.results.charts import results_chart
from annotations.results.pairs import ORDERS, describe_pairs, study_pairs
from annotations.results.queries import study_results
from annotations.results.sheets import SEARCH_COUNTS, ranked, result_sheets


def dashboard(request: HttpRequest, study: Study) -> HttpResponse:
    results = study_results(study)
    rows = {name: results["systems"][name] for name in ranked(results)}
    is_duel = study.design == Study.Design.HEAD_TO_HEAD
    copy_bleu = (results["copy"] or {}).get("bleu")
    return show(
        request,
        "study/dashboard.html",
        study.project,
        study=study,
        results=results,
        systems=list(rows.items()),
        chart=results_chart(results),
        is_duel=is_duel,
        search_counts=SEARCH_COUNTS,
        win_rates=result_sheets(results).get("win-rates") if is_duel else None,
        other_systems=study.dataset.systems.filter(ready=True).exclude(studies=study),
        scoring=any(row["signatures"] is None for row in rows.values()),
        beaten_by_copy=[
            name for name, row in rows.items() if copy_bleu and row["bleu"] is not None and row["bleu"] < copy_bleu
        ],
        link=public_address(request) + study.judge_path,
        link_is_local=not settings.PUBLIC_URL,
    )


@member_page(Study, GET=Role.VIEWER)
def pairs(request: HttpRequest, study: Study) -> HttpResponse:
    chosen = {key: request.GET.get(key, "") for key in ("system", "search", "order")}
    page = page_of(request, study_pairs(study, **chosen))
    context = {"page": page, "pairs": describe_pairs(study, list(page)), "chosen": chosen, "orders": ORDERS.items()}
    baseline = study.systems.first() if study.design == Study.Design.HEAD_TO_HEAD else None
    return show(request, "study/pairs.html", study.project, study=study, baseline=baseline, **context)


@member_page(Study, GET=Role.VIEWER)
def export(request: HttpRequest, study: Study, format: str) -> StreamingHttpResponse:
    return export_response(study, format)
