"""Figures as files. A short-lived process draws them, since matplotlib would stay in a server's memory for good.

Tables and figures by their file names, such as gain.tex and gain.pdf.
"""

import base64
import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence

from annotations.files.grid import shortened
from annotations.files.sheets import TABLE_FORMATS
from annotations.results.sheets import Results, length_groups_in, result_sheets
from simplifier.errors import InputError, UnavailableError
from simplifier.home import create_home

FIGURE_FORMATS = ("svg", "pdf", "png")
_TIMEOUT_SECONDS = 120
_one_at_a_time = threading.Lock()


def figure_titles(results: Results) -> dict[str, str]:
    """The figures that these results have something to show in, by key."""
    if not any(gain[verdict] for gain in results["systems"].values() for verdict in "SFEN"):
        return {}
    titles = {"gain": "Gain with intervals", "verdicts": "Shares of the verdicts"}
    return titles | ({"by-length": "Gain by sentence length"} if length_groups_in(results) else {})


def draw_figures(results: Results, filenames: Sequence[str]) -> dict[str, bytes]:
    if not filenames:
        return {}
    try:
        with _one_at_a_time:
            drawn = subprocess.run(
                [sys.executable, "-P", "-m", "annotations.results.drawing"],
                input=json.dumps({"results": results, "files": filenames}).encode(),
                env=os.environ | {"MPLCONFIGDIR": str(create_home() / "matplotlib")},
                capture_output=True,
                timeout=_TIMEOUT_SECONDS,
            )
    except subprocess.TimeoutExpired as error:
        raise UnavailableError(f"Drawing the figures took more than {_TIMEOUT_SECONDS} seconds.") from error
    if drawn.returncode:
        cause = drawn.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UnavailableError(f"The figures can't be drawn. {cause}")
    return {name: base64.b64decode(data) for name, data in json.loads(drawn.stdout).items()}


def result_filenames(results: Results) -> list[str]:
    kinds = ((result_sheets(results), TABLE_FORMATS), (figure_titles(results), FIGURE_FORMATS))
    return [f"{key}.{format}" for keys, formats in kinds for key in keys for format in formats]


def result_files(results: Results, filenames: Sequence[str] | None = None) -> dict[str, bytes]:
    """None names them all."""
    available = result_filenames(results)
    if unknown := [name for name in filenames or () if name not in available]:
        raise InputError(f"These results have no table or figure named {shortened(unknown[0])}.")
    sheets, tables, figures = result_sheets(results), {}, []
    for name in available if filenames is None else filenames:
        key, _, format = name.partition(".")
        if format in TABLE_FORMATS:
            tables[name] = TABLE_FORMATS[format](sheets[key])
        else:
            figures.append(name)
    return tables | draw_figures(results, figures)
