"""64 workers finish a study on each stack while its processes are killed. Then its disk fills up."""

import errno
import random
import subprocess
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks.report import Report
from tests.support.crowd import acknowledged, as_recounted, join, pairs_with_seven, recount, stored
from tests.support.installation import Installation, wait_for
from tests.support.samples import as_csv, sample_rows
from tests.support.stacks import Laptop, Production, Stack

WORKERS, KILLS, JUDGES = 64, 20, 7
ROWS, JOB_ROWS = sample_rows(120), 1500
BACKUP_ROUND, POSTGRES_ROUNDS, REDIS_ROUNDS = 10, (4, 14), (7, 17)
DISK_MEGABYTES, FULL_DISK_WORKERS = 400, 8

# A figure's name, its value, and whether it meets its target, if it has one.
Figure = tuple[str, object, bool | None]


def run(report: Report) -> None:
    for name, kind in (("SQLite", Laptop), ("Production", Production)):
        with tempfile.TemporaryDirectory() as temporary, report.timed(f"{name}: the whole run"):
            folder = Path(temporary)
            folder.chmod(0o711)  # PostgreSQL may run as another user.
            with small_disk(folder / "disk") as disk, kind.running(folder, disk) as stack:
                faults = FaultRun(stack)
                faults.run()
                figures = [*faults.figures(), *faults.backup_figures(), *fill_disk(stack, faults.dataset)]
                for label, value, met in figures:
                    report.figure(f"{name}: {label}", value, met)


class FaultRun:
    """One study on one stack, judged while the stack's processes are killed.

    Answers are let through in one burst for each round, so that every fault meets requests under way.
    """

    def __init__(self, stack: Stack) -> None:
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
            self._restart_services(self.stack, number)
        self.stack.processes["web"].restart()
        self.faults["web process killed"] += 1
        wait_for(self.stack.is_healthy)
        self._kill_job_worker()

    def _answered(self) -> int:
        return sum(len(worker.acknowledged) for worker in self.workers)

    def _wait_for_answers(self, count: int) -> None:
        wait_for(lambda: self._answered() >= count, 120, pause=0.002)

    def _restart_services(self, stack: Production, number: int) -> None:
        if number in POSTGRES_ROUNDS:
            stack.restart_postgres()
            self.faults["PostgreSQL restarted"] += 1
        if number in REDIS_ROUNDS:
            stack.processes["redis"].stop()
            stack.simplify(self.job_dataset)  # A job whose messages are lost.
            stack.processes["redis"].start()
            self.faults["Redis restarted"] += 1

    def _kill_job_worker(self) -> None:
        """Kill the job worker once it is seen to work, since killing an idle or starting one would prove nothing."""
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
        """Return how much all jobs have done, after starting another if the job worker is about to run out."""
        if len(self.laymaker.query("SELECT id FROM annotations_chunk WHERE lease = ''")) < 5:
            self.stack.simplify(self.job_dataset)
        return self.laymaker.query("SELECT sum(done) FROM annotations_job")[0][0]

    def _back_up(self) -> None:
        self.before_backup = acknowledged(self.workers)
        self.laymaker.run("backup", "middle.zip")

    def figures(self) -> list[Figure]:
        confirmed, kept = acknowledged(self.workers), stored(self.laymaker, self.study)
        once = sum(kept[answer] == count == 1 for answer, count in confirmed.items())
        resent = sum(worker.failures for worker in self.workers)
        return [
            ("faults", ", ".join(f"{fault} {count} times" for fault, count in self.faults.items()), None),
            ("requests that failed and were sent again", resent, resent > 0),
            ("job workers killed inside a chunk", len(self.broken_leases), bool(self.broken_leases)),
            ("acknowledged judgements stored once", f"{once} of {confirmed.total()}", once == confirmed.total()),
            ("stored judgements that nobody sent", (kept - confirmed).total(), kept <= confirmed),
            *self._study_figures(self.laymaker, ""),
            *self._job_figures(),
        ]

    def _study_figures(self, laymaker: Installation, which: str) -> list[Figure]:
        export, pairs = laymaker.lines("study", "export", self.study["id"]), self.study["pairs"]
        exact = pairs_with_seven(export)
        results = as_recounted(laymaker.json("study", "results", self.study["id"]))
        equal = results == recount(ROWS, list(ROWS[0])[2:], export)
        return [
            (f"pairs with exactly seven workers{which}", f"{exact} of {pairs}", exact == pairs),
            (f"results equal a count of the export{which}", equal, equal),
        ]

    def _job_figures(self) -> list[Figure]:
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

    def backup_figures(self) -> list[Figure]:
        """Check that the backup holds what was acknowledged before it, and that its study can be finished."""
        self.backup.result()
        (folder := self.stack.folder / "restored").mkdir()
        Installation(folder, "").run("restore", self.stack.folder / "middle.zip")
        with Laptop.running(folder) as restored:
            kept = stored(restored.laymaker, self.study)
            whole = self.before_backup <= kept < acknowledged(self.workers)
            self._finish_on(restored)
            return [
                ("judgements in the backup, with all acknowledged before it", f"{kept.total()} of {self.seats}", whole),
                *self._study_figures(restored.laymaker, ", restored and finished"),
            ]

    def _finish_on(self, restored: Laptop) -> None:
        for worker in self.workers:
            worker.move(self.stack.address, restored.address)
        with ThreadPoolExecutor(WORKERS) as pool:
            list(pool.map(lambda worker: worker.finish(), self.workers))


@contextmanager
def small_disk(folder: Path) -> Iterator[Path]:
    """Yield a disk that is small enough to fill: a tmpfs or, without the right to mount one, a plain folder."""
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_MEGABYTES}m", "tmpfs", folder], check=False)
    try:
        yield folder
    finally:
        if folder.is_mount():
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def _filled(disk: Path) -> Iterator[None]:
    ballast = disk / "ballast"
    try:
        with ballast.open("wb", buffering=0) as file:
            for _ in range(DISK_MEGABYTES + 1):
                file.write(bytes(2**20))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
    try:
        yield
    finally:
        ballast.unlink()


def fill_disk(stack: Stack, dataset: int) -> list[Figure]:
    """Have workers judge on a full disk until each has been refused, and send those answers again once it has room."""
    if not stack.disk.is_mount():
        return [("full disk", "not tried, since a tmpfs can't be mounted; run this as root", False)]
    study = stack.open_study(dataset)
    workers = join(stack, study, FULL_DISK_WORKERS)
    with ThreadPoolExecutor(FULL_DISK_WORKERS) as pool:
        with _filled(stack.disk):
            judging = [pool.submit(worker.finish) for worker in workers]
            wait_for(lambda: all(each.failures or done.done() for each, done in zip(workers, judging, strict=True)))
            refused, noticed = sum(bool(each.failures) for each in workers), not stack.is_healthy("?full")
        for each in judging:
            each.result()
    confirmed = acknowledged(workers)
    false = (confirmed - stored(stack.laymaker, study)).total()
    return [
        ("full disk, workers who got an error", f"{refused} of {FULL_DISK_WORKERS}", refused > 0),
        ("full disk, noticed by the health check", noticed, noticed),
        ("full disk, false acknowledgements", f"{false} of {confirmed.total()}", false == 0),
    ]
