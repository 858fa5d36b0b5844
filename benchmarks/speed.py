"""Every feature through the page, the API and the command, at the paper's size and at ten times that."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urljoin

import requests
from bs4 import BeautifulSoup, Tag

from benchmarks import crowds_at_once, peer, scoring
from benchmarks.inputs import made_up_votes, varied_rows
from benchmarks.report import Report, peak_megabytes, seconds_and_megabytes, seconds_for
from tests.support.installation import Installation, installation, temporary_installation
from tests.support.samples import as_csv

Figure = Callable[..., None]
PAGE_SECONDS, OPENING_SECONDS, HELP_SECONDS = 0.3, 2, 0.3
PAGES = (
    *(f"/projects/1/{tab}" for tab in ("", "planner/", "planner/?pilot=1", "manage/", "terms/", "try/")),
    *("/", "/datasets/1/", "/datasets/1/scorecard/", "/datasets/1/new-study/", "/studies/2/"),
    *(f"/studies/1/{tab}" for tab in ("", "analysis/", "publish/", "groups/", "workers/", "recruit/")),
    *(f"/studies/1/pairs/{query}" for query in ("", "?search=pain", "?order=best")),
    *("/samples/1/", "/queues/1/", "/queues/1/items/", "/corpora/1/"),
)
API = (
    *("/api/datasets/1/sentences/", "/api/datasets/1/export/csv/", "/api/studies/2/preview/", "/api/samples/1/"),
    *(f"/api/studies/1/{part}/" for part in ("results", "pairs", "analysis", "groups", "workers", "export/csv")),
    *(f"/api/studies/1/files/{name}" for name in ("report.html", "archive.zip", "gain.tex", "gain.pdf")),
    *("/api/projects/1/planner/?pilot=1", "/api/corpora/1/", "/api/datasets/1/scorecard/"),
)
RESULT_PAGES = (
    *("/projects/1/", "/datasets/1/scorecard/"),
    *(f"/studies/1/{tab}" for tab in ("", "workers/", "analysis/", "publish/", "groups/", "pairs/?order=best")),
)
RESULT_SECONDS, WEB_MEGABYTES = 0.5, 200
OPENED = "open the study"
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
    for part in PARTS.values():
        part(report)


def time_start(report: Report) -> None:
    """Time `--help`, and a trivial command in a new installation and then in the one that this leaves."""
    with temporary_installation(migrated=False) as laymaker:
        seconds = median(seconds_and_megabytes(laymaker, "--help")[0] for _ in range(9))
        report.figure(f"laymaker --help, median ({HELP_SECONDS} s)", f"{seconds:.2f} s", seconds < HELP_SECONDS)
        for name in ("the first time, which runs the migrations", "the second time"):
            seconds, megabytes = seconds_and_megabytes(laymaker, "project", "list")
            report.figure(f"laymaker project list, {name}", f"{seconds:.2f} s, {megabytes:.0f} MB")


def time_features(report: Report) -> None:
    for times in (1, 10):
        _time_features(report, times)


def time_results(report: Report) -> None:
    """Time the pages that rest on every vote at ten times the paper's size, with and without a change just before."""
    with temporary_installation() as laymaker:
        _write_inputs(laymaker, 10)
        laymaker.run(*OPENING.split())
        seconds, megabytes = seconds_and_megabytes(laymaker, *COMMANDS[0].split())
        report.figure(f"10× laymaker {COMMANDS[0]}", f"{seconds:.2f} s, {megabytes:.0f} MB")
        _time_result_pages(report, laymaker)


def _time_result_pages(report: Report, laymaker: Installation) -> None:
    token = laymaker.run("user", "token").stdout.strip()
    workers = [name for (name,) in laymaker.query("SELECT pseudonym FROM annotations_worker")]
    with laymaker.serving() as address, requests.Session() as http:
        http.headers["Authorization"] = f"Token {token}"
        laymaker.sign_in_session(http)
        for path in RESULT_PAGES:
            first, changed = _seconds_to_get(http, address + path), []
            for _ in range(3):
                excluding = f"{address}/api/studies/1/workers/{workers.pop()}/exclude/"
                http.post(excluding, {"reason": "To change the votes"}).raise_for_status()
                changed.append(_seconds_to_get(http, address + path))
            again = median(_seconds_to_get(http, address + path) for _ in range(3))
            figure = f"{first:.2f} s at first, {median(changed):.2f} s after a change, {again:.2f} s without one"
            report.figure(f"10× GET {path} ({RESULT_SECONDS} s)", figure, median(changed) < RESULT_SECONDS)
        peak = peak_megabytes(laymaker.server.pid)
        report.figure(f"10× the web process's peak ({WEB_MEGABYTES} MB)", f"{peak:.0f} MB", peak < WEB_MEGABYTES)


# The parts that `--only` can name, in the order of a whole run.
PARTS: dict[str, Callable[[Report], None]] = {
    "start": time_start,
    "features": time_features,
    "results": time_results,
    "scoring": scoring.run,
    "link": crowds_at_once.run,
    "potato": peer.run,
}


def _time_features(report: Report, times: int) -> None:
    """Time every feature at so many times the paper's size. The targets are for that size alone."""

    def figure(name: str, seconds: float, more: str = "", limit: float | None = None) -> None:
        report.figure(f"{times}× {name}", f"{seconds:.2f} s{more}", seconds < limit if limit and times == 1 else None)

    with temporary_installation() as laymaker:
        _write_inputs(laymaker, times)
        _commands(figure, laymaker)
        with installation(laymaker.folder / "published") as restored:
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
                    seconds = median(_seconds_to_get(http, address + path) for _ in range(5 if times == 1 else 3))
                    figure(f"GET {path}", seconds, f", {queries[path]} queries", limit)
                peak = peak_megabytes(laymaker.server.pid)
                report.figure(f"{times}× the web process's peak after those {kind}", f"{peak:.0f} MB")
            for name, journey in (("pages", _by_pages), ("API", _by_api)):
                _journey(figure, name, journey(http, address, laymaker.folder))


def _write_inputs(laymaker: Installation, times: int) -> None:
    rows = varied_rows(times)
    laymaker.file("outputs.csv", as_csv(rows))
    laymaker.file("votes.csv", as_csv(list(made_up_votes(rows))))
    laymaker.file("originals.txt", "\n".join(row["ORIGINAL"] for row in rows))
    # Half of the rows, so that the two sides together have as many sentences as the table.
    documents = [rows[start : start + 10] for start in range(0, len(rows), 20)]
    sides = {"SOURCE": "ORIGINAL", "TARGET": "REFERENCE"}
    texts = [{side: "\n".join(row[key] for row in each) for side, key in sides.items()} for each in documents]
    laymaker.file("documents.csv", as_csv(texts))


def _commands(figure: Figure, laymaker: Installation) -> None:
    for line in (OPENING, *COMMANDS):
        seconds, megabytes = seconds_and_megabytes(laymaker, *line.split())
        figure(f"laymaker {line}", seconds, f", {megabytes:.0f} MB", OPENING_SECONDS if line == OPENING else None)


def _seconds_to_get(http: requests.Session, url: str) -> float:
    return seconds_for(lambda: _after_its_job(http, http.get(url)).raise_for_status())


def _journey(figure: Figure, interface: str, steps: Iterator[str]) -> None:
    began = last = time.perf_counter()
    for step in steps:
        now = time.perf_counter()
        figure(f"{interface}: {step}", now - last)
        if step == OPENED:
            figure(f"{interface}: both together", now - began, limit=OPENING_SECONDS)
        last = now


def _by_pages(http: requests.Session, address: str, folder: Path) -> Iterator[str]:
    """Go from a table to a closed study through the pages, and yield the name of each step once it is done."""

    def send(page: requests.Response, form: str, file: str = "", **fields: str) -> requests.Response:
        (found,) = BeautifulSoup(page.text, "html.parser").select(f"main form{form}", limit=1)
        files = {"file": (file, (folder / file).read_bytes())} if file else None
        sent = http.post(
            urljoin(page.url, str(found.get("action", ""))), [*_filled(found), *fields.items()], files=files
        )
        assert sent.ok and sent.history, sent.text  # A form that is refused comes back without a redirect.
        return _after_its_job(http, sent)

    columns = send(http.get(f"{address}/projects/1/"), "[action$='/upload/']", "outputs.csv")
    dataset = send(columns, "[method=post]")
    yield "import the table"
    draft = send(http.get(f"{dataset.url}new-study/"), "")
    study = send(draft, "[action$='/clear/']", cleared="on", open="1")
    yield OPENED
    mapping = send(http.get(f"{study.url}recruit/"), "[action$='/judgements/']", "votes.csv")
    study = send(mapping, "[method=post]")
    yield "import the judgements"
    send(study, "[action$='/close/']")
    yield "close the study"


def _after_its_job(http: requests.Session, page: requests.Response) -> requests.Response:
    """Return the page to which a page of progress leads in the end, or the page itself if it is of another kind."""
    while page.url.endswith("/progress/"):
        if link := BeautifulSoup(page.text, "html.parser").select_one("a[data-leads-on]"):
            page = http.get(urljoin(page.url, str(link["href"])))
        else:
            assert "data-live" in page.text, page.text
            time.sleep(0.1)
            page = http.get(page.url)
    return page


def _filled(form: Tag) -> Iterator[tuple[str, str]]:
    """Yield the fields that a browser would send if nothing were typed."""
    for field in form.select("input[name]:not([type=file]), select[name], textarea[name]"):
        if field.name == "select":
            yield str(field["name"]), str((field.select("option[selected]") or field.select("option"))[0]["value"])
        elif field.name == "textarea":
            yield str(field["name"]), field.text
        elif field.get("type") not in ("checkbox", "radio"):
            yield str(field["name"]), str(field.get("value", ""))
        elif field.has_attr("checked"):
            yield str(field["name"]), str(field.get("value", "on"))


def _by_api(http: requests.Session, address: str, folder: Path) -> Iterator[str]:
    """Go from a table to a closed study through the API, and yield the name of each step once it is done."""

    def post(path: str, file: str = "", **fields: str) -> Any:
        files = {"file": (file, (folder / file).read_bytes())} if file else None
        sent = http.post(f"{address}/api/{path}/", fields, files=files)
        assert sent.ok, sent.text
        return sent.json()

    dataset = post(f"projects/{post('projects', name='By API')['id']}/datasets", "outputs.csv")
    yield "import the table"
    draft = post(f"datasets/{dataset['id']}/studies")
    study = f"studies/{draft['id']}"
    post(f"{study}/clear", digest=http.get(f"{address}/api/{study}/preview/").json()["digest"])
    post(f"{study}/open")
    yield OPENED
    post(f"{study}/judgements", "votes.csv")
    yield "import the judgements"
    post(f"{study}/close")
    yield "close the study"
