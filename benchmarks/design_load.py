"""Many readers at once on a real server, some of whom leave: every design must end with exactly its Seats filled.

`python -m benchmarks.design_load` runs it alone, on PostgreSQL if TEST_DATABASE_URL names a server.
"""

import sys
from typing import Any

from benchmarks.report import Report
from tests.support.installation import Installation, temporary_installation
from tests.support.many_readers import crowd, fill, open_studies, second_versions, widest_gap

READERS, DOCUMENTS, HOLD_SECONDS = 32, 8, 4
STUDIES: dict[str, dict[str, Any]] = {
    "gain": {"judges": 7},
    "best": {"judges": 7},
    "head-to-head": {"judges": 14, "questions": ["simplicity-fluency-meaning"]},
    "ranking": {"judges": 7, "show_original": True},
    "rating": {"judges": 7, "questionnaire": ["age"]},
    "comprehension": {"judges": 8, "no_text": True, "watch": True},
}
"""The settings of a study of each design, by the design's name."""


def run(report: Report) -> None:
    """Fill a study of each design, and close one more comprehension study when it is half full."""
    with temporary_installation() as laymaker:
        wanted = [{"design": design, **settings} for design, settings in STUDIES.items()]
        *studies, early = open_studies(laymaker, [*wanted, wanted[-1] | {"closed_book": True}], DOCUMENTS, HOLD_SECONDS)
        with laymaker.serving() as address:
            for study in studies:
                _fill(report, laymaker, address, study)
            _close_early(report, laymaker, address, early)


def _fill(report: Report, laymaker: Installation, address: str, study: Any) -> None:
    name, ended = study["design"].capitalize(), fill(laymaker, address, study, READERS)
    outcome = f"{ended.filled} of {ended.wanted}, by {ended.came} readers of whom {ended.left} left"
    report.figure(f"{name}: seats filled, with {READERS} readers at once", outcome, ended.is_exact)
    if study["one_reading"]:
        gap = widest_gap(laymaker, study, "'filled'")
        report.figure(f"{name}: widest gap between a document's arms (1)", gap, gap <= 1)
        _report_second_versions(report, laymaker, study, name)


def _close_early(report: Report, laymaker: Installation, address: str, study: Any) -> None:
    name = "Comprehension closed half-way"
    seats = f"annotations_seat WHERE study_id = {study['id']}"
    share = f"SELECT AVG(CASE state WHEN 'filled' THEN 1.0 ELSE 0 END) FROM {seats}"
    crowd(address + study["link"], READERS, until=lambda: laymaker.query(share)[0][0] >= 0.5)
    given = widest_gap(laymaker, study, "'filled', 'held'")
    answered = widest_gap(laymaker, study, "'filled'")
    report.figure(f"{name}: widest gap in the readings handed out (1)", given, given <= 1)
    # Pages that are still open leave a gap that only making readers wait for each other could prevent.
    report.figure(f"{name}: widest gap in the readings answered", answered)
    _report_second_versions(report, laymaker, study, name)
    laymaker.run("study", "close", study["id"])


def _report_second_versions(report: Report, laymaker: Installation, study: Any, name: str) -> None:
    twice = second_versions(laymaker, study)
    report.figure(f"{name}: readers given two versions of a document (0)", twice, not twice)


if __name__ == "__main__":
    figures = Report()
    run(figures)
    sys.exit(1 if figures.missed else 0)
