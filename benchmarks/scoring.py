"""`laymaker score` beside the usual way, which gives two of its seven metrics and no intervals."""

import json
import math
import sys
import tempfile
from pathlib import Path

from benchmarks import plain_scoring
from benchmarks.dashboard import paper_sized
from benchmarks.meter import seconds_and_megabytes
from benchmarks.report import Report
from tests.support.installation import Installation, installation
from tests.support.samples import as_csv


def run(report: Report) -> None:
    with tempfile.TemporaryDirectory() as folder, installation(Path(folder)) as laymaker:
        # With -P the script's folder stays off the path, where its `statistics.py` would hide Python's.
        usual = Installation(laymaker.folder, "", [sys.executable, "-P", plain_scoring.__file__])
        for times in (1, 10):
            table = laymaker.file("outputs.csv", as_csv(paper_sized(times)))
            ours, theirs = seconds_and_megabytes(laymaker, "score", table), seconds_and_megabytes(usual, table)
            figure = "{:.2f} s, {:.0f} MB, against {:.2f} s, {:.0f} MB".format(*ours, *theirs)
            report.figure(f"{times}× laymaker score, against sacreBLEU and a plain SARI", figure, ours[0] < theirs[0])
            if times == 1:
                agrees = _agree(laymaker.json("score", table)["systems"], json.loads(usual.run(table).stdout))
                report.figure("Both give the same BLEU and sentence SARI", agrees, agrees)


def _agree(ours: dict[str, dict[str, float]], theirs: dict[str, dict[str, float]]) -> bool:
    return all(math.isclose(ours[name][key], value) for name, each in theirs.items() for key, value in each.items())
