"""The time and peak memory of one command."""

import subprocess
import sys

from tests.support.installation import Installation

# Linux starts a child's peak memory at its parent's size, so a small process stands between this one and the command.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def seconds_and_megabytes(laymaker: Installation, *args: str) -> tuple[float, float]:
    command = [sys.executable, "-c", METER, *laymaker.command, *args]
    seconds, megabytes = map(float, subprocess.check_output(command, env=laymaker.env, cwd=laymaker.folder).split())
    return seconds, megabytes
