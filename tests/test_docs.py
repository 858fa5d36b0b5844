import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.samples import as_csv, sample_rows

ROOT = Path(__file__).parents[1]


def example(page):
    return re.search(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)[1]


@pytest.mark.parametrize("page", ["README.md", "docs/simplifier.md"])
def test_a_library_example_prints_what_its_comment_says(page, capsys):
    exec(example(page), {})
    assert capsys.readouterr().out == example(page).rpartition("# ")[2]


def test_the_api_example_opens_a_study(laymaker):
    laymaker.file("outputs.csv", as_csv(sample_rows()))
    token = laymaker.run("user", "token").stdout.strip()
    with laymaker.serving() as address:
        env = laymaker.env | {"LAYMAKER_URL": address, "LAYMAKER_TOKEN": token}
        script = [sys.executable, "-c", example("docs/interfaces.md")]
        printed = subprocess.check_output(script, env=env, cwd=laymaker.folder, text=True)
    assert printed.startswith(f"{address}/judge/")
    assert "'twin': {'S': 0" in printed
