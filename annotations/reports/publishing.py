"""What a researcher takes away from a Study: its report, archive, methods, tables and figures."""

import json
import mimetypes
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import content_disposition_header

from annotations.files.result_files import result_filenames, result_files
from annotations.files.sheets import Sheet
from annotations.models import Study
from annotations.results.analysis import Analysis, analyse_study
from annotations.results.archive import write_archive
from annotations.results.charts import group_charts, results_chart
from annotations.results.sheets import Results, result_sheets
from simplifier.metrics.analysis import analyse

REPLACEMENTS_AT_EACH_END = 15
_STYLESHEET = Path(__file__).parents[1] / "static" / "style.css"


def shown_analysis(results: Results) -> dict[str, Any]:
    """What the analysis page and the report both show."""
    sheets = result_sheets(results)
    if "replacements" in sheets:
        sheets["replacements"] = _both_ends(sheets["replacements"])
    return {
        "results": results,
        "chart": results_chart(results),
        "sheets": {key.replace("-", "_"): sheet for key, sheet in sheets.items()},
        "sentence_charts": group_charts(results),
    }


def _both_ends(sheet: Sheet) -> Sheet:
    count = REPLACEMENTS_AT_EACH_END
    if len(sheet.rows) <= 2 * count:
        return sheet
    note = f"The first and the last {count} of {len(sheet.rows):,}. {sheet.note}"
    return replace(sheet, rows=[*sheet.rows[:count], *sheet.rows[-count:]], note=note)


def report(analysis: Analysis) -> bytes:
    """One page that needs no other file, no script and no network."""
    context = {"stylesheet": _STYLESHEET.read_text("utf-8"), "made_at": timezone.now(), "is_report": True}
    return render_to_string("study/report.html", shown_analysis(analysis.results) | context).encode()


def _methods(analysis: Analysis) -> bytes:
    return f"{analysis.results['methods']}\n".encode()


def _archive(analysis: Analysis) -> bytes:
    results, evidence = analysis.results, analysis.evidence
    about = {key: results[key] for key in ("name", "design", "simulated", "missing")} | {"settings": results["facts"]}
    figures = analyse(evidence) | {key: results[key] for key in ("missing", "simulated")}
    extras = {"results.json": json.dumps(figures), "methods.txt": _methods(analysis).decode()}
    return write_archive(evidence, analysis.texts, about, extras)


_WHOLE: dict[str, Callable[[Analysis], bytes]] = {
    "report.html": report,
    "archive.zip": _archive,
    "methods.txt": _methods,
}


def filenames(results: Results) -> list[str]:
    return [*_WHOLE, *result_filenames(results)]


def study_files(study: Study, names: list[str] | None = None) -> dict[str, bytes]:
    """None names them all. They are made anew each time, so that none outlives a worker's withdrawal."""
    lists_all = not names or any(name.startswith("replacements.") for name in names)
    analysis = analyse_study(study, replacement_ends=None if lists_all else REPLACEMENTS_AT_EACH_END)
    names = names or filenames(analysis.results)
    others = result_files(analysis.results, [name for name in names if name not in _WHOLE])
    return {name: others[name] if name in others else _WHOLE[name](analysis) for name in names}


def file_response(study: Study, name: str) -> HttpResponse:
    data = study_files(study, [name])[name]
    content_type = mimetypes.guess_type(name)[0] or "text/plain"
    filename = f"study-{study.pk}-{'simulated-' * study.simulated}{name}"
    return HttpResponse(
        data,
        content_type=content_type + "; charset=utf-8" * content_type.startswith("text/"),
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )
