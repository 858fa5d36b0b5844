"""Time and peak memory, on Linux. A megabyte is a million bytes."""

import re
import subprocess
import sys
from pathlib import Path

from tests.support.installation import Installation

# Linux starts a child's peak memory at its parent's size, so a small process stands between this one and the command.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)
"""


def seconds_and_megabytes(laymaker: Installation, *args: str) -> tuple[float, float]:
    command = [sys.executable, "-c", METER, *laymaker.command, *args]
    seconds, megabytes = map(float, subprocess.check_output(command, env=laymaker.env, cwd=laymaker.folder).split())
    return seconds, megabytes


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e6
