"""What each release stored still opens, whole. The judgements in these files are scripted."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from annotations.files.text import InputFile
from annotations.results.gain_files import read_gains

STORED = Path(__file__).parents[1] / "stored"
RELEASES = sorted(STORED.iterdir())


def has_all_of(found, expected):
    """Return whether `found` has all that is `expected`. A later version may add keys, or differ in the last digits."""
    if isinstance(expected, dict):
        return all(has_all_of(found[key], value) for key, value in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(has_all_of, found, expected))
    return found == (pytest.approx(expected) if isinstance(expected, float) else expected)


def load(laymaker, release, form):
    if form == "backup":
        laymaker.run("restore", release / "backup.zip")
    else:
        laymaker.env["DATABASE_URL"] = ""
        laymaker.sqlite_file.parent.mkdir(exist_ok=True)
        laymaker.sqlite_file.unlink(missing_ok=True)
        with closing(sqlite3.connect(laymaker.sqlite_file)) as database:
            database.executescript((release / "database.sql").read_text("utf-8"))


@pytest.mark.parametrize("form", ["database", "backup"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_releases_data_opens(laymaker, release, form):
    load(laymaker, release, form)
    for command, expected in json.loads((release / "expected.json").read_text("utf-8")).items():
        read = laymaker.lines if isinstance(expected, list) else laymaker.json
        assert has_all_of(read(*command.split()), expected), command


def test_an_upgrade_names_the_reused_studies_and_the_documents(laymaker):
    load(laymaker, STORED / "6262f21", "backup")
    assert laymaker.query("SELECT from_study_id, to_study_id FROM annotations_study_reuse") == [(2, 1)]
    documents = laymaker.query("SELECT DISTINCT dataset_id, document FROM annotations_sentence WHERE document != ''")
    assert {name for dataset, name in documents if dataset in (4, 5)} == {f"note{n}" for n in range(4)}
    assert {name for dataset, name in documents if dataset not in (3, 4, 5)} == {"leaflet-a", "leaflet-b"}
    assert laymaker.json("dataset", "systems", 5)[0]["scores"]["signatures"]["sari"].endswith("documents")


def test_an_upgrade_keeps_the_buttons_that_were_seen_with_a_question_of_ones_own(laymaker):
    load(laymaker, STORED / "6262f21", "database")
    laymaker.query("UPDATE annotations_study SET question = 'Which is kinder?' WHERE id = 1")
    settings = json.loads(laymaker.run("study", "setup", 1).stdout)["settings"]
    assert (settings["question"], settings["label_a"]) == ("Which is kinder?", "A is easier")
    assert laymaker.query("SELECT id FROM annotations_study WHERE has_own_question OR label_a != ''") == [(1,)]


def test_an_upgrade_gives_a_draft_with_a_question_of_ones_own_neutral_words(laymaker):
    load(laymaker, STORED / "6262f21", "database")
    laymaker.query("UPDATE annotations_study SET question = 'Kinder?', state = 'draft', frozen_at = NULL WHERE id = 1")
    assert "easier" not in str(laymaker.json("study", "preview", 1)["worker_page"])


@pytest.mark.parametrize("name", ["archive.zip", "gain-table.csv"])
def test_a_releases_archive_and_export_give_its_gains(name):
    release = STORED / "6262f21"
    stored = json.loads((release / "expected.json").read_text("utf-8"))["study results 1"]["systems"]
    expected = {system: {key: gain[key] for key in (*"SFENU", "sg")} for system, gain in stored.items()}
    assert has_all_of(read_gains(InputFile(name, (release / name).read_bytes())).results()["systems"], expected)
