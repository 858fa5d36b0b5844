"""Many readers at once on a real server, some of whom leave: every design must end with exactly its Seats filled.

`python -m benchmarks.design_load` runs it alone, on PostgreSQL if TEST_DATABASE_URL names a server.
"""

import json
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any

from benchmarks.report import Report
from tests.support.installation import ROOT, Installation, temporary_installation
from tests.support.readers import Reader, has_work

READERS, DOCUMENTS, HOLD_SECONDS = 32, 8, 4
ONE_LEAVER_IN = 4
MOST_SECONDS = 240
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
        *studies, early = open_studies(laymaker, [*wanted, wanted[-1] | {"closed_book": True}])
        with laymaker.serving() as address:
            for study in studies:
                fill(report, laymaker, address, study)
            _close_early(report, laymaker, address, early)


def open_studies(
    laymaker: Installation,
    wanted: Sequence[dict[str, Any]],
    documents: int = DOCUMENTS,
    hold_seconds: int = HOLD_SECONDS,
) -> list[Any]:
    """Open a study with each of these settings, and return the id, design and link of each."""
    settings = json.dumps([each | {"hold_seconds": hold_seconds} for each in wanted])
    script = f"from tests.support.load import print_opened; print_opened({settings!r}, {documents})"
    command = [sys.executable, "manage.py", "shell", "--verbosity", "0", "--command", script]
    return json.loads(subprocess.check_output(command, env=laymaker.env, cwd=ROOT))


def fill(report: Report, laymaker: Installation, address: str, study: Any, readers: int = READERS) -> None:
    """Let readers come until the study has no Seat to fill, and report what the database then holds."""
    name, seats = study["design"].capitalize(), f"annotations_seat WHERE study_id = {study['id']}"
    unfilled = f"SELECT COUNT(*) FROM {seats} AND state NOT IN ('filled', 'closed')"
    came, left = _crowd(address + study["link"], readers, until=lambda: not laymaker.query(unfilled)[0][0])
    [(wanted,)] = laymaker.query(f"SELECT COUNT(*) FROM {seats} AND state != 'closed'")
    filled = laymaker.query(f"SELECT study_pair_id, worker_id, judgement_id FROM {seats} AND state = 'filled'")
    is_exact = wanted == len(filled) == len({row[:2] for row in filled}) == len({row[2] for row in filled}) > 0
    outcome = f"{len(filled)} of {wanted}, by {came} readers of whom {left} left"
    report.figure(f"{name}: seats filled, with {readers} readers at once", outcome, is_exact)
    if study["one_reading"]:
        gap = _widest_gap(laymaker, study, "'filled'")
        report.figure(f"{name}: widest gap between a document's arms (1)", gap, gap <= 1)
        _report_second_versions(report, laymaker, study, name)


def _close_early(report: Report, laymaker: Installation, address: str, study: Any) -> None:
    name = "Comprehension closed half-way"
    seats = f"annotations_seat WHERE study_id = {study['id']}"
    share = f"SELECT AVG(CASE state WHEN 'filled' THEN 1.0 ELSE 0 END) FROM {seats}"
    _crowd(address + study["link"], READERS, until=lambda: laymaker.query(share)[0][0] >= 0.5)
    given = _widest_gap(laymaker, study, "'filled', 'held'")
    answered = _widest_gap(laymaker, study, "'filled'")
    report.figure(f"{name}: widest gap in the readings handed out (1)", given, given <= 1)
    # Pages that are still open leave a gap that only making readers wait for each other could prevent.
    report.figure(f"{name}: widest gap in the readings answered", answered)
    _report_second_versions(report, laymaker, study, name)
    laymaker.run("study", "close", study["id"])


def _crowd(link: str, readers: int, *, until: Callable[[], bool]) -> tuple[int, int]:
    """Keep so many readers at work until a condition holds, and return how many came and how many left a page open.

    Those who are on a page by then never send it, as when a study is closed under them.
    """
    numbers, leavers, is_over = count(), [], threading.Event()

    def come_and_go() -> None:
        while not is_over.is_set():
            number = next(numbers)
            reader = Reader(link, f"reader{number}")
            pages = number % 3 if number % ONE_LEAVER_IN == 0 else None
            while has_work(reader.page) and pages != 0 and not is_over.is_set():
                reader.answer()
                pages = pages and pages - 1
            if has_work(reader.page) and pages == 0:
                leavers.append(number)
            elif not has_work(reader.page):
                is_over.wait(1)

    deadline = time.monotonic() + MOST_SECONDS
    with ThreadPoolExecutor(readers) as pool:
        at_work = [pool.submit(come_and_go) for _ in range(readers)]
        try:
            while not (until() or any(each.done() for each in at_work) or time.monotonic() > deadline):
                time.sleep(0.2)
        finally:
            is_over.set()
        for each in at_work:
            each.result()
    return next(numbers), len(leavers)


def _widest_gap(laymaker: Installation, study: Any, states: str) -> int:
    """Return the largest difference between two arms of one document, in Seats that have one of these states."""
    arms = defaultdict(list)
    for document, seats in laymaker.query(
        f"SELECT p.original_number, SUM(CASE WHEN s.state IN ({states}) THEN 1 ELSE 0 END) FROM annotations_seat s "
        f"JOIN annotations_studypair p ON p.id = s.study_pair_id WHERE s.study_id = {study['id']} GROUP BY p.id"
    ):
        arms[document].append(seats)
    return max(max(each) - min(each) for each in arms.values())


def _report_second_versions(report: Report, laymaker: Installation, study: Any, name: str) -> None:
    twice = laymaker.query(
        "SELECT a.worker_id FROM annotations_assignment a JOIN annotations_showing s ON s.study_pair_id = "
        f"a.study_pair_id WHERE a.study_id = {study['id']} GROUP BY a.worker_id, s.sentence_id HAVING COUNT(*) > 1"
    )
    report.figure(f"{name}: readers given two versions of a document (0)", len(twice), not twice)


if __name__ == "__main__":
    figures = Report()
    run(figures)
    sys.exit(1 if figures.missed else 0)
