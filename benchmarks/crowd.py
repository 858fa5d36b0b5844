"""Paid studies against the fake platforms: faults, quality control and size."""

import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import requests

from benchmarks.report import Report
from tests.support.crowd import CHOICES, asked_for, hidden_fields, shown_texts, workers_by_pair
from tests.support.fake_mturk import FakeMTurk
from tests.support.fault_tally import Breach, Event, total_of
from tests.support.installation import fault_runs, installation
from tests.support.samples import as_csv

RUNS, PROCESSES = 200, 2
WORKERS, BLOCK = 500, 30
# How often a careful reader still misses a check.
LAPSE = 0.03


def run(report: Report) -> None:
    _size(report)
    _quality(report)
    _faults(report)


def _rows(count: int, systems: int) -> list[dict[str, str]]:
    return [
        {"ORIGINAL": f"Patient {n} presented with exertional dyspnea and bilateral pedal edema."}
        | {f"system-{k}": f"Patient {n} was short of breath and had swollen feet ({k})." for k in range(systems)}
        for n in range(count)
    ]


def _faults(report: Report) -> None:
    def share(first: int) -> dict[str, dict[str, int]]:
        with tempfile.TemporaryDirectory() as folder, installation(Path(folder)) as laymaker:
            return fault_runs(laymaker, first, RUNS // PROCESSES)

    with ThreadPoolExecutor(PROCESSES) as pool:
        runs = {
            seed: each for part in pool.map(share, range(0, RUNS, RUNS // PROCESSES)) for seed, each in part.items()
        }
    total = total_of(runs.values())
    for event in Event:
        report.figure(f"Over {len(runs)} faulty runs, {event}", total[event])
    for name in Breach:
        seeds = [seed for seed, tally in runs.items() if tally[name]]
        report.figure(name.capitalize(), f"{total[name]} (seeds {', '.join(seeds)})" if seeds else 0, not seeds)


def _answer(kind: str, texts: list[str], chance: random.Random) -> str:
    if kind == "random":
        return chance.choice(CHOICES)
    if kind in ("a", "b"):
        return kind
    if wanted := asked_for(texts):
        return wanted if chance.random() > LAPSE else chance.choice([each for each in CHOICES if each != wanted])
    rewrite, original = "ba" if "dyspnea" in texts[0] else "ab"
    liked, other = (original, rewrite) if kind == "prefers originals" else (rewrite, original)
    return chance.choices([liked, other, "same", "neither"], [58, 10, 30, 2])[0]


def _quality(report: Report) -> None:
    careless = WORKERS // 5
    honest = WORKERS - careless
    kinds = ["random"] * (careless // 2) + ["a", "b"] * (careless // 4) + ["prefers originals"] * (honest // 10)
    kinds += ["usual"] * (WORKERS - len(kinds))
    random.Random(0).shuffle(kinds)
    with tempfile.TemporaryDirectory() as folder, installation(Path(folder)) as laymaker:
        table = laymaker.file("t.csv", as_csv(_rows(WORKERS * BLOCK // 14 + 1, 2)))
        study = laymaker.json("study", "create", table, "--open", "--cleared")["id"]
        (panel,) = laymaker.json("link", "panel", study, "Simulation", "--block", BLOCK)
        with laymaker.serving() as address:
            codes = [_work(f"{address}{panel['link']}?participantId=w{n}", kind, n) for n, kind in enumerate(kinds)]
        listed = {each["completion_code"]: each for each in laymaker.json("workers", "list", study)}
    # Every script answers at the same speed, so that flag says nothing here.
    caught = [
        bool(listed[code]["excluded"] or {"attention", "one side"} & set(listed[code]["flags"])) for code in codes
    ]
    wrongly = sum(hit for kind, hit in zip(kinds, caught, strict=True) if kind in ("usual", "prefers originals"))
    rightly = sum(caught) - wrongly
    report.figure("Simulated careless workers caught (90%)", f"{rightly} of {careless}", rightly >= 0.9 * careless)
    report.figure("Simulated honest workers caught (2%)", f"{wrongly} of {honest}", wrongly <= 0.02 * honest)


def _work(link: str, kind: str, seed: int) -> str:
    chance = random.Random(seed)
    with requests.Session() as http:
        http.trust_env = False
        reply = http.post(link, {"training": "no"})
        while texts := shown_texts(reply.text):
            reply = http.post(reply.url, hidden_fields(reply.text) | {"choice": _answer(kind, texts, chance)})
    return reply.text.partition('id="completion-code">')[2].partition("<")[0]


def _size(report: Report) -> None:
    with tempfile.TemporaryDirectory() as folder, installation(Path(folder)) as laymaker, FakeMTurk() as mturk:
        laymaker.env |= mturk.env
        table = laymaker.file("t.csv", as_csv(_rows(1000, 3)))
        study = laymaker.json("study", "create", table, "--open", "--cleared")["id"]
        seconds, status = fill_with_hits(laymaker, mturk, study)
        export = laymaker.lines("study", "export", study)
    whole = sum(len(set(each)) == 7 for each in workers_by_pair(export).values())
    counts = (status["hits"]["posted"], len(export), whole)
    report.figure("HITs, assignments, and pairs with seven workers", counts, counts == (3000, 21000, 3000))
    report.figure("Posting and ingesting them (120 s)", f"{seconds:.1f} s", seconds < 120)


def fill_with_hits(laymaker: Any, mturk: Any, study: int) -> tuple[float, dict[str, Any]]:
    """Fill a study with HITs. Return the seconds that the commands took, without the workers' time, and its status."""
    terms = (study, "--platform", "mturk")
    quote = laymaker.json("crowd", "quote", *terms)
    total, start = f"{quote['total_cents'] / 100:.2f}", time.perf_counter()
    status = laymaker.json("crowd", "start", *terms, "--confirm", total, "--budget", total)
    seconds = time.perf_counter() - start
    for wave in range(quote["waves"]):
        mturk.work([f"A{wave}W{number}" for number in range(40)])
        start = time.perf_counter()
        status = laymaker.json("crowd", "sync", status["id"])
        seconds += time.perf_counter() - start
    return seconds, status
