"""64 workers finish a study on each stack while its processes are killed. Then its disk fills up."""

import random
import tempfile
import threading
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.full_disk import fill_disk, small_disk
from benchmarks.report import Report
from tests.support.crowd import as_recounted, recount, workers_by_pair
from tests.support.installation import Installation, wait_for
from tests.support.persistent_crowd import acknowledged, join, stored
from tests.support.samples import as_csv, sample_rows
from tests.support.stacks import Laptop, Production

WORKERS, KILLS, JUDGES = 64, 20, 7
ROWS, JOB_ROWS = sample_rows(120), 1500
BACKUP_ROUND, POSTGRES_ROUNDS, REDIS_ROUNDS = 10, (4, 14), (7, 17)


def run(report: Report) -> None:
    for name, kind in (("SQLite", Laptop), ("Production", Production)):
        with tempfile.TemporaryDirectory() as temporary, report.timed(f"{name}: the whole run"):
            folder = Path(temporary)
            folder.chmod(0o711)  # PostgreSQL may run as another user.
            with small_disk(folder / "disk") as disk, kind.running(folder, disk) as stack:
                faults = FaultRun(stack)
                faults.run()
                for figure in (*faults.figures(), *faults.backup_figures(), *fill_disk(stack, faults.dataset)):
                    report.figure(f"{name}: {figure[0]}", *figure[1:])


class FaultRun:
    """Answers are let through in one burst for each round, so that every fault meets requests under way."""

    def __init__(self, stack: Any) -> None:
        self.stack, self.laymaker, self.chance = stack, stack.laymaker, random.Random(0)
        self.dataset = stack.upload(as_csv(ROWS))
        self.study = stack.open_study(self.dataset)
        self.job_dataset = stack.upload(as_csv([{"ORIGINAL": row["ORIGINAL"]} for row in sample_rows(JOB_ROWS)]))
        self.workers = join(stack, self.study, WORKERS)
        self.seats, self.permits = JUDGES * self.study["pairs"], threading.Semaphore(0)
        self.faults: Counter[str] = Counter()
        self.broken_leases: set[tuple[str]] = set()

    def run(self) -> None:
        with ThreadPoolExecutor(WORKERS + 1) as pool:
            judging = [pool.submit(worker.finish, self.permits.acquire) for worker in self.workers]
            try:
                for number in range(KILLS):
                    self._round(number, pool)
            finally:
                self.permits.release(2 * self.seats)
            for each in judging:
                each.result()
        wait_for(lambda: all(state != "running" for _, state, _ in self.stack.unfinished_jobs()), 180)

    def _round(self, number: int, pool: ThreadPoolExecutor) -> None:
        burst = self.seats // (KILLS + 1)
        wait_for(lambda: self._answered() >= number * burst, 120)
        if number == BACKUP_ROUND:
            self.backup: Future[None] = pool.submit(self._back_up)
        self.permits.release(burst)
        self._wait_for_answers(number * burst + self.chance.randint(1, burst // 4))
        if isinstance(self.stack, Production):
            self._restart_services(number)
        self.stack.processes["web"].restart()
        self.faults["web process killed"] += 1
        wait_for(self.stack.is_healthy)
        self._kill_job_worker()

    def _answered(self) -> int:
        return sum(len(worker.acknowledged) for worker in self.workers)

    def _wait_for_answers(self, count: int) -> None:
        wait_for(lambda: self._answered() >= count, 120, pause=0.002)

    def _restart_services(self, number: int) -> None:
        if number in POSTGRES_ROUNDS:
            self.stack.restart_postgres()
            self.faults["PostgreSQL restarted"] += 1
        if number in REDIS_ROUNDS:
            self.stack.processes["redis"].stop()
            self.stack.simplify(self.job_dataset)  # A job whose messages are lost.
            self.stack.processes["redis"].start()
            self.faults["Redis restarted"] += 1

    def _kill_job_worker(self) -> None:
        """Only once it is seen to be working, since killing one that is idle or starting would prove nothing."""
        before = self._work_done()
        wait_for(lambda: self._work_done() > before, 120)
        held = self._leases()
        wait_for(lambda: self._leases() - held, 120, pause=0.005)
        self.stack.kill_job_worker()
        self.faults["job worker killed"] += 1
        self.broken_leases |= self._leases() - held

    def _leases(self) -> set[tuple[str]]:
        return set(self.laymaker.query("SELECT lease FROM annotations_chunk WHERE lease != ''"))

    def _work_done(self) -> int:
        """Also keeps the worker supplied."""
        if len(self.laymaker.query("SELECT id FROM annotations_chunk WHERE lease = ''")) < 5:
            self.stack.simplify(self.job_dataset)
        return self.laymaker.query("SELECT sum(done) FROM annotations_job")[0][0]

    def _back_up(self) -> None:
        self.before_backup = acknowledged(self.workers)
        self.laymaker.run("backup", "middle.zip")

    def figures(self) -> list[tuple[Any, ...]]:
        confirmed, kept = acknowledged(self.workers), stored(self.laymaker, self.study)
        once = sum(kept[answer] == count == 1 for answer, count in confirmed.items())
        resent = sum(worker.failures for worker in self.workers)
        return [
            ("faults", ", ".join(f"{fault} {count} times" for fault, count in self.faults.items())),
            ("requests that failed and were sent again", resent, resent > 0),
            ("job workers killed inside a chunk", len(self.broken_leases), bool(self.broken_leases)),
            ("acknowledged judgements stored once", f"{once} of {confirmed.total()}", once == confirmed.total()),
            ("stored judgements that nobody sent", (kept - confirmed).total(), kept <= confirmed),
            *self._study_figures(self.laymaker, ""),
            *self._job_figures(),
        ]

    def _study_figures(self, laymaker: Any, which: str) -> list[tuple[Any, ...]]:
        export, pairs = laymaker.lines("study", "export", self.study["id"]), self.study["pairs"]
        exact = sum(len(each) == len(set(each)) == JUDGES for each in workers_by_pair(export).values())
        results = as_recounted(laymaker.json("study", "results", self.study["id"]))
        equal = results == recount(ROWS, list(ROWS[0])[2:], export)
        return [
            (f"pairs with exactly seven workers{which}", f"{exact} of {pairs}", exact == pairs),
            (f"results equal a count of the export{which}", equal, equal),
        ]

    def _job_figures(self) -> list[tuple[Any, ...]]:
        jobs = self.laymaker.query("SELECT state, done, total FROM annotations_job")
        finished = sum(state == "done" and done == total for state, done, total in jobs)
        runs = self.laymaker.query(
            "SELECT (SELECT count(*) FROM annotations_output WHERE system_id = j.system_id) "
            "FROM annotations_job j WHERE kind = 'simplify'"
        )
        whole = runs.count((JOB_ROWS,))
        return [
            ("jobs finished", f"{finished} of {len(jobs)}", finished == len(jobs)),
            ("simplifier runs with one output a sentence", f"{whole} of {len(runs)}", whole == len(runs)),
        ]

    def backup_figures(self) -> list[tuple[Any, ...]]:
        """It is consistent if it holds what was acknowledged before it, and its study can be finished from there."""
        self.backup.result()
        (folder := self.stack.folder / "restored").mkdir()
        Installation(folder, "", self.laymaker.command).run("restore", self.stack.folder / "middle.zip")
        with Laptop.running(folder) as restored:
            kept = stored(restored.laymaker, self.study)
            whole = self.before_backup <= kept < acknowledged(self.workers)
            self._finish_on(restored)
            return [
                ("judgements in the backup, with all acknowledged before it", f"{kept.total()} of {self.seats}", whole),
                *self._study_figures(restored.laymaker, ", restored and finished"),
            ]

    def _finish_on(self, restored: Any) -> None:
        for worker in self.workers:
            worker.move(self.stack.address, restored.address)
        with ThreadPoolExecutor(WORKERS) as pool:
            list(pool.map(lambda worker: worker.finish(), self.workers))
