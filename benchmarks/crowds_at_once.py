"""The judging link under a large study, a long-serving worker, and a crowd that arrives together."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles
from typing import Any

from benchmarks.report import Report, seconds_for
from tests.support.crowd import LinkWorker
from tests.support.installation import Installation, temporary_installation
from tests.support.samples import as_csv

SLOWER_AT_MOST = 1.5
CROWD, ANSWERS, THINKING_SECONDS = 500, 6, 5


def run(report: Report) -> None:
    with temporary_installation() as laymaker:
        small, large = (_open_study(laymaker, pairs) for pairs in (500, 100_000))
        for study in (small, large):
            laymaker.run("dataset", "systems", study["dataset"])  # So that no job runs beside the timings.
        with laymaker.serving() as address:
            _flatness(report, address + small["judge_path"], address + large["judge_path"])
            _burst(report, address + large["judge_path"])


def _open_study(laymaker: Installation, pairs: int) -> Any:
    rows = [{"ORIGINAL": f"Edema {n}."} | {f"s{k}": f"Swelling {n}, {k}." for k in range(5)} for n in range(pairs // 5)]
    return laymaker.json("study", "create", laymaker.file("t.csv", as_csv(rows)), "--open", "--cleared")


def _flatness(report: Report, small: str, large: str) -> None:
    """Check that the time to the next pair grows neither with the study's size nor with what a worker has done."""
    workers = [LinkWorker(small, "new"), LinkWorker(large, "new"), LinkWorker(large, "veteran")]
    for _ in range(2000):
        workers[-1].answer()
    # In turn, so that whatever else the machine does slows all three alike.
    base, *others = map(
        median, zip(*([seconds_for(worker.answer) for worker in workers] for _ in range(90)), strict=True)
    )
    for name, seconds in zip(("with 100,000 pairs", "for a worker's 2,000th pair"), others, strict=True):
        figure = f"{1000 * seconds:.1f} ms, against {1000 * base:.1f} ms with 500"
        report.figure(f"Time to the next pair {name}", figure, seconds <= SLOWER_AT_MOST * base)


def _burst(report: Report, link: str) -> None:
    """Have a crowd open the link at one moment, and count its errors and time its answers."""
    gate = threading.Barrier(CROWD)

    def work(number: int) -> list[float]:
        gate.wait()
        worker, times = LinkWorker(link, f"crowd-{number}"), []
        for _ in range(ANSWERS):
            time.sleep(THINKING_SECONDS)
            times.append(seconds_for(worker.answer))
        return times

    with ThreadPoolExecutor(CROWD) as pool:
        outcomes = [pool.submit(work, number) for number in range(CROWD)]
    failed = sum(each.exception() is not None for each in outcomes)
    times = [seconds for each in outcomes if not each.exception() for seconds in each.result()]
    report.figure(f"Of {CROWD} workers who arrive together, those with an error", failed, not failed)
    report.figure("Their answer to next pair, p95", f"{1000 * quantiles(times, n=20)[-1]:.0f} ms")
