"""Drawing a Sample, and its dashboard."""

from io import BytesIO
from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.pages import member_page, page_of, posted, show
from annotations.datasets.actions.terms import add_terms
from annotations.datasets.forms import checked, refusal_shown_on
from annotations.files.sheets import TABLE_FORMATS
from annotations.models import Dataset, Role, Study
from annotations.models.review import Sample
from annotations.queries.review.table import legend, rates_sheet
from annotations.review.actions.samples import delete_sample, draw_sample
from annotations.review.forms import SampleForm, TermChoiceForm
from annotations.review.queries.samples import comparable_studies, sample_rates, with_gains
from annotations.review.views import samples


@member_page(Dataset, GET=Role.RESEARCHER, POST=Role.RESEARCHER)
def new(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    form = SampleForm(posted(request), dataset=dataset)
    if form.is_valid():
        with refusal_shown_on(form):
            return redirect("sample", draw_sample(dataset=dataset, **form.settings()).pk)
    return show(request, "review/new_sample.html", dataset.project, dataset=dataset, form=form)


@member_page(Sample, GET=Role.VIEWER)
def sample(request: HttpRequest, sample: Sample) -> HttpResponse:
    rates = sample_rates(sample)
    progress = list(rates["progress"].values())
    is_started = any(any(each["labels"].values()) for each in progress)
    context = {"sample": sample, "queues": sample.queues.all(), "progress": progress, "is_started": is_started}
    if is_started:
        context |= _figures(request, sample, rates) | {"disputed": sum(each["states"]["disputed"] for each in progress)}
    return show(request, "review/sample.html", sample.project, **context)


def _figures(request: HttpRequest, sample: Sample, rates: dict[str, Any]) -> dict[str, Any]:
    studies = list(comparable_studies(sample))
    results = with_gains(rates, _chosen(request, studies))
    page = page_of(request, results["replacements"])
    return {
        "results": results,
        "studies": studies,
        "legend": legend(results),
        "formats": {"csv": "CSV", "md": "Markdown", "tex": "LaTeX"}.items(),
        "table": samples.paper_table(results),
        "charts": samples.interval_charts(results),
        "scatter": samples.gain_against_meaning(results),
        "kinds": samples.error_kinds(results),
        "replacements": samples.linked_replacements(results, page.object_list),
        "page": page,
    }


def _chosen(request: HttpRequest, studies: list[Study]) -> Study | None:
    return next((each for each in studies if str(each.pk) == request.GET.get("study")), studies[0] if studies else None)


@member_page(Sample, GET=Role.VIEWER)
def table(request: HttpRequest, sample: Sample, format: str) -> FileResponse:
    if format not in TABLE_FORMATS:
        raise Http404
    results = with_gains(sample_rates(sample), _chosen(request, list(comparable_studies(sample))))
    filename = f"sample-{sample.pk}-{'simulated-' * sample.simulated}rates.{format}"
    return FileResponse(BytesIO(TABLE_FORMATS[format](rates_sheet(results))), as_attachment=True, filename=filename)


@member_page(Sample, POST=Role.RESEARCHER)
def block(request: HttpRequest, sample: Sample) -> HttpResponse:
    term = checked(TermChoiceForm(request.POST))["term"]
    add_terms(project=sample.project, language=sample.dataset.language, terms=[(term, "")])
    return redirect(reverse("sample", args=[sample.pk], query=request.GET, fragment="replacements"))


@member_page(Sample, POST=Role.RESEARCHER)
def delete(request: HttpRequest, sample: Sample) -> HttpResponse:
    delete_sample(sample)
    return redirect("dataset", sample.dataset_id)
