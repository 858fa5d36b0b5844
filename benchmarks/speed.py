"""Every feature through the page, the API and the command, at the paper's size and at ten times that."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import requests

from benchmarks import crowds_at_once, peer
from benchmarks.dashboard import made_up_votes, paper_sized
from benchmarks.meter import peak_megabytes, seconds_and_megabytes
from benchmarks.report import Report
from tests.support.installation import Installation, installation
from tests.support.samples import as_csv

PAGE_SECONDS, OPENING_SECONDS, HELP_SECONDS = 0.3, 2, 0.3
PAGES = (
    *("/", "/projects/1/", "/projects/1/planner/", "/projects/1/manage/", "/datasets/1/", "/studies/2/"),
    *(f"/studies/1/{tab}" for tab in ("", "pairs/", "analysis/", "publish/", "groups/", "workers/", "recruit/")),
    *("/samples/1/", "/queues/1/", "/queues/1/items/"),
)
API = (
    *("/api/datasets/1/sentences/", "/api/studies/2/preview/", "/api/samples/1/"),
    *(f"/api/studies/1/{part}" for part in ("results/", "pairs/", "analysis/", "groups/", "workers/", "export/csv/")),
)
COMMANDS = (
    "judgements import votes.csv --study 1",
    "dataset systems 1",
    "study create --dataset 1",
    "review sample 1",
    "study results 1",
    "study analysis 1",
    "study export 1 --format csv",
    "study publish 1 --out published",
    "workers list 1",
    "score outputs.csv",
    "gain votes.csv",
    "backup backup.zip",
)


def run(report: Report) -> None:
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as folder, installation(Path(folder)) as laymaker:
            _commands(report, laymaker, times)
            _requests(report, laymaker, times)
    crowds_at_once.run(report)
    peer.run(report)


def _commands(report: Report, laymaker: Installation, times: int) -> None:
    rows = paper_sized(times)
    laymaker.file("outputs.csv", as_csv(rows))
    laymaker.file("votes.csv", as_csv(list(made_up_votes(rows))))
    laymaker.run("project", "list")
    limits = {"--help": HELP_SECONDS, "study create outputs.csv --open --cleared": OPENING_SECONDS}
    for line in (*limits, *COMMANDS):
        seconds, megabytes = seconds_and_megabytes(laymaker, *line.split())
        figure = f"{seconds:.2f} s, {megabytes:.0f} MB"
        report.figure(
            f"{times}× laymaker {line}", figure, seconds < limits[line] if line in limits and times == 1 else None
        )


def _requests(report: Report, laymaker: Installation, times: int) -> None:
    token = laymaker.run("user", "token").stdout.strip()
    counter = [sys.executable, "-m", "benchmarks.query_counts", token, *PAGES, *API]
    queries = json.loads(subprocess.check_output(counter, env=laymaker.env))
    with laymaker.serving() as address, requests.Session() as http:
        http.headers["Authorization"] = f"Token {token}"
        http.get(laymaker.sign_in_link)

        def seconds_for(path: str) -> float:
            start = time.perf_counter()
            http.get(address + path).raise_for_status()
            return time.perf_counter() - start

        for path in (*PAGES, *API):
            seconds = median(seconds_for(path) for _ in range(5 if times == 1 else 1))
            met = seconds < PAGE_SECONDS if path in PAGES and times == 1 else None
            report.figure(f"{times}× GET {path}", f"{seconds:.3f} s, {queries[path]} queries", met)
        peak = peak_megabytes(laymaker.server.pid)
        report.figure(f"{times}× the web process's peak after all those", f"{peak:.0f} MB")
