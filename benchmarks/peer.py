"""Our judging link beside Potato: the same pairs and client, taking turns so that other load on the machine hits both.

Potato is GPL, so it only ever runs from an environment of its own. POTATO_PYTHON can name the Python of one that has
it. The peak memory needs Linux.
"""

import json
import re
import socket
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import quantiles
from typing import TypeAlias
from urllib.parse import urljoin, urlsplit

import requests
from bs4 import BeautifulSoup

from benchmarks.environments import peer_python
from benchmarks.report import Report, peak_megabytes, seconds_for
from simplifier.text import canonical
from tests.support.crowd import CHOICES, LinkWorker, choose
from tests.support.installation import free_port, temporary_installation, wait_for
from tests.support.samples import as_csv, published_rows

PAIRS, WORKERS, ROUNDS = 2741, 16, 3
CROWD_SECONDS, ANSWERS_ALONE = 4, 60
CHOICE_OF_VERDICT = {"F": "a", "S": "b", "E": "same", "N": "neither"}
PACKAGE, VERSION = "potato-annotation", "2.12.1"
HOST = "127.0.0.1"
CONFIGURATION = {
    "annotation_task_name": "Compare medical texts",
    "task_dir": ".",
    "data_files": ["pairs.jsonl"],
    "output_annotation_dir": "answers",
    "item_properties": {"id_key": "id", "text_key": "text"},
    "list_as_text": {"text_list_prefix_type": "alphabet"},
    "num_annotators_per_item": 7,
    "login": {"type": "url_direct", "url_argument": "worker"},
    "require_password": False,
    "debug": False,
    # Its own pairwise scheme has three answers at most.
    "annotation_schemes": [
        {"annotation_type": "radio", "name": "easier", "description": "Which text is easier?", "labels": CHOICES}
    ],
}

Pair = tuple[str, str]
Judged = tuple[Pair, str]


class PotatoWorker:
    """A worker who makes the three calls that Potato's page makes for an answer, and none of its other calls."""

    def __init__(self, address: str, name: str, pairs: list[Pair]) -> None:
        self.name, self.http, self.address, self.pairs = name, requests.Session(), address, pairs
        self.http.trust_env = False
        self.url = f"{address}/annotate"
        self._open(f"{address}/?worker={name}")

    @property
    def texts(self) -> Pair:
        return self.pairs[int(self.item)]

    def answer(self) -> None:
        choice = choose(self.name, *self.texts)
        self._post("updateinstance", annotations={f"easier:{choice}": choice}, span_annotations=[])
        self._post("annotate", action="next_instance")
        self._open(self.url)

    def _post(self, path: str, **body: object) -> None:
        # Without this header, moving on would render the next page twice.
        headers = {"X-Potato-Navigation": "1"} if path == "annotate" else {}
        body["instance_id"] = self.item
        self.http.post(f"{self.address}/{path}", json=body, headers=headers, timeout=60).raise_for_status()

    def _open(self, url: str) -> None:
        self.page = self.http.get(url, timeout=60).text
        found = re.search(r'id="instance_id"[^>]*value="(\d+)"', self.page)
        assert found, self.page
        self.item: str = found[1]


Worker: TypeAlias = LinkWorker | PotatoWorker


class Tool:
    """One running server, its workers, and what they have measured."""

    def __init__(self, name: str, pid: int, join: Callable[[str], Worker]) -> None:
        self.name, self.pid = name, pid
        self.alone, *self.crowd = (join(f"w{number}") for number in range(WORKERS + 1))
        self.sent: list[Judged] = []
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
        return seconds_for(worker.answer)


def run(report: Report) -> None:
    python, (rows, pairs) = peer_python(PACKAGE, VERSION, "POTATO_PYTHON"), _table()
    with temporary_installation() as laymaker:
        study = laymaker.json("study", "create", laymaker.file("outputs.csv", as_csv(rows)), "--open", "--cleared")
        report.figure("Pairs in each tool", f"{len(pairs):,}", study["pairs"] == len(pairs))
        task = laymaker.folder / "potato"
        with laymaker.serving() as address, _serving_potato(python, task, pairs) as (peer_address, pid):
            ours = Tool("laymaker", laymaker.server.pid, lambda name: LinkWorker(address + study["judge_path"], name))
            peer = Tool(f"Potato {_potato_version(python)}", pid, lambda name: PotatoWorker(peer_address, name, pairs))
            _take_turns(ours, peer)
            _compare_speed(report, ours, peer)
            _compare_size(report, ours, peer)
        _check_saved(report, ours, map(_as_judged, laymaker.lines("study", "export", study["id"])))
        _check_saved(report, peer, _stored_by_potato(task, pairs))


def _potato_version(python: Path) -> str:
    script = f"from importlib.metadata import version; print(version({PACKAGE!r}))"
    return subprocess.check_output([python, "-I", "-c", script], text=True).strip()


@contextmanager
def _serving_potato(python: Path, folder: Path, pairs: list[Pair]) -> Iterator[tuple[str, int]]:
    """Run Potato, set up for our task, and yield its address and its process ID."""
    _write_task(folder, pairs)
    port, log = free_port(), folder / "server.log"
    command = [str(python), "-I", "-m", "potato", "start", "config.yaml", "--host", HOST, "--port", str(port)]
    with log.open("w") as out, subprocess.Popen(command, cwd=folder, stdout=out, stderr=subprocess.STDOUT) as server:
        try:
            wait_for(lambda: server.poll() is not None or _is_listening(port))
            assert server.poll() is None, log.read_text()
            yield f"http://{HOST}:{port}", server.pid
        finally:
            server.kill()


def _write_task(folder: Path, pairs: list[Pair]) -> None:
    folder.mkdir()
    (folder / "config.yaml").write_text(json.dumps(CONFIGURATION))
    items = (json.dumps({"id": str(number), "text": pair}) for number, pair in enumerate(pairs))
    (folder / "pairs.jsonl").write_text("\n".join(items))


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _stored_by_potato(folder: Path, pairs: list[Pair]) -> Iterator[tuple[Pair, str]]:
    """Yield each answer in Potato's own files, with the texts that it is about."""
    for state in folder.glob("answers/*/user_state.json"):
        for item, labels in json.loads(state.read_text("utf-8"))["instance_id_to_label_to_value"].items():
            yield from ((pairs[int(item)], choice) for _, choice in labels)


def _table() -> tuple[list[dict[str, str]], list[Pair]]:
    """Return enough numbered copies of the published rows to hold PAIRS different pairs, and those pairs."""
    published = published_rows()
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
    """Return the size of the script and style that a page holds or names on its server, but not what those load."""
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


def _as_judged(judgement: dict[str, str]) -> Judged:
    return (judgement["original"], judgement["candidate"]), CHOICE_OF_VERDICT[judgement["verdict"]]


def _tally(answers: Iterable[Judged]) -> Counter[tuple[frozenset[str], str]]:
    """Count the answers by their texts and the text chosen, whichever side each was on."""
    plain = (((canonical(a), canonical(b)), choice) for (a, b), choice in answers)
    return Counter((frozenset((a, b)), {"a": a, "b": b}.get(choice, choice)) for (a, b), choice in plain)


def _check_saved(report: Report, tool: Tool, stored: Iterable[Judged]) -> None:
    sent, saved = _tally(tool.sent), _tally(stored)
    figure = f"{(sent & saved).total():,} of {sent.total():,}"
    report.figure(f"Answers stored as they were sent, {tool.name}", figure, sent == saved)
    most = max(Counter(pair for pair, _ in saved.elements()).values(), default=0)
    report.figure(f"Most answers stored for one pair, of seven wanted, {tool.name}", most)
