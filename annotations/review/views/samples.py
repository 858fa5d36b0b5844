"""A Sample's tables and charts, in which every figure links to the Items behind it.

Drawing a Sample, and its dashboard.
"""

import math
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotations.core.forms import checked, refusal_shown_on
from annotations.core.pages import member_page, page_of, posted, show
from annotations.datasets.actions.simplifying import add_terms
from annotations.files.sheets import TABLE_FORMATS
from annotations.models import Dataset, Study
from annotations.models.review import Sample
from annotations.operations import Role
from annotations.results.charts import gain_chart
from annotations.review.actions.samples import delete_sample, draw_sample
from annotations.review.forms import SampleForm, TermChoiceForm
from annotations.review.queries.samples import (
    M,
    Measure,
    comparable_studies,
    legend,
    measures_of,
    queues_of,
    rates_sheet,
    sample_rates,
    with_gains,
)
from annotations.review.rubrics.meaning import MEANING, replacement_filter
from annotations.review.rubrics.simplicity import SIMPLICITY
from annotations.review.views.wording import KINDS_AND_HARM

Results = Mapping[str, Any]


def _link(results: Results, rubric: str, **filters: object) -> str:
    query = {name: str(value) for name, value in filters.items() if value is not None}
    return reverse("queue-items", args=[results["queues"][rubric]], query=query)


def _cell(results: Results, name: str, measure: Measure) -> dict[str, Any]:
    system = results["systems"][name]
    return {
        "name": name,
        "text": measure.text(system),
        "interval": measure.interval(system),
        "n": system[measure.rubric]["n"],
        "link": _link(results, measure.rubric, system=name, label=measure.label, reviews=None if measure.label else 1),
    }


def paper_table(results: Results) -> dict[str, Any]:
    """Each rubric's measures, then how many Items they rest on."""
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
                    *(_cell(results, name, each) for each in measures_of(results, rubric)),
                    {"text": f"{system[rubric]['n']:,}", "link": _link(results, rubric, system=name, reviews=1)},
                )
            ],
        }
        for name, system in results["systems"].items()
    ]
    return {"headings": headings, "rows": rows}


def interval_charts(results: Results) -> list[dict[str, Any]]:
    return [_interval_chart(results, each) for each in measures_of(results)]


def _interval_chart(results: Results, measure: Measure) -> dict[str, Any]:
    ticks = {0: "0", 0.5: "50%", 1: "100%"} if measure.label else {int(each): each for each in SIMPLICITY.labels}

    def x(value: float) -> str:
        return f"{7 + 84 * (value - min(ticks)) / (max(ticks) - min(ticks)):.1f}%"

    estimates = {name: measure.of(system) for name, system in results["systems"].items()}
    return {
        "title": measure.title,
        "ticks": [{"x": x(value), "label": label} for value, label in ticks.items()],
        "rows": [
            _cell(results, name, measure) | {"x": x(each["value"]), "ends": [x(end) for end in each["ci"] or ()]}
            for name, each in estimates.items()
            if each["value"] is not None
        ],
    }


def gain_against_meaning(results: Results) -> dict[str, Any] | None:
    systems = {
        name: system
        for name, system in results["systems"].items()
        if M in measures_of(results) and system[M.rubric]["n"] and system["gain"] and system["gain"]["sg"] is not None
    }
    if not systems:
        return None
    across = gain_chart({name: system["gain"] for name, system in systems.items()})
    lowest = min(M.of(system)["ci"][0] for system in systems.values())
    step = 10 if lowest >= 0.5 else 20
    floor = step * math.floor(100 * lowest / step)

    def y(share: float) -> str:
        return f"{88 - 82 * (100 * share - floor) / (100 - floor):.1f}%"

    points = [
        gain | _cell(results, name, M) | {"y": y(M.of(system)["value"]), "heights": list(map(y, M.of(system)["ci"]))}
        for gain, (name, system) in zip(across["rows"], systems.items(), strict=True)
    ]
    y_ticks = [{"y": y(percent / 100), "label": f"{percent}%"} for percent in range(floor, 101, step)]
    return across | {"points": points, "y_ticks": y_ticks}


def error_kinds(results: Results) -> dict[str, Any] | None:
    if MEANING.name not in results["queues"]:
        return None
    rows = [
        {
            "name": name,
            "cells": [
                {"count": count, "link": _link(results, MEANING.name, system=name, kind=kind)}
                for kind, count in (system[MEANING.name]["kinds"] | {"harm": system[MEANING.name]["harm"]}).items()
            ],
        }
        for name, system in results["systems"].items()
    ]
    return {"headings": KINDS_AND_HARM.values(), "rows": rows}


def linked_replacements(results: Results, rows: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    def link(row: Results, filter: str, **more: object) -> str:
        pair = replacement_filter((row["term"], row["replacement"]))
        return _link(results, MEANING.name, **{filter: pair}, **more)

    return [
        row | {"changed_link": link(row, "blamed"), "reviewed_link": link(row, "replacement", reviews=1)}
        for row in rows
    ]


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
    context = {"sample": sample, "queues": queues_of(sample), "progress": progress, "is_started": is_started}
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
        "table": paper_table(results),
        "charts": interval_charts(results),
        "scatter": gain_against_meaning(results),
        "kinds": error_kinds(results),
        "replacements": linked_replacements(results, page.object_list),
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
