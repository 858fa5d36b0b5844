"""The pages for drawing a Sample and for its results, on which every figure links to the Items behind it."""

import math
from functools import partial
from io import BytesIO
from typing import Any

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.forms import checked, refusal_shown_on, tick_from_address
from annotations.core.pages import member_page, page_of, posted, show
from annotations.datasets.actions.simplifying import add_terms
from annotations.files.sheets import TABLE_FORMATS
from annotations.models import Dataset, Study
from annotations.models.review import Sample
from annotations.review.actions.samples import delete_sample, draw_sample
from annotations.review.forms import BlockForm, SampleForm
from annotations.review.operations import (
    BLOCK_TERM,
    DELETE_SAMPLE,
    DRAW_SAMPLE,
    READ_SAMPLE,
)
from annotations.review.queries.samples import (
    SampleResults,
    comparable_studies,
    legend,
    measures_of,
    queues_of,
    rates_sheet,
    sample_rates,
    with_gains,
)
from annotations.review.rubrics import Measure, Results, items_link, rubrics_in
from annotations.review.rubrics.questions import KINDS
from annotations.review.slow import DRAWING_SAMPLE
from annotations.studies.operations import TEXT_SETS
from annotations.studies.question_editor import QuestionEditor


def paper_table(results: Results) -> dict[str, Any]:
    """Return the table of a Sample's page: each rubric's Measures, then how many Items they rest on."""
    headings = [
        heading
        for rubric in results["queues"]
        for heading in (*(each.heading for each in measures_of(results, rubric)), "n")
    ]
    rows = [
        {
            "name": name,
            "gain": system["gain"],
            "cells": [
                cell
                for rubric in results["queues"]
                for cell in (
                    *(each.cell(results, name) for each in measures_of(results, rubric)),
                    {"text": f"{system[rubric]['n']:,}", "link": items_link(results, rubric, system=name, reviews=1)},
                )
            ],
        }
        for name, system in results["systems"].items()
    ]
    return {"headings": headings, "rows": rows}


def interval_charts(results: Results) -> list[dict[str, Any]]:
    return [_interval_chart(results, each) for each in measures_of(results)]


def _interval_chart(results: Results, measure: Measure) -> dict[str, Any]:
    estimates = {name: measure.of(system) for name, system in results["systems"].items()}
    ticks = {0: "0", 0.5: "50%", 1: "100%"}
    if not measure.label:
        top = math.ceil(max([1, *(max(each["ci"] or [each["value"] or 0]) for each in estimates.values())]))
        ticks = {each: f"{each:g}" for each in measure.ticks or (0, top / 2, top)}

    def x(value: float) -> str:
        return f"{7 + 84 * (value - min(ticks)) / (max(ticks) - min(ticks)):.1f}%"

    return {
        "title": measure.title,
        "ticks": [{"x": x(value), "label": label} for value, label in ticks.items()],
        "rows": [
            {**measure.cell(results, name), "x": x(each["value"]), "ends": [x(end) for end in each["ci"] or ()]}
            for name, each in estimates.items()
            if each["value"] is not None
        ],
    }


@member_page(Dataset, GET=DRAW_SAMPLE, POST=DRAW_SAMPLE)
@DRAWING_SAMPLE.page
def new(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    form = SampleForm(posted(request), dataset=dataset, rubrics=request.GET.getlist("rubric"))
    tick_from_address(form, request.GET, "systems")
    editor = QuestionEditor(posted(request), language=dataset.language, kinds=KINDS, ready_sets=TEXT_SETS)
    if not editor.was_changed and form.is_valid():
        with refusal_shown_on(form):
            sample = draw_sample(dataset=dataset, questions=editor.checked(), **form.chosen())
            messages.success(request, "The sample is drawn.")
            return redirect("sample", sample.pk)
    return show(request, "review/new_sample.html", dataset.project, dataset=dataset, form=form, editor=editor)


@member_page(Sample, GET=READ_SAMPLE)
def sample(request: HttpRequest, sample: Sample) -> HttpResponse:
    rates = sample_rates(sample)
    progress = list(rates["progress"].values())
    is_started = any(any(each["labels"].values()) for each in progress)
    context = {"sample": sample, "queues": queues_of(sample), "progress": progress, "is_started": is_started}
    if is_started:
        context |= _figures(request, sample, rates) | {"disputed": sum(each["states"]["disputed"] for each in progress)}
    return show(request, "review/sample.html", sample.project, **context)


def _figures(request: HttpRequest, sample: Sample, rates: SampleResults) -> dict[str, Any]:
    studies = comparable_studies(sample)
    results = with_gains(rates, _chosen(request, studies))
    return {
        "results": results,
        "studies": studies,
        "legend": legend(results),
        "formats": {"csv": "CSV", "md": "Markdown", "tex": "LaTeX"}.items(),
        "table": paper_table(results),
        "charts": interval_charts(results),
        "sections": [
            (rubric.sample_template, rubric.sample_context(results, partial(page_of, request)))
            for rubric in rubrics_in(results)
            if rubric.sample_template
        ],
    }


def _chosen(request: HttpRequest, studies: list[Study]) -> Study | None:
    return next((each for each in studies if str(each.pk) == request.GET.get("study")), studies[0] if studies else None)


@member_page(Sample, GET=READ_SAMPLE)
def table(request: HttpRequest, sample: Sample, format: str) -> FileResponse:
    if format not in TABLE_FORMATS:
        raise Http404
    results = with_gains(sample_rates(sample), _chosen(request, comparable_studies(sample)))
    filename = f"sample-{sample.pk}-{'simulated-' if sample.simulated else ''}rates.{format}"
    return FileResponse(BytesIO(TABLE_FORMATS[format](rates_sheet(results))), as_attachment=True, filename=filename)


@member_page(Sample, POST=BLOCK_TERM)
def block(request: HttpRequest, sample: Sample) -> HttpResponse:
    term = checked(BlockForm(request.POST))["term"]
    add_terms(project=sample.project, language=sample.dataset.language, terms=[(term, "")])
    return redirect(reverse("sample", args=[sample.pk], query=request.GET, fragment="replacements"))


@member_page(Sample, POST=DELETE_SAMPLE)
def delete(request: HttpRequest, sample: Sample) -> HttpResponse:
    delete_sample(sample)
    messages.success(request, f"The sample “{sample.name}” is deleted.")
    return redirect("dataset", sample.dataset_id)
