"""Many readers at once on a real server, some of whom leave, and what its database holds afterwards."""

import json
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any, NamedTuple

from tests.support.installation import ROOT, Installation
from tests.support.readers import Reader, has_work

ONE_LEAVER_IN = 4
MOST_SECONDS = 240


class Filled(NamedTuple):
    """How a study ended. It is exact if every Seat has a Judgement of its own, by a different Worker for each Pair."""

    wanted: int
    filled: int
    is_exact: bool
    came: int
    left: int


def open_studies(
    laymaker: Installation,
    wanted: Sequence[dict[str, Any]],
    documents: int,
    hold_seconds: int,
) -> list[Any]:
    """Open a study with each of these settings, and return the id, design and link of each."""
    settings = json.dumps([each | {"hold_seconds": hold_seconds} for each in wanted])
    script = f"from tests.support.load import print_opened; print_opened({settings!r}, {documents})"
    command = [sys.executable, "manage.py", "shell", "--verbosity", "0", "--command", script]
    return json.loads(subprocess.check_output(command, env=laymaker.env, cwd=ROOT))


def fill(laymaker: Installation, address: str, study: Any, readers: int) -> Filled:
    """Let readers come until the study has no Seat to fill."""
    seats = f"annotations_seat WHERE study_id = {study['id']}"
    unfilled = f"SELECT COUNT(*) FROM {seats} AND state NOT IN ('filled', 'closed')"
    came, left = crowd(address + study["link"], readers, until=lambda: not laymaker.query(unfilled)[0][0])
    [(wanted,)] = laymaker.query(f"SELECT COUNT(*) FROM {seats} AND state != 'closed'")
    filled = laymaker.query(f"SELECT study_pair_id, worker_id, judgement_id FROM {seats} AND state = 'filled'")
    is_exact = wanted == len(filled) == len({row[:2] for row in filled}) == len({row[2] for row in filled}) > 0
    return Filled(wanted, len(filled), is_exact, came, left)


def crowd(link: str, readers: int, *, until: Callable[[], bool]) -> tuple[int, int]:
    """Keep so many readers at work until a condition holds, and return how many came and how many left a page open.

    Those who are on a page by then never send it, as when a study is closed under them.
    """
    numbers, leavers, is_over = count(), [], threading.Event()

    def come_and_go() -> None:
        while not is_over.is_set():
            number = next(numbers)
            reader = Reader(link, f"reader{number}")
            pages = number % 3 if number % ONE_LEAVER_IN == 0 else None
            while has_work(reader.page) and pages != 0 and not is_over.is_set():
                reader.answer()
                pages = pages and pages - 1
            if has_work(reader.page) and pages == 0:
                leavers.append(number)
            elif not has_work(reader.page):
                is_over.wait(1)

    deadline = time.monotonic() + MOST_SECONDS
    with ThreadPoolExecutor(readers) as pool:
        at_work = [pool.submit(come_and_go) for _ in range(readers)]
        try:
            while not (until() or any(each.done() for each in at_work) or time.monotonic() > deadline):
                time.sleep(0.2)
        finally:
            is_over.set()
        for each in at_work:
            each.result()
    return next(numbers), len(leavers)


def widest_gap(laymaker: Installation, study: Any, states: str) -> int:
    """Return the largest difference between two arms of one document, in Seats that have one of these states."""
    arms = defaultdict(list)
    for document, seats in laymaker.query(
        f"SELECT p.original_number, SUM(CASE WHEN s.state IN ({states}) THEN 1 ELSE 0 END) FROM annotations_seat s "
        f"JOIN annotations_studypair p ON p.id = s.study_pair_id WHERE s.study_id = {study['id']} GROUP BY p.id"
    ):
        arms[document].append(seats)
    return max(max(each) - min(each) for each in arms.values())


def second_versions(laymaker: Installation, study: Any) -> int:
    """Return how often a reader was given a second version of a document."""
    twice = laymaker.query(
        "SELECT a.worker_id FROM annotations_assignment a JOIN annotations_showing s ON s.study_pair_id = "
        f"a.study_pair_id WHERE a.study_id = {study['id']} GROUP BY a.worker_id, s.sentence_id HAVING COUNT(*) > 1"
    )
    return len(twice)
