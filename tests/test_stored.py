"""What each release stored still opens, whole. The judgements in these files are scripted."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

RELEASES = sorted(Path(__file__).with_name("stored").iterdir())


def has_all_of(found, expected):
    """Later versions may add keys, and their arithmetic may differ in the last digits."""
    if isinstance(expected, dict):
        return all(has_all_of(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(has_all_of, found, expected))
    return found == (pytest.approx(expected) if isinstance(expected, float) else expected)


@pytest.mark.parametrize("form", ["database", "backup"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_releases_data_opens(laymaker, release, form):
    if form == "backup":
        laymaker.run("restore", release / "backup.zip")
    else:
        laymaker.env["DATABASE_URL"] = ""
        (home := laymaker.folder / "home").mkdir()
        with closing(sqlite3.connect(home / "laymaker.sqlite3")) as database:
            database.executescript((release / "database.sql").read_text("utf-8"))
    for command, expected in json.loads((release / "expected.json").read_text("utf-8")).items():
        read = laymaker.lines if isinstance(expected, list) else laymaker.json
        assert has_all_of(read(*command.split()), expected), command
