"""The files for a paper about a whole Dataset: its scorecard as tables and figures, a report, methods and an archive.

They are made anew each time, so that none outlives a Worker's withdrawal.
"""

import io
import json
import zipfile
from collections.abc import Sequence
from functools import cached_property

from django.http import HttpResponse

from annotations.files.grid import shortened
from annotations.files.sheets import TABLE_FORMATS
from annotations.models import Study
from annotations.reports.expert_review import review_files
from annotations.reports.methods import review_paragraphs, scorecard_paragraph, systems_paragraphs
from annotations.reports.publishing import as_download, as_text, standalone_page, study_archive
from annotations.reports.scorecard.card import Scored
from annotations.reports.scorecard.page import card_page
from annotations.reports.scorecard.showing import data_sheet, panels, paper_sheet
from annotations.results.analysis import Analysis, analyse_study
from annotations.results.charts import FIGURE_FORMATS, draw_panels
from annotations.results.designs.analysis import AnswerAnalysis
from simplifier.errors import InputError

_README = """The scorecard of a dataset, made by laymaker-eval, with the answers that it rests on.

scorecard.csv        A row for each system. Shares are of 1, and each figure names its source
scorecard.json       The same, with the sources and the findings
methods.txt          The methods, as paragraphs
{studies}{reviews}"""
_STUDIES_EXPLAINED = "study-ID.zip         The archive of each study, which has its own README\n"


def filenames(scored: Scored) -> list[str]:
    """Return the name of every file that can be made from a scorecard. One without any figure has no picture."""
    formats = [*TABLE_FORMATS, *(FIGURE_FORMATS if panels(scored.card) else ())]
    return ["report.html", "methods.txt", "archive.zip", *(f"scorecard.{format}" for format in formats)]


def paper_files(scored: Scored, names: Sequence[str] = ()) -> dict[str, bytes]:
    """Return the contents of a scorecard's named files or, without names, of all its files."""
    available, paper = filenames(scored), _Paper(scored)
    if unknown := [name for name in names if name not in available]:
        raise InputError(f"This scorecard has no file {shortened(unknown[0])}. It has {', '.join(available)}.")
    names = names or available
    figures = [name for name in names if name.rpartition(".")[2] in FIGURE_FORMATS]
    drawn = draw_panels(panels(scored.card), figures, simulated=scored.card["simulated"])
    return {name: drawn[name] if name in drawn else paper.file(name) for name in names}


def paper_response(scored: Scored, name: str) -> HttpResponse:
    """Return one of a scorecard's files as a download."""
    data = paper_files(scored, [name])[name]
    return as_download(f"dataset-{scored.dataset.pk}", name, data, simulated=scored.card["simulated"])


class _Paper:
    """Makes a scorecard's files other than its figures. Each Study is analysed once, and only if a file needs it."""

    def __init__(self, scored: Scored) -> None:
        self.scored, self.card = scored, scored.card

    def file(self, name: str) -> bytes:
        if make := {"report.html": self.report, "methods.txt": self.methods, "archive.zip": self.archive}.get(name):
            return make()
        format = name.rpartition(".")[2]
        return TABLE_FORMATS[format](data_sheet(self.card) if format == "csv" else paper_sheet(self.card))

    @cached_property
    def analyses(self) -> list[Analysis | AnswerAnalysis]:
        studies = [each.row for each in self.scored.used if isinstance(each.row, Study)]
        return [analyse_study(study, replacement_ends=0) for study in studies]

    @cached_property
    def paragraphs(self) -> list[str]:
        return [
            scorecard_paragraph(self.scored),
            *systems_paragraphs(self.scored.systems),
            *(f"Study {each.results['id']}. {each.results['methods']}" for each in self.analyses),
            *review_paragraphs(self.scored),
        ]

    def methods(self) -> bytes:
        return as_text(self.paragraphs)

    def report(self) -> bytes:
        context = {"name": self.card["name"], "simulated": self.card["simulated"], "paragraphs": self.paragraphs}
        return standalone_page("reports/dataset_report.html", scorecard=card_page(self.scored), **context)

    def archive(self) -> bytes:
        reviews, reviews_explained = review_files(self.scored)
        readme = _README.format(studies=_STUDIES_EXPLAINED if self.analyses else "", reviews=reviews_explained)
        warning = "SIMULATED: a random number generator gave these answers.\n\n" if self.card["simulated"] else ""
        files = {
            "README.txt": (warning + readme).encode(),
            "scorecard.csv": self.file("scorecard.csv"),
            "scorecard.json": json.dumps(self.card, indent=1).encode(),
            "methods.txt": self.methods(),
            **{f"study-{each.results['id']}.zip": study_archive(each) for each in self.analyses},
            **reviews,
        }
        zipped = io.BytesIO()
        with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return zipped.getvalue()
