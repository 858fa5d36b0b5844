"""The main job on the paper's 500 sentences, by both routes. TEST_DATABASE_URL runs it on PostgreSQL."""

import time
from typing import Any

import requests

from benchmarks.crowd import fill_with_hits
from benchmarks.report import Report
from tests.support.crowd import as_recounted, finish_study, pairs_with_seven, recount
from tests.support.fake_mturk import FakeMTurk
from tests.support.installation import Installation, temporary_installation
from tests.support.samples import PUBLISHED_TABLE, published_rows


def run(report: Report) -> None:
    with temporary_installation() as laymaker, FakeMTurk() as mturk:
        laymaker.env |= mturk.env
        with report.timed("Import the table and open its study (command)"):
            published = laymaker.json("study", "create", PUBLISHED_TABLE, "--open", "--cleared")
        report.figure("Pairs of the published systems (1,481)", published["pairs"], published["pairs"] == 1481)
        dataset = published["dataset"]
        with report.timed("Simplify 500 sentences (command)"):
            laymaker.run("dataset", "simplify", dataset)
        rows = published_rows()
        for row, sentence in zip(rows, laymaker.lines("dataset", "sentences", dataset), strict=True):
            row["laymaker"] = sentence["outputs"]["laymaker"]["text"]

        by_link, by_hits = (laymaker.json("study", "create", "--dataset", dataset, "--open", "--cleared") for _ in "ab")
        with laymaker.serving() as address, requests.Session() as browser:
            start = time.perf_counter()
            answers = sum(len(worker.sent) for worker in finish_study(address + by_link["judge_path"], workers=32))
            report.figure("Judgements a second, 32 workers on the link", round(answers / (time.perf_counter() - start)))
            laymaker.sign_in_session(browser)
            dashboard = f"{address}/studies/{by_link['id']}/"
            browser.get(dashboard)
            with report.timed("Open the finished dashboard"):
                browser.get(dashboard).raise_for_status()
        _check(report, "link", laymaker, by_link, rows)

        fill_with_hits(laymaker, mturk, by_hits["id"])
        _check(report, "Mechanical Turk", laymaker, by_hits, rows)


def _check(report: Report, route: str, laymaker: Installation, study: Any, rows: list[dict[str, str]]) -> None:
    export = laymaker.lines("study", "export", study["id"])
    exact = pairs_with_seven(export)
    report.figure(f"Pairs with seven workers, {route}", f"{exact} of {study['pairs']}", exact == study["pairs"])
    equal = as_recounted(laymaker.json("study", "results", study["id"])) == recount(rows, list(rows[0])[2:], export)
    report.figure(f"Results equal a count of the export, {route}", equal, equal)
