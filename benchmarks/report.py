"""Measuring time and peak memory, on Linux, and reporting the figures. A megabyte is a million bytes."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.installation import Installation

# Linux starts a child's peak memory at its parent's size, so a small process stands between this one and the command.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)
"""


class Report:
    """The figures of one benchmark, and whether any of them missed its target."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.missed = False

    def figure(self, name: str, value: object, met: bool | None = None) -> None:
        """Add a figure and show it at once. `met` says whether it meets its target, and is None if it has none."""
        if met is None:
            verdict = ""
        elif met:
            verdict = "ok"
        else:
            verdict, self.missed = "MISSED", True
        self.lines.append(f"{verdict:7}{name}: {value}")
        print(self.lines[-1], file=sys.stderr)

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        """Add the time that the block takes as a figure."""
        start = time.perf_counter()
        yield
        self.figure(name, f"{time.perf_counter() - start:.2f} s")


def seconds_for(step: Callable[[], object]) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def seconds_and_megabytes(laymaker: Installation, *args: str) -> tuple[float, float]:
    """Run a command, and return its time and its peak memory."""
    command = [sys.executable, "-c", METER, *laymaker.command, *args]
    seconds, megabytes = map(float, subprocess.check_output(command, env=laymaker.env, cwd=laymaker.folder).split())
    return seconds, megabytes


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6
