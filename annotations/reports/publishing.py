"""Publishing a Study: its report, archive, methods, tables and figures, and the read-only link to the report."""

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
from annotations.results.archive import About, write_archive
from annotations.results.charts import REPLACEMENTS_AT_EACH_END, analysis_context, result_filenames, result_files
from annotations.results.designs.analysis import AnswerAnalysis, shown_texts
from annotations.results.designs.archive import answer_files, files_explained, write_answers_archive
from annotations.results.facts import Facts
from annotations.results.gain_files import FileResults
from annotations.studies.evaluation import require_opened
from simplifier.metrics.analysis import analyse

_STYLESHEET = Path(__file__).parents[1] / "static" / "style.css"
_QUESTIONS_EXPLAINED = (
    "questions.json       The results of the study's own questions, which `laymaker analyse` computes again. Their\n"
    "                     tables number items and workers in a way of their own\n"
)


class _AboutStudy(About):
    """What an archive's study.json says about a stored Study."""

    name: str
    design: str
    settings: Facts


def report(analysis: Analysis | AnswerAnalysis) -> bytes:
    """Return the report as one HTML page, which needs no other file, no script and no network."""
    context = {
        "results": analysis.results,
        "stylesheet": _STYLESHEET.read_text("utf-8"),
        "made_at": timezone.now(),
        "is_report": True,
        "reports_gain": isinstance(analysis, Analysis),
        **analysis_context(analysis.parts),
    }
    return render_to_string("reports/report.html", context).encode()


def _methods(analysis: Analysis | AnswerAnalysis) -> bytes:
    return f"{analysis.results['methods']}\n".encode()


def _archive(analysis: Analysis | AnswerAnalysis) -> bytes:
    results, methods = analysis.results, _methods(analysis)
    missing, simulated = results["missing"], results["simulated"]
    about = _AboutStudy(
        name=results["name"], design=results["design"], simulated=simulated, missing=missing, settings=results["facts"]
    )
    if isinstance(analysis, AnswerAnalysis):
        return write_answers_archive(analysis.records, shown_texts(analysis.counted), about, methods.decode())
    figures: FileResults = {**analyse(analysis.evidence), "missing": missing, "simulated": simulated}
    extras, more = {"results.json": json.dumps(figures).encode(), "methods.txt": methods}, ""
    if records := analysis.records:
        items = [(each.document, each.item) for own in records.answers.values() for each in own]
        extras |= answer_files(records, items, "questions.json", simulated=simulated)
        more = files_explained(records) + _QUESTIONS_EXPLAINED
    return write_archive(analysis.evidence, analysis.texts, about, extras, analysis.parts.words, more)


_WHOLE: dict[str, Callable[[Analysis | AnswerAnalysis], bytes]] = {
    "report.html": report,
    "archive.zip": _archive,
    "methods.txt": _methods,
}
"""What makes each file that covers the whole Study, as against one table or figure."""


def filenames(analysis: Analysis | AnswerAnalysis) -> list[str]:
    """Return the name of every file that can be made from an analysis."""
    return [*_WHOLE, *result_filenames(analysis.parts)]


def study_files(study: Study, names: list[str] | None = None) -> dict[str, bytes]:
    """Return the contents of a Study's named files or, without names, of all its files.

    They are made anew each time, so that none outlives a Worker's withdrawal.
    """
    lists_all = not names or any(name.startswith("replacements.") for name in names)
    analysis = analyse_study(study, replacement_ends=None if lists_all else REPLACEMENTS_AT_EACH_END)
    names = names or filenames(analysis)
    others = result_files(analysis.parts, [name for name in names if name not in _WHOLE])
    return {name: others[name] if name in others else _WHOLE[name](analysis) for name in names}


def file_response(study: Study, name: str) -> HttpResponse:
    """Return one of a Study's files as a download."""
    data = study_files(study, [name])[name]
    content_type = mimetypes.guess_type(name)[0] or "text/plain"
    if content_type.startswith("text/"):
        content_type += "; charset=utf-8"
    filename = f"study-{study.pk}-simulated-{name}" if study.simulated else f"study-{study.pk}-{name}"
    return HttpResponse(
        data,
        content_type=content_type,
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


def share_report(study: Study) -> None:
    """Give the Study's report a read-only link. It is safe to repeat: a link that has been sent out stays the same."""
    require_opened(study)
    Study.objects.filter(pk=study.pk, report_token=None).update(report_token=new_token())
    study.refresh_from_db()
    audit(Event.EXPORT, study, "made a public link to its report")


def revoke_report(study: Study) -> None:
    """Make the read-only link to the Study's report stop working."""
    study.report_token = None
    study.save(update_fields=["report_token"])
    audit(Event.ACCESS, study, "revoked the public link to its report")
