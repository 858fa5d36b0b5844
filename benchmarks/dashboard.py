"""How soon the dashboard of an open study answers, on a real server. TEST_DATABASE_URL runs it on PostgreSQL."""

import csv
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import requests

from benchmarks.report import Report
from simplifier.text import canonical
from tests.support import SHARED_DATA
from tests.support.crowd import LinkWorker
from tests.support.installation import installation
from tests.support.samples import as_csv

Rows = list[dict[str, str]]


def time_dashboards(report: Report) -> None:
    for times, limit in ((1, 0.3), (10, 2.0)):
        _time(report, paper_sized(times), limit)


def paper_sized(times: int) -> Rows:
    """Numbered copies of the 500 published sentences, of which two are the paper's size."""
    published = list(csv.DictReader((SHARED_DATA / "laymaker" / "test-odd.csv").read_text("utf-8").splitlines()))
    return [{key: f"{copy} {text}" for key, text in row.items()} for copy in range(2 * times) for row in published]


def made_up_votes(rows: Rows) -> Iterator[dict[str, str]]:
    """Made-up answers for every seat but one."""
    chance, seen = random.Random(0), set[tuple[str, str]]()
    for row in rows:
        for system in list(row)[2:]:
            pair = canonical(row["ORIGINAL"]), canonical(row[system])
            if pair[0] != pair[1] and pair not in seen:
                for worker in chance.sample(range(200), 7 if seen else 6):
                    yield {
                        "SYSTEM": system,
                        "SENTENCE": row["ID"],
                        "WORKER": str(worker),
                        "VERDICT": chance.choice("SSFEN"),
                    }
                seen.add(pair)


def _time(report: Report, rows: Rows, limit: float) -> None:
    with tempfile.TemporaryDirectory() as folder, installation(Path(folder)) as laymaker:
        study = laymaker.json("study", "create", laymaker.file("outputs.csv", as_csv(rows)), "--open", "--cleared")
        votes = list(made_up_votes(rows))
        laymaker.run("judgements", "import", laymaker.file("votes.csv", as_csv(votes)), "--study", study["id"])
        laymaker.run("dataset", "systems", study["dataset"])
        size = f"{study['pairs']:,} pairs and {len(votes) + 1:,} judgements"
        with laymaker.serving() as address, requests.Session() as browser:
            laymaker.sign_in_session(browser)

            def opened(page: str = "") -> tuple[float, str]:
                start = time.perf_counter()
                response = browser.get(f"{address}/studies/{study['id']}/{page}")
                response.raise_for_status()
                return time.perf_counter() - start, response.text

            first = opened()[0]
            LinkWorker(address + study["judge_path"], "last").answer()
            times, pages = zip(*(opened() for _ in range(7)), strict=True)
            is_current = f"{len(votes) + 1:,} of {len(votes) + 1:,} judgements" in pages[0]
            figure = f"{median(times):.3f} s; the first after the server's start, {first:.3f} s"
            report.figure(f"Dashboard, {size}", figure, median(times) < limit)
            report.figure("It shows the answer that was just given", is_current, is_current)
            report.figure(f"Analysis page, {size}", f"{opened('analysis/')[0]:.2f} s")
