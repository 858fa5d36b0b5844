"""Every feature through the page, the API and the command, at the paper's size and at ten times that."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import requests

from benchmarks import crowds_at_once, journeys, peer, scoring
from benchmarks.dashboard import made_up_votes, paper_sized
from benchmarks.meter import peak_megabytes, seconds_and_megabytes
from benchmarks.report import Report
from tests.support.installation import Installation, installation
from tests.support.samples import as_csv

Figure = Callable[..., None]
PAGE_SECONDS, OPENING_SECONDS, HELP_SECONDS = 0.3, 2, 0.3
PAGES = (
    *(f"/projects/1/{tab}" for tab in ("", "planner/", "planner/?pilot=1", "manage/", "terms/", "try/")),
    *("/", "/datasets/1/", "/datasets/1/new-study/", "/studies/2/"),
    *(f"/studies/1/{tab}" for tab in ("", "analysis/", "publish/", "groups/", "workers/", "recruit/")),
    *(f"/studies/1/pairs/{query}" for query in ("", "?search=pain", "?order=best")),
    *("/samples/1/", "/queues/1/", "/queues/1/items/", "/corpora/1/"),
)
API = (
    *("/api/datasets/1/sentences/", "/api/datasets/1/export/csv/", "/api/studies/2/preview/", "/api/samples/1/"),
    *(f"/api/studies/1/{part}/" for part in ("results", "pairs", "analysis", "groups", "workers", "export/csv")),
    *(f"/api/studies/1/files/{name}" for name in ("report.html", "archive.zip", "gain.tex", "gain.pdf")),
    *("/api/projects/1/planner/?pilot=1", "/api/corpora/1/"),
)
OPENING = "study create outputs.csv --open --cleared"
COMMANDS = (
    "judgements import votes.csv --study 1",
    "dataset systems 1",
    "study create --dataset 1",
    "review sample 1",
    "study results 1",
    "study analysis 1",
    "study export 1 --format csv",
    "study publish 1 --out published",
    "plan --study 1",
    "workers list 1",
    "score outputs.csv",
    "gain votes.csv",
    "simplify originals.txt",
    "corpus import documents.csv --project 1 --presplit",
    "backup backup.zip",
)


def run(report: Report) -> None:
    for times in (1, 10):
        time_features(report, times)
    scoring.run(report)
    crowds_at_once.run(report)
    peer.run(report)


def time_features(report: Report, times: int) -> None:
    """The targets are for the paper's size alone."""

    def figure(name: str, seconds: float, more: str = "", limit: float | None = None) -> None:
        report.figure(f"{times}× {name}", f"{seconds:.2f} s{more}", seconds < limit if limit and times == 1 else None)

    with tempfile.TemporaryDirectory() as folder, installation(Path(folder)) as laymaker:
        _write_inputs(laymaker, times)
        _commands(figure, laymaker)
        with installation(Path(folder, "published")) as restored:
            restored.run("project", "list")
            seconds, megabytes = seconds_and_megabytes(restored, "restore", "../backup.zip")
            figure("laymaker restore backup.zip", seconds, f", {megabytes:.0f} MB")
        token = laymaker.run("user", "token").stdout.strip()
        counter = [sys.executable, "-m", "benchmarks.query_counts", token, *PAGES, *API]
        queries = json.loads(subprocess.check_output(counter, env=laymaker.env))
        with laymaker.serving() as address, requests.Session() as http:
            http.headers["Authorization"] = f"Token {token}"
            laymaker.sign_in_session(http)
            for paths, kind, limit in ((PAGES, "pages", PAGE_SECONDS), (API, "API routes", None)):
                for path in paths:
                    seconds = median(_seconds_for(http, address + path) for _ in range(5 if times == 1 else 3))
                    figure(f"GET {path}", seconds, f", {queries[path]} queries", limit)
                peak = peak_megabytes(laymaker.server.pid)
                report.figure(f"{times}× the web process's peak after those {kind}", f"{peak:.0f} MB")
            for name, journey in (("pages", journeys.by_pages), ("API", journeys.by_api)):
                _journey(figure, name, journey(http, address, laymaker.folder))


def _write_inputs(laymaker: Installation, times: int) -> None:
    rows = paper_sized(times)
    laymaker.file("outputs.csv", as_csv(rows))
    laymaker.file("votes.csv", as_csv(list(made_up_votes(rows))))
    laymaker.file("originals.txt", "\n".join(row["ORIGINAL"] for row in rows))
    # Half of the rows, so that the two sides together have as many sentences as the table.
    documents = [rows[start : start + 10] for start in range(0, len(rows), 20)]
    sides = {"SOURCE": "ORIGINAL", "TARGET": "REFERENCE"}
    texts = [{side: "\n".join(row[key] for row in each) for side, key in sides.items()} for each in documents]
    laymaker.file("documents.csv", as_csv(texts))


def _commands(figure: Figure, laymaker: Installation) -> None:
    laymaker.run("project", "list")  # Makes the database.
    limits = {"--help": HELP_SECONDS, OPENING: OPENING_SECONDS}
    for line in (*limits, *COMMANDS):
        seconds, megabytes = seconds_and_megabytes(laymaker, *line.split())
        figure(f"laymaker {line}", seconds, f", {megabytes:.0f} MB", limits.get(line))


def _seconds_for(http: requests.Session, url: str) -> float:
    start = time.perf_counter()
    http.get(url).raise_for_status()
    return time.perf_counter() - start


def _journey(figure: Figure, interface: str, steps: Iterator[str]) -> None:
    began = last = time.perf_counter()
    for step in steps:
        now = time.perf_counter()
        figure(f"{interface}: {step}", now - last)
        if step == journeys.OPENED:
            figure(f"{interface}: both together", now - began, limit=OPENING_SECONDS)
        last = now
