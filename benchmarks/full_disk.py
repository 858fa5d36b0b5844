"""A real disk that is small enough to fill: a tmpfs, which takes the right to mount."""

import errno
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.support.installation import wait_for
from tests.support.persistent_crowd import acknowledged, join, stored

MEGABYTES = 400
WORKERS = 8


@contextmanager
def small_disk(folder: Path) -> Iterator[Path]:
    """Without that right, it is a plain folder."""
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={MEGABYTES}m", "tmpfs", folder], check=False)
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
            for _ in range(MEGABYTES + 1):
                file.write(bytes(2**20))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
    try:
        yield
    finally:
        ballast.unlink()


def fill_disk(stack: Any, dataset: int) -> list[tuple[Any, ...]]:
    """Workers judge on a full disk until each has been refused. With room again, they send those answers again."""
    if not stack.disk.is_mount():
        return [("full disk", "not tried, since a tmpfs can't be mounted; run this as root", False)]
    study = stack.open_study(dataset)
    workers = join(stack, study, WORKERS)
    with ThreadPoolExecutor(WORKERS) as pool:
        with _filled(stack.disk):
            judging = [pool.submit(worker.finish) for worker in workers]
            wait_for(lambda: all(each.failures or done.done() for each, done in zip(workers, judging, strict=True)))
            refused, noticed = sum(bool(each.failures) for each in workers), not stack.is_healthy("?full")
        for each in judging:
            each.result()
    confirmed = acknowledged(workers)
    false = (confirmed - stored(stack.laymaker, study)).total()
    return [
        ("full disk, workers who got an error", f"{refused} of {WORKERS}", refused > 0),
        ("full disk, noticed by the health check", noticed, noticed),
        ("full disk, false acknowledgements", f"{false} of {confirmed.total()}", false == 0),
    ]
