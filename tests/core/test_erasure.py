"""What is erased is gone from every file in the home folder, whatever was reading and with or without a server."""

import random
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing, contextmanager

import pytest
import requests

from annotations.core import flushing
from tests.support.crowd import LinkWorker, hidden_fields
from tests.support.installation import wait_for
from tests.support.samples import as_csv

TEXT = "Zygomatic"
LONG_AGO = "2020-01-01 00:00:00"


class Home:
    """An installation on SQLite, with another connection open so that no command's exit empties the log."""

    def __init__(self, laymaker, database):
        self.laymaker, self.database, self.folder = laymaker, database, laymaker.folder / "home"

    def holds(self, text=TEXT):
        # In another process, because closing a file drops every lock that this one holds on it.
        return subprocess.run(["grep", "-rqaF", text, self.folder]).returncode == 0

    @contextmanager
    def being_read(self):
        """As by a backup."""
        self.database.execute("BEGIN")
        self.database.execute("SELECT count(*) FROM annotations_project").fetchall()
        yield
        self.database.execute("ROLLBACK")

    def study(self, *options):
        table = self.laymaker.file("t.csv", as_csv([{"ORIGINAL": f"{TEXT} edema.", "out": "Swelling."}]))
        return self.laymaker.json("study", "create", table, *options)

    def backup(self):
        self.laymaker.run("backup", "b.zip")
        with zipfile.ZipFile(self.laymaker.folder / "b.zip") as archive:
            return b"".join(map(archive.read, archive.namelist())).decode()

    def outdate(self):
        """Make the next command upgrade the database."""
        self.database.executescript("DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'")

    def upgrade_copies(self):
        return len(list(self.folder.glob("laymaker-before-upgrade-*")))

    def interrupt(self, function, *command):
        """Run a command that is killed when it first calls `function`."""
        script = (
            "import os; from unittest import mock; from laymaker_eval import cli\n"
            "from annotations.core.startup import start_django; start_django()\n"
            f"with mock.patch({function!r}, side_effect=lambda *args: os._exit(9)): cli.main()"
        )
        done = subprocess.run([sys.executable, "-c", script, *map(str, command)], env=self.laymaker.env)
        assert done.returncode == 9


@pytest.fixture
def home(laymaker):
    laymaker.env["DATABASE_URL"] = ""
    laymaker.run("project", "list")
    with closing(sqlite3.connect(laymaker.folder / "home" / "laymaker.sqlite3", isolation_level=None)) as database:
        database.execute("SELECT count(*) FROM annotations_project").fetchall()
        yield Home(laymaker, database)


def test_a_server_removes_what_was_erased_during_a_backup_once_that_ends(home, laymaker):
    study = home.study("--open", "--cleared")
    with laymaker.serving() as address:
        worker = LinkWorker(address + study["judge_path"], "Quixotic")
        worker.answer()
        with home.being_read():
            worker.post(f"{worker.url}?withdraw", {})
            assert home.holds("Quixotic")
        wait_for(lambda: not home.holds("Quixotic"), 10)
        assert home.holds()
        with home.being_read():
            laymaker.run("project", "delete", study["project"], "--confirm", "t")
        wait_for(lambda: not home.holds(), 10)


def test_without_a_server_the_command_says_what_is_left_and_the_next_one_removes_it(home, laymaker):
    study = home.study()
    with home.being_read():
        assert "may still be readable" in laymaker.run("dataset", "delete", study["dataset"]).stderr
    assert home.holds()
    assert (laymaker.run("project", "list").stderr, home.holds()) == ("", False)


def test_each_kind_of_deletion_leaves_nothing_in_the_files(home, laymaker):
    dataset = laymaker.json("dataset", "import", laymaker.file("d.csv", "ORIGINAL,out\nEdema.,Swelling.\n"))
    project = ("--project", dataset["project"])
    pairs, note = laymaker.file("p.csv", f"SOURCE,TARGET\n{TEXT}.,Cheek.\n"), laymaker.file("n.txt", f"{TEXT} pain.")
    laymaker.run("corpus", "import", pairs, *project, "--background")
    laymaker.run("job", "cancel", *laymaker.query("SELECT id FROM annotations_job WHERE kind = 'align'")[0])
    steps = [
        ((), ("corpus", "delete")),
        (("review", "notes", note, *project), ("review", "delete-notes")),
        (("review", "sample", dataset["id"], "--guidance", TEXT), ("review", "delete-sample")),
        (("study", "create", "--dataset", dataset["id"], "--consent", TEXT), ("study", "delete")),
        (("term", "block", dataset["project"], TEXT), ("term", "remove")),
    ]
    for making, deleting in steps:
        if making:
            laymaker.run(*making)
        assert home.holds(), deleting
        laymaker.run(*deleting, 1)
        assert not home.holds(), deleting


def test_an_import_that_is_taken_back_leaves_nothing_in_the_files(home, laymaker):
    table = laymaker.file("t.csv", f"ORIGINAL,out\n{TEXT} edema.,Swelling.\n")
    laymaker.run("study", "create", table, "--system", "misspelt", status=2)
    assert not home.holds()


def test_rows_that_sqlite_had_moved_between_pages_go_too(home, laymaker):
    """Rows that grow are moved, and leave copies behind that `secure_delete` does not know of."""
    kept, doomed = (laymaker.json("project", "create", name)["id"] for name in ("Kept", "Doomed"))
    draw, count = random.Random(0), 6000
    home.database.executescript("PRAGMA secure_delete=ON; BEGIN")
    for _ in range(count):
        project, word = draw.choice([(kept, "Other"), (doomed, TEXT), (doomed, TEXT)])
        home.database.execute(
            "INSERT INTO annotations_auditevent (project_id, kind, summary, created_at) VALUES (?, 'export', ?, ?)",
            (project, word + "." * draw.randrange(200), LONG_AGO),
        )
    for pk in draw.sample(range(count), count // 2):
        grow = "UPDATE annotations_auditevent SET summary = summary || ? WHERE id = ?"
        home.database.execute(grow, ("." * draw.randrange(100), pk))
    home.database.execute("COMMIT")
    laymaker.run("project", "delete", doomed, "--confirm", "Doomed")
    assert (home.holds(), home.holds("Other")) == (False, True)


def test_a_large_database_is_rewritten_when_judging_pauses(home, laymaker):
    study = home.study("--open", "--cleared")
    home.database.execute(f"CREATE TABLE ballast AS SELECT zeroblob({flushing.SMALL_BYTES})")

    def pending():
        return laymaker.query("SELECT id FROM annotations_pendingflush")

    with laymaker.serving() as address:
        staying, leaving = (LinkWorker(address + study["judge_path"], name) for name in ("Staying", "Quixotic"))
        leaving.post(f"{leaving.url}?withdraw", {})
        wait_for(lambda: not home.holds("Quixotic"), 10)
        assert "may still be readable" in laymaker.run("project", "list").stderr
        staying.answer()
        assert pending()
        home.database.execute("UPDATE annotations_assignment SET created_at = ?", [LONG_AGO])
        wait_for(lambda: not pending(), 10)


@pytest.mark.parametrize("by", ["a command", "a backup", "a server"])
def test_tried_texts_uploads_and_ids_go_when_their_day_has_come(home, laymaker, by):
    table = laymaker.file("t.csv", "ORIGINAL,out\nEdema.,Swelling.\n")
    study = laymaker.json("study", "create", table, "--open", "--cleared")
    with laymaker.serving() as address, requests.Session() as http:
        LinkWorker(address + study["judge_path"], "Quixotic").answer()
        laymaker.sign_in_session(http)
        project = f"{address}/projects/{study['project']}"
        form = hidden_fields(http.get(f"{project}/try/").text)
        http.post(f"{project}/try/", form | {"text": f"{TEXT} pain.", "language": "en", "method": "phrase-table"})
        http.post(f"{project}/upload/", form | {"text": "Xiphoid pain."})
    texts = (TEXT, "Xiphoid", "Quixotic")
    laymaker.run("project", "list")
    assert all(map(home.holds, texts))
    for table in ("job", "upload"):
        home.database.execute(f"UPDATE annotations_{table} SET created_at = ?", [LONG_AGO])
    home.database.execute("UPDATE annotations_study SET erase_ids_on = date(?)", [LONG_AGO])

    if by == "a server":
        with laymaker.serving():
            wait_for(lambda: not any(map(home.holds, texts)), 10)
    else:
        printed = home.backup() if by == "a backup" else laymaker.run("study", "export", 1, "--with-ids").stdout
        assert not any(text in printed or home.holds(text) for text in texts)
    assert "erased the IDs of 1" in laymaker.run("project", "audit", study["project"]).stdout


def test_a_tried_text_that_expires_leaves_the_copy_from_an_upgrade(home, laymaker):
    project = laymaker.json("project", "create", "Trial")["id"]
    headers = {"Authorization": f"Token {laymaker.run('user', 'token').stdout.strip()}"}
    with laymaker.serving() as address:
        trial = {"text": f"{TEXT} pain.", "method": "phrase-table"}
        requests.post(f"{address}/api/projects/{project}/try/", json=trial, headers=headers)
    assert home.holds()
    home.database.execute("UPDATE annotations_job SET created_at = ?", [LONG_AGO])
    home.outdate()
    laymaker.run("project", "list")
    assert (home.holds(), home.upgrade_copies()) == (False, 1)


@pytest.mark.parametrize("then", ["repeating it", "a backup"])
def test_an_interrupted_deletion_of_a_project_is_finished_by(home, laymaker, then):
    command = ("project", "delete", home.study()["project"], "--confirm", "t")
    home.interrupt("annotations.core.erasure._delete_rows", *command)
    assert home.holds()
    if then == "repeating it":
        laymaker.run(*command)
    else:
        assert TEXT not in home.backup()
    assert not home.holds()
    assert "erasure is complete" in laymaker.run(*command, status=2).stderr


def test_an_interrupted_deletion_of_a_dataset_reaches_no_backup(home):
    home.interrupt("annotations.core.erasure.in_turns", "dataset", "delete", home.study()["dataset"])
    assert home.holds()
    assert TEXT not in home.backup()
    assert not home.holds()


def test_the_copy_from_an_upgrade_stays_until_something_is_erased(home, laymaker):
    study = home.study()
    home.outdate()
    laymaker.run("study", "create", "t.csv", "--system", "misspelt", status=2)
    laymaker.run("project", "list")
    assert home.upgrade_copies() == 1
    laymaker.run("project", "delete", study["project"], "--confirm", "t")
    assert not home.holds()
