"""Damaged files and undecodable arguments get one line, and what that line advises works."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from laymaker_eval import cli
from simplifier.errors import InputError
from simplifier.vocabulary.building import build_vocabulary
from simplifier.vocabulary.stored import StoredLayer

UNDECODABLE = os.fsdecode(b"caf\xe9")
DAMAGE = {
    "emptied": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "garbage": lambda data: b"not a database " * 500,
    "middle": lambda data: data[:8192] + b"\xff" * (len(data) - 12288) + data[-4096:],
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in this process, and return its status and the lines on standard error."""
    monkeypatch.setenv("LAYMAKER_HOME", str(tmp_path / UNDECODABLE))

    def command(*args):
        monkeypatch.setattr(sys, "argv", ["laymaker", *map(str, args)])
        try:
            cli.main()
        except SystemExit as stop:
            return stop.code, capsys.readouterr().err.splitlines()
        return 0, capsys.readouterr().err.splitlines()

    return command


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_is_refused_and_left_as_it_is(run, tmp_path, monkeypatch, damage):
    with closing(sqlite3.connect(file := tmp_path / "data.sqlite3")) as database, database:
        database.execute("CREATE TABLE notes (text)")
        database.executemany("INSERT INTO notes VALUES (?)", [["word " * 100]] * 100)
    file.write_bytes(damaged := DAMAGE[damage](file.read_bytes()))
    from django.db import connection

    if connection.vendor != "sqlite":
        pytest.skip("The tests' database is not SQLite.")
    monkeypatch.setitem(connection.settings_dict, "NAME", str(file))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", os.environ.get("DJANGO_SETTINGS_MODULE", ""))
    for command in (["project", "list"], ["serve"], ["backup", tmp_path / "b.zip"]):
        status, (line,) = run(*command)
        assert status == 1 and "is damaged" in line and "laymaker restore" in line
    assert file.read_bytes() == damaged


def test_a_restore_takes_a_damaged_databases_place_and_keeps_it(laymaker):
    laymaker.env["DATABASE_URL"] = ""
    # The same run shows that a trivial command, with the erasures at its start and end, loads nothing slow.
    script = "import sys; from laymaker_eval import cli; cli.main(); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, "backup", "b.zip"], env=laymaker.env, cwd=laymaker.folder, check=True)
    file = laymaker.folder / "home" / "laymaker.sqlite3"
    file.write_bytes(damaged := DAMAGE["truncated"](file.read_bytes()))

    assert "not a backup" in laymaker.run("restore", laymaker.file("wrong.zip", "text"), status=2).stderr
    assert file.read_bytes() == damaged
    laymaker.run("restore", "b.zip")
    assert [each.read_bytes() for each in file.parent.glob("laymaker-damaged-*.sqlite3")] == [damaged]
    assert laymaker.query("PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_vocabulary_is_named(run, tmp_path, damage):
    terms = [(f"florb{number}", "sore arm") for number in range(1000)]
    build_vocabulary("v", terms=terms)
    file = tmp_path / UNDECODABLE / "vocabularies" / "v" / "1.sqlite3"
    file.write_bytes(DAMAGE[damage](file.read_bytes()))

    with pytest.raises(InputError, match="v@1 is damaged"):
        StoredLayer("v").lookup([term for term, _ in terms])
    status, (line,) = run("vocabulary", "list")
    assert status == 2 and "v@1 is damaged" in line
    assert build_vocabulary("v", terms=terms).reference == "v@2"


def test_an_undecodable_value_is_named_and_an_undecodable_file_name_is_read(run, tmp_path, monkeypatch):
    for args, name in ((["project", "create", UNDECODABLE], "NAME"), (["simplify", "--block", UNDECODABLE], "--block")):
        status, (line,) = run(*args)
        assert status == 2 and name in line and "not valid UTF-8" in line

    (file := tmp_path / f"{UNDECODABLE}.obo").write_text(
        '[Term]\nid: X:1\nname: florbitis\nsynonym: "sore arm" EXACT []'
    )
    assert run("vocabulary", "build", "v", "--obo", file) == (0, [])
    assert StoredLayer("v").lookup(["florbitis"])["florbitis"][0].labels == ("sore arm",)

    monkeypatch.setenv("LAYMAKER_MODEL", UNDECODABLE)
    assert run("vocabulary", "list") == (2, ["laymaker: The environment variable LAYMAKER_MODEL is not valid UTF-8."])
