"""`laymaker score` beside the usual way, which is sacreBLEU and a third party's SARI in an environment of their own."""

import json
import math
from importlib.metadata import version
from pathlib import Path

from benchmarks.environments import peer_python
from benchmarks.inputs import varied_rows
from benchmarks.report import Report, seconds_and_megabytes
from tests.support.installation import Installation, temporary_installation
from tests.support.samples import as_csv

GEM_VERSION = "0.1.dev0"
TIMES_AS_FAST = 2


def run(report: Report) -> None:
    with temporary_installation() as laymaker:
        # With -P the script's folder stays off the path, where its modules could hide others.
        usual = Installation(laymaker.folder, "", [_usual_python(), "-P", Path(__file__).with_name("usual_scoring.py")])
        # pip compiles what it installs, and a checkout must not be timed compiling itself.
        laymaker.env |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(laymaker.folder / "compiled")}
        table = laymaker.file("outputs.csv", as_csv(varied_rows(1)))
        ours, theirs = laymaker.json("score", table)["systems"], json.loads(usual.run(table).stdout)
        # GEM's SARI takes 0/0 for 1, so it is not ours. The tests hold ours to a plain one.
        agrees = all(math.isclose(ours[name]["bleu"], each["bleu"]) for name, each in theirs.items())
        report.figure("Both give the same BLEU", agrees, agrees)
        for times, repeats in ((1, 3), (10, 1)):
            laymaker.file(table, as_csv(varied_rows(times)))
            commands = [(usual, [table]), (laymaker, ["score", table]), (laymaker, ["score", table, "--table", "all"])]
            rounds = [[seconds_and_megabytes(program, *args) for program, args in commands] for _ in range(repeats)]
            other, plain, with_intervals = map(min, zip(*rounds, strict=True))
            report.figure(f"{times}× sacreBLEU and GEM's SARI", "{:.2f} s, {:.0f} MB".format(*other))
            report.figure(
                f"{times}× laymaker score ({TIMES_AS_FAST} times as fast)",
                _beside(plain, other[0]),
                other[0] >= TIMES_AS_FAST * plain[0],
            )
            report.figure(f"{times}× laymaker score, with intervals", _beside(with_intervals, other[0]))


def _beside(measured: tuple[float, float], other_seconds: float) -> str:
    seconds, megabytes = measured
    return f"{seconds:.2f} s, {megabytes:.0f} MB, {other_seconds / seconds:.1f} times as fast"


def _usual_python() -> Path:
    """Return a Python that has GEM's metrics, with only those of their many dependencies that SARI imports."""
    imported = [f"sacrebleu=={version('sacrebleu')}", "diskcache", "logzero", "nltk", "pycountry", "sacremoses"]
    return peer_python("gem-metrics-fork", GEM_VERSION, "GEM_PYTHON", only_with=imported)
