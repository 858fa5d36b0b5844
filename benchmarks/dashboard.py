"""How soon the dashboard of an open study answers, on a real server. TEST_DATABASE_URL runs it on PostgreSQL."""

import time
from statistics import median

import requests

from benchmarks.report import Report
from tests.support.crowd import LinkWorker
from tests.support.installation import temporary_installation
from tests.support.samples import as_csv, made_up_votes, paper_sized


def time_dashboards(report: Report) -> None:
    for times, limit in ((1, 0.3), (10, 2.0)):
        _time(report, paper_sized(times), limit)


def _time(report: Report, rows: list[dict[str, str]], limit: float) -> None:
    with temporary_installation() as laymaker:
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
