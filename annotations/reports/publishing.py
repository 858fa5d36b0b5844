"""What a researcher takes away from a Study: its report, archive, methods, tables and figures.

The read-only link to a Study's report.
"""

import json
import mimetypes
from collections.abc import Callable
from pathlib import Path

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import content_disposition_header

from annotations.core.audit import Event, audit
from annotations.models import Study
from annotations.models.tokens import new_token
from annotations.results.analysis import Analysis, analyse_study
from annotations.results.archive import write_archive
from annotations.results.charts import REPLACEMENTS_AT_EACH_END, shown_analysis
from annotations.results.result_files import result_filenames, result_files
from annotations.results.sheets import Results
from annotations.studies.evaluation import require_opened
from simplifier.metrics.analysis import analyse

_STYLESHEET = Path(__file__).parents[1] / "static" / "style.css"


def report(analysis: Analysis) -> bytes:
    """One page that needs no other file, no script and no network."""
    context = {"stylesheet": _STYLESHEET.read_text("utf-8"), "made_at": timezone.now(), "is_report": True}
    return render_to_string("reports/report.html", shown_analysis(analysis.results) | context).encode()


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


def share_report(study: Study) -> None:
    """Safe to repeat: a link that has been sent out stays the same."""
    require_opened(study)
    Study.objects.filter(pk=study.pk, report_token=None).update(report_token=new_token())
    study.refresh_from_db()
    audit(Event.EXPORT, study, "made a public link to its report")


def revoke_report(study: Study) -> None:
    study.report_token = None
    study.save(update_fields=["report_token"])
    audit(Event.ACCESS, study, "revoked the public link to its report")
