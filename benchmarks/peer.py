"""Our judging link beside Potato: the same pairs and client, taking turns so that other load on the machine hits both.

Needs Linux, for the peak memory. POTATO_PYTHON names the Python of an environment that already has Potato.
"""

import csv
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import quantiles
from typing import Any, TypeAlias
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup

from benchmarks import potato
from benchmarks.meter import peak_megabytes
from benchmarks.potato import Pair, PotatoWorker
from benchmarks.report import Report
from simplifier.text import canonical
from tests.support import SHARED_DATA
from tests.support.crowd import LinkWorker, choose
from tests.support.installation import installation
from tests.support.samples import as_csv

PAIRS, WORKERS, ROUNDS = 2741, 16, 3
CROWD_SECONDS, ANSWERS_ALONE = 4, 60
CHOICE_OF_VERDICT = {"F": "a", "S": "b", "E": "same", "N": "neither"}

Worker: TypeAlias = LinkWorker | PotatoWorker
Answer = tuple[Pair, str]


class Tool:
    """One running server, its workers, and what they have measured."""

    def __init__(self, name: str, pid: int, join: Callable[[str], Worker]) -> None:
        self.name, self.pid = name, pid
        self.alone, *self.crowd = (join(f"w{number}") for number in range(WORKERS + 1))
        self.sent: list[Answer] = []
        self.rates: list[float] = []
        self.waits: list[float] = []
        for worker in (self.alone, *self.crowd):
            self._answer(worker)  # Untimed: a first answer pays for late imports.

    def time_crowd(self) -> None:
        before, start = len(self.sent), time.perf_counter()

        def work(worker: Worker) -> None:
            while time.perf_counter() - start < CROWD_SECONDS:
                self._answer(worker)

        with ThreadPoolExecutor(WORKERS) as pool:
            list(pool.map(work, self.crowd))
        self.rates.append((len(self.sent) - before) / (time.perf_counter() - start))

    def time_alone(self) -> None:
        self.waits += [self._answer(self.alone) for _ in range(ANSWERS_ALONE)]

    def _answer(self, worker: Worker) -> float:
        text_a, text_b = worker.texts
        self.sent.append(((text_a, text_b), choose(worker.name, text_a, text_b)))
        start = time.perf_counter()
        worker.answer()
        return time.perf_counter() - start


def run(report: Report) -> None:
    python, (rows, pairs) = potato.interpreter(), _table()
    with tempfile.TemporaryDirectory() as folder, installation(Path(folder)) as laymaker:
        study = laymaker.json("study", "create", laymaker.file("outputs.csv", as_csv(rows)), "--open", "--cleared")
        report.figure("Pairs in each tool", f"{len(pairs):,}", study["pairs"] == len(pairs))
        task = Path(folder) / "potato"
        with laymaker.serving() as address, potato.serving(python, task, pairs) as (peer_address, pid):
            ours = Tool("laymaker", laymaker.server.pid, lambda name: LinkWorker(address + study["judge_path"], name))
            peer = Tool(f"Potato {potato.version(python)}", pid, lambda name: PotatoWorker(peer_address, name, pairs))
            _take_turns(ours, peer)
            _compare_speed(report, ours, peer)
            _compare_size(report, ours, peer)
        _check_saved(report, ours, map(_as_answer, laymaker.lines("study", "export", study["id"])))
        _check_saved(report, peer, potato.stored(task, pairs))


def _table() -> tuple[list[dict[str, str]], list[Pair]]:
    """Numbered copies of the published rows, until they hold PAIRS different pairs; and those pairs."""
    published = list(csv.DictReader((SHARED_DATA / "laymaker" / "test-odd.csv").read_text("utf-8").splitlines()))
    rows: list[dict[str, str]] = []
    pairs: dict[Pair, None] = {}
    while len(pairs) < PAIRS:
        copy, place = divmod(len(rows), len(published))
        rows.append({key: f"{copy} {text}" for key, text in published[place].items()})
        _, original, *outputs = map(canonical, rows[-1].values())
        pairs |= {(original, output): None for output in outputs if output != original}
    return rows, list(pairs)


def _take_turns(ours: Tool, peer: Tool) -> None:
    for number in range(ROUNDS):
        for measure in (Tool.time_alone, Tool.time_crowd):
            for tool in (ours, peer) if number % 2 else (peer, ours):
                measure(tool)


def _compare_speed(report: Report, ours: Tool, peer: Tool) -> None:
    for tool in (ours, peer):
        rounds = ", ".join(f"{rate:.0f}" for rate in tool.rates)
        figure = f"{sum(tool.rates) / ROUNDS:.0f} (by round: {rounds})"
        report.figure(f"Judgements a second, {WORKERS} workers, {tool.name}", figure)
    ratio = sum(ours.rates) / sum(peer.rates)
    report.figure("Times Potato's judgements a second (4, aiming for 8)", f"{ratio:.1f}", ratio >= 4)
    our_wait, peer_wait = (quantiles(tool.waits, n=20)[-1] * 1000 for tool in (ours, peer))
    figure = f"{our_wait:.1f} ms; Potato {peer_wait:.1f} ms"
    report.figure("Answer to next pair, one worker, p95 (under half of Potato's)", figure, our_wait < peer_wait / 2)


def _compare_size(report: Report, ours: Tool, peer: Tool) -> None:
    our_peak, peer_peak = (peak_megabytes(tool.pid) for tool in (ours, peer))
    figure = f"{our_peak:.0f} MB; Potato {peer_peak:.0f} MB"
    report.figure("Peak memory of the web process (under 125 MB)", figure, our_peak < 125)
    our_page, peer_page = (_script_and_style_bytes(tool.alone) / 1e3 for tool in (ours, peer))
    figure = f"{our_page:,.1f} kB; Potato {peer_page:,.1f} kB"
    report.figure("Script and style on the judging page, uncompressed (under 30 kB)", figure, our_page < 30)


def _script_and_style_bytes(worker: Worker) -> int:
    """What the page holds or names on its own server; not what those files load in turn."""
    page = BeautifulSoup(worker.page, "html.parser")
    inline = page.select("style, script:not([src], [type*=json])")
    named = page.select("script[src], link[rel=stylesheet]")
    total = sum(len((tag.string or "").encode()) for tag in inline)
    for url in {urljoin(worker.url, str(tag.get("src") or tag["href"])) for tag in named}:
        if urlsplit(url)[:2] == urlsplit(worker.url)[:2]:
            response = worker.http.get(url, allow_redirects=False, timeout=60)
            assert response.status_code == 200, url
            total += len(response.content)
    return total


def _as_answer(judgement: dict[str, Any]) -> Answer:
    return (judgement["original"], judgement["candidate"]), CHOICE_OF_VERDICT[judgement["verdict"]]


def _tally(answers: Iterable[Answer]) -> Counter[tuple[frozenset[str], str]]:
    """Answers, whichever side each text was on."""
    plain = (((canonical(a), canonical(b)), choice) for (a, b), choice in answers)
    return Counter((frozenset((a, b)), {"a": a, "b": b}.get(choice, choice)) for (a, b), choice in plain)


def _check_saved(report: Report, tool: Tool, stored: Iterable[Answer]) -> None:
    sent, saved = _tally(tool.sent), _tally(stored)
    figure = f"{(sent & saved).total():,} of {sent.total():,}"
    report.figure(f"Answers stored as they were sent, {tool.name}", figure, sent == saved)
    most = max(Counter(pair for pair, _ in saved.elements()).values(), default=0)
    report.figure(f"Most answers stored for one pair, of seven wanted, {tool.name}", most)
