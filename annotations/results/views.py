"""From how many judgements a Study needs to the files for a paper."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotations.actions.sharing import revoke_report, share_report
from annotations.core.access import NotFound, access_by_report_link
from annotations.core.charts import power_chart
from annotations.core.pages import member_page, public_address, show
from annotations.core.uploads import uploaded
from annotations.datasets.actions.scores import remove_score, upload_scores
from annotations.models import Project, Role, Study
from annotations.reports.publishing import REPLACEMENTS_AT_EACH_END, file_response, report, shown_analysis
from annotations.results.analysis import analyse_study, uploaded_score_names
from annotations.results.plan_sheet import plan_sheet, plan_summary
from annotations.results.planner import datasets, drafts, pilots, plan_size
from annotations.results.result_files import FIGURE_FORMATS, figure_titles
from annotations.results.sheets import result_sheets
from simplifier.errors import InputError
from simplifier.metrics.planner_settings import SETTINGS

# The report runs nothing and fetches nothing, whatever a name in it says.
_REPORT_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "Referrer-Policy": "no-referrer",
}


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
    return show(request, "planner.html", project, form=form, **context)


@member_page(Study, GET=Role.VIEWER)
def analysis(request: HttpRequest, study: Study) -> HttpResponse:
    context = shown_analysis(analyse_study(study, replacement_ends=REPLACEMENTS_AT_EACH_END).results)
    return show(
        request, "study/analysis.html", study.project, study=study, uploaded=uploaded_score_names(study), **context
    )


@member_page(Study, GET=Role.VIEWER)
def publish(request: HttpRequest, study: Study) -> HttpResponse:
    results = analyse_study(study, replacement_ends=0).results
    return show(
        request,
        "study/publish.html",
        study.project,
        study=study,
        results=results,
        sheets=result_sheets(results).values(),
        figures=figure_titles(results).items(),
        figure_formats=FIGURE_FORMATS,
        link=study.report_path and public_address(request) + study.report_path,
    )


@member_page(Study, GET=Role.VIEWER)
def download(request: HttpRequest, study: Study, name: str, format: str) -> HttpResponse:
    return file_response(study, f"{name}.{format}")


@member_page(Study, POST=Role.OWNER)
def share(request: HttpRequest, study: Study) -> HttpResponse:
    share_report(study)
    return redirect("publish", study.pk)


@member_page(Study, POST=Role.RESEARCHER)
def unshare(request: HttpRequest, study: Study) -> HttpResponse:
    revoke_report(study)
    return redirect("publish", study.pk)


@require_safe
@never_cache
def shared_report(request: HttpRequest, token: str) -> HttpResponse:
    try:
        with access_by_report_link(token) as study:
            return HttpResponse(report(analyse_study(study, quoting=False)), headers=_REPORT_HEADERS)
    except NotFound as error:
        raise Http404 from error


@member_page(Study, POST=Role.RESEARCHER)
def scores(request: HttpRequest, study: Study) -> HttpResponse:
    if name := request.POST.get("remove"):
        remove_score(study.dataset, name)
    elif file := uploaded(request):
        upload_scores(study, file)
    else:
        raise InputError("Choose a file of scores.")
    return redirect(redirect("analysis", study.pk).url + "#correlations")
