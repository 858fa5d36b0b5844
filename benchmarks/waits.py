"""The longest that a judging worker waits on SQLite while a researcher does something large in the same server."""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.report import Report, seconds_for
from tests.support.crowd import PersistentWorker, join
from tests.support.samples import as_csv, sample_rows
from tests.support.stacks import Laptop

ROWS, SYSTEMS, WORKERS = 20_000, 7, 4
READING_SECONDS, TARGET_SECONDS = 0.5, 2


def _large_table() -> str:
    ending = "when climbing stairs, which began a few weeks ago and has become worse since the last visit."
    return as_csv(
        [
            {"ORIGINAL": f"Patient {row} has dyspnea {ending}"}
            | {f"system {n}": f"Patient {row} is {'very ' * n}short of breath {ending}" for n in range(SYSTEMS)}
            for row in range(ROWS)
        ]
    )


def run(report: Report) -> None:
    with tempfile.TemporaryDirectory() as folder, Laptop.running(Path(folder)) as stack:
        workers = join(stack, stack.open_study(stack.upload(as_csv(sample_rows(3000)))), WORKERS)

        def during(name: str, step: Callable[[], Any]) -> Any:
            start = time.perf_counter()
            with ThreadPoolExecutor(1 + WORKERS) as pool:
                running = pool.submit(step)
                longest = max(pool.map(lambda worker: _longest_wait(worker, running.done), workers))
            took = time.perf_counter() - start
            report.figure(f"Longest wait while {name} ({took:.0f} s)", f"{longest:.2f} s", longest < TARGET_SECONDS)
            return running.result()

        table = _large_table()
        dataset = during(f"{ROWS:,} rows with {SYSTEMS} systems are imported", lambda: stack.upload(table))
        during("their study is previewed and opened", lambda: stack.open_study(dataset))
        during("they are simplified and scored", lambda: _simplify(stack, dataset))


def _simplify(stack: Laptop, dataset: int) -> None:
    stack.simplify(dataset)
    while unfinished := stack.unfinished_jobs():
        assert all(state == "running" for _, state, _ in unfinished), unfinished
        time.sleep(1)


def _longest_wait(worker: PersistentWorker, is_over: Callable[[], bool]) -> float:
    longest = 0.0
    while not is_over():
        longest = max(longest, seconds_for(worker.answer))
        time.sleep(READING_SECONDS)
    return longest
