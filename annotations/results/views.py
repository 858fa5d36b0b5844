"""Reading a Study: its dashboard, Pairs and exports.

From how many judgements a Study needs to the files for a paper.
"""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.translation import override

from annotations.core.charts import power_chart
from annotations.core.pages import member_page, page_of, public_address, show
from annotations.core.transfers import uploaded
from annotations.datasets.actions.scores import remove_score, upload_scores
from annotations.judging.views.consent import consent_context
from annotations.models import Choice, Project, Study
from annotations.operations import Role
from annotations.results.analysis import analyse_study, uploaded_score_names
from annotations.results.charts import REPLACEMENTS_AT_EACH_END, results_chart, shown_analysis
from annotations.results.pairs import ORDERS, describe_pairs, export_response, identified_response, study_pairs
from annotations.results.plan_sheet import plan_sheet, plan_summary
from annotations.results.planner import datasets, drafts, pilots, plan_size
from annotations.results.queries import GROUPINGS, group_results, mean_ratings, study_results
from annotations.results.sheets import SEARCH_COUNTS, ranked, result_sheets
from annotations.studies.plan import plan_study, preview
from simplifier.errors import InputError
from simplifier.metrics.planner_settings import SETTINGS


@member_page(Study, GET=Role.VIEWER)
def study(request: HttpRequest, study: Study) -> HttpResponse:
    if study.state != Study.State.DRAFT:
        return dashboard(request, study)
    summary = preview(study, plan_study(study))
    worker_pages = {}
    if sample := summary["worker_page"]:
        study.pair_count = summary["pairs"]
        context = consent_context(study, None) | {"texts": sample["texts"], "choices": tuple(Choice), "kind": "pair"}
        context |= {"answered": 0, "number": 1}
        with override(study.language):
            worker_pages = {name: render_to_string(f"judging/{name}.html", context) for name in ("consent", "pair")}
    return show(request, "studies/draft.html", study.project, study=study, preview=summary, worker_pages=worker_pages)


def dashboard(request: HttpRequest, study: Study) -> HttpResponse:
    results = study_results(study)
    rows = {name: results["systems"][name] for name in ranked(results)}
    is_duel = study.design == Study.Design.HEAD_TO_HEAD
    copy_bleu = (results["copy"] or {}).get("bleu")
    return show(
        request,
        "results/dashboard.html",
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
    return show(request, "results/pairs.html", study.project, study=study, baseline=baseline, **context)


@member_page(Study, GET=Role.VIEWER)
def export(request: HttpRequest, study: Study, format: str) -> StreamingHttpResponse:
    return export_response(study, format)


class PlannerForm(forms.Form):
    texts = forms.ChoiceField(label="Texts from", required=False)
    pilot = forms.TypedChoiceField(label="Rates from", coerce=int, empty_value=None, required=False)

    def __init__(self, data: Any) -> None:
        texts = [
            *((f"dataset-{pk}", name) for pk, name in datasets().values_list("pk", "name")),
            *((f"draft-{pk}", f"Draft: {name}") for pk, name in drafts().values_list("pk", "name")),
        ]
        # Someone who has just come to the page most likely wants a plan for their latest dataset.
        super().__init__(data or {"texts": texts[0][0] if texts else ""})
        self.fields["texts"].choices = [("", "The pilot, or none"), *texts]  # type: ignore[attr-defined]
        self.fields["pilot"].choices = [("", "The paper"), *pilots().values_list("pk", "name")]  # type: ignore[attr-defined]
        for name, setting in SETTINGS.items():
            field = forms.IntegerField if setting.kind is int else forms.FloatField
            self.fields[name] = field(label=setting.label, required=False)
            self.fields[name].widget.attrs["placeholder"] = setting.default

    def settings(self) -> dict[str, Any]:
        """Return the valid values, with the chosen texts as a `dataset` or a `draft`."""
        values = dict(self.cleaned_data)
        kind, _, pk = values.pop("texts").partition("-")
        return values | ({kind: int(pk)} if kind else {})


@member_page(Project, GET=Role.VIEWER)
def planner(request: HttpRequest, project: Project) -> HttpResponse:
    form, context = PlannerForm(request.GET), {}
    if form.is_valid():
        try:
            plan = plan_size(**form.settings())
            context = {
                "plan": plan,
                "summary": plan_summary(plan),
                "sheet": plan_sheet(plan),
                "chart": power_chart(plan),
            }
        except InputError as error:
            context = {"error": error}
    return show(request, "results/planner.html", project, form=form, **context)


@member_page(Study, GET=Role.VIEWER)
def analysis(request: HttpRequest, study: Study) -> HttpResponse:
    context = shown_analysis(analyse_study(study, replacement_ends=REPLACEMENTS_AT_EACH_END).results)
    return show(
        request, "results/analysis.html", study.project, study=study, uploaded=uploaded_score_names(study), **context
    )


@member_page(Study, POST=Role.RESEARCHER)
def scores(request: HttpRequest, study: Study) -> HttpResponse:
    if name := request.POST.get("remove"):
        remove_score(study.dataset, name)
    elif file := uploaded(request):
        upload_scores(study, file)
    else:
        raise InputError("Choose a file of scores.")
    return redirect(redirect("analysis", study.pk).url + "#correlations")


@member_page(Study, GET=Role.OWNER)
def identified(request: HttpRequest, study: Study) -> HttpResponseBase:
    return identified_response(study)


@member_page(Study, GET=Role.VIEWER)
def groups(request: HttpRequest, study: Study) -> HttpResponse:
    by = request.GET.get("by") or ("training" if study.background else "route")
    context = {"by": by, "groups": group_results(study, by), "groupings": GROUPINGS.items()}
    return show(request, "results/groups.html", study.project, study=study, ratings=mean_ratings(study), **context)
