"""A Sample's tables and charts, in which every figure links to the Items behind it."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from django.urls import reverse

from annotations.models.review.rubrics import MEANING, SIMPLICITY
from annotations.queries.review.table import M, Measure, measures_of
from annotations.results.charts import gain_chart
from annotations.review.queries.items import replacement_filter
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
