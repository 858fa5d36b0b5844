"""Publishing a Study: its report, archive, methods, tables and figures, and the read-only link to the report."""

import json
import mimetypes
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import content_disposition_header

from annotations.core.audit import Event, audit
from annotations.models import Study
from annotations.models.tokens import new_token
from annotations.predictions.exports import archived_predictions
from annotations.reports.expert_review import review_files
from annotations.reports.methods import prompt_paragraphs, review_paragraphs
from annotations.reports.scorecard.card import Scored, reviews_beside, score_beside
from annotations.reports.scorecard.page import card_page
from annotations.results.analysis import Analysis, analyse_study
from annotations.results.archive import About, write_archive
from annotations.results.charts import REPLACEMENTS_AT_EACH_END, analysis_context, result_filenames, result_files
from annotations.results.designs.analysis import AnswerAnalysis, shown_texts
from annotations.results.designs.archive import answer_files, files_explained, write_answers_archive
from annotations.results.facts import Facts
from annotations.results.gain_files import FileResults
from annotations.studies.evaluation import require_opened
from annotations.studies.selection import study_sentences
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


class Publication:
    """What is published from a Study: its own analysis, beside the scorecard and the expert reviews of its Systems.

    Without `quoting`, it is for the read-only link. It then has nothing from the Dataset's texts, no prompt, and
    nothing of any other Study or review, since an owner shared this Study alone and others can be added at any time.
    """

    def __init__(self, study: Study, *, quoting: bool = True, replacement_ends: int | None = None) -> None:
        self.study, self.quoting = study, quoting
        self.analysis = analyse_study(study, quoting=quoting, replacement_ends=replacement_ends)

    @cached_property
    def scored(self) -> Scored:
        return score_beside(self.study)

    @cached_property
    def paragraphs(self) -> list[str]:
        """The paragraphs of the methods."""
        own = self.analysis.results["methods"]
        if not self.quoting:
            return [own]
        reviewed = reviews_beside(self.study)
        return [own, *prompt_paragraphs(reviewed.systems), *review_paragraphs(reviewed)]

    def methods(self) -> bytes:
        return as_text(self.paragraphs)

    def report(self) -> bytes:
        results = self.analysis.results
        return standalone_page(
            "reports/report.html",
            name=results["name"],
            simulated=results["simulated"],
            results=results,
            scorecard=card_page(self.scored) if self.quoting else None,
            paragraphs=self.paragraphs,
            reports_gain=isinstance(self.analysis, Analysis),
            **analysis_context(self.analysis.parts),
        )

    def archive(self) -> bytes:
        reviews, explained = review_files(self.scored)
        return study_archive(self.analysis, {"methods.txt": self.methods(), **reviews}, explained)


def standalone_page(template: str, **context: object) -> bytes:
    """Return a report as one HTML page, which needs no other file, no script and no network."""
    shared = {"stylesheet": _STYLESHEET.read_text("utf-8"), "made_at": timezone.now(), "is_report": True}
    return render_to_string(template, shared | context).encode()


def as_text(paragraphs: Sequence[str]) -> bytes:
    return ("\n\n".join(paragraphs) + "\n").encode()


def study_archive(
    analysis: Analysis | AnswerAnalysis, more_files: Mapping[str, bytes] | None = None, explained: str = ""
) -> bytes:
    """Return a Study's archive. `more_files` can replace its methods, and `explained` has README lines on them."""
    results = analysis.results
    extras = {"methods.txt": as_text([results["methods"]]), **(more_files or {})}
    if "model_judges" in results:
        model_files, about_them = _model_files(analysis)
        extras, explained = extras | model_files, about_them + explained
    missing, simulated = results["missing"], results["simulated"]
    about = _AboutStudy(
        name=results["name"], design=results["design"], simulated=simulated, missing=missing, settings=results["facts"]
    )
    if isinstance(analysis, AnswerAnalysis):
        return write_answers_archive(analysis.records, shown_texts(analysis.counted), about, extras, explained)
    figures: FileResults = {**analyse(analysis.evidence), "missing": missing, "simulated": simulated}
    extras["results.json"] = json.dumps(figures).encode()
    if records := analysis.records:
        items = [(each.document, each.item) for own in records.answers.values() for each in own]
        extras |= answer_files(records, items, "questions.json", simulated=simulated)
        explained = files_explained(records) + _QUESTIONS_EXPLAINED + explained
    return write_archive(analysis.evidence, analysis.texts, about, extras, analysis.parts.words, explained)


def _model_files(analysis: Analysis | AnswerAnalysis) -> tuple[dict[str, bytes], str]:
    """Return an archive's files about model judges, with texts numbered as in its other files, and README lines."""
    if isinstance(analysis, AnswerAnalysis):
        study, archived = analysis.counted.study, [str(item) for _, item in shown_texts(analysis.counted)]
    else:
        study, archived = analysis.study, [label for _, label in study_sentences(analysis.study, "pk", "label")]
    return archived_predictions(study, analysis.results["model_judges"], archived)


_WHOLE: dict[str, Callable[[Publication], bytes]] = {
    "report.html": Publication.report,
    "archive.zip": Publication.archive,
    "methods.txt": Publication.methods,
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
    publication = Publication(study, replacement_ends=None if lists_all else REPLACEMENTS_AT_EACH_END)
    names = names or filenames(publication.analysis)
    others = result_files(publication.analysis.parts, [name for name in names if name not in _WHOLE])
    return {name: others[name] if name in others else _WHOLE[name](publication) for name in names}


def file_response(study: Study, name: str) -> HttpResponse:
    """Return one of a Study's files as a download."""
    return as_download(f"study-{study.pk}", name, study_files(study, [name])[name], simulated=study.simulated)


def as_download(prefix: str, name: str, data: bytes, *, simulated: bool) -> HttpResponse:
    """Return a file as a download, whose name starts with `prefix` and says so if it is simulated."""
    content_type = mimetypes.guess_type(name)[0] or "text/plain"
    if content_type.startswith("text/"):
        content_type += "; charset=utf-8"
    filename = f"{prefix}-simulated-{name}" if simulated else f"{prefix}-{name}"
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
