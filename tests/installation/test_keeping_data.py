"""First starts, backups, upgrades and deletion. test_erasure.py checks what is left in the files."""

import json
import sqlite3
import sys
import zipfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from django.apps import apps
from django.db import transaction
from django.utils import timezone
from django_scopes import scope

from annotations.core.erasure import delete_dataset, delete_project, purge
from annotations.crowds import payments, recruitments
from annotations.crowds.books import committed_cents
from annotations.datasets.actions.simplifying import add_terms
from annotations.jobs.actions import lease_chunk, postpone_chunk
from annotations.models import Dataset, Project, ProjectRow, Study, Term, Worker
from annotations.projects.actions import create_project
from annotations.review.actions.samples import draw_sample
from annotations.studies.actions import close_study
from simplifier.errors import InputError
from tests.support import paid
from tests.support.crowd import LinkWorker, finish_study
from tests.support.installation import ROOT, installation
from tests.support.paid import sync
from tests.support.samples import AWKWARD, as_csv, sample_rows
from tests.support.studies import ONE_PAIR

FIRST_RELEASE = ROOT / "tests" / "stored" / "0.1.0" / "backup.zip"
MIGRATIONS = sorted(path.stem for path in ROOT.glob("annotations/migrations/0*.py"))
IRREVERSIBLE = f"""
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("annotations", "{MIGRATIONS[-1]}")]
    operations = [migrations.RunSQL("UPDATE annotations_project SET name = 'Upgraded'")]
"""


@pytest.fixture
def other(tmp_path_factory):
    with installation(tmp_path_factory.mktemp("other")) as installed:
        yield installed


def tables(path):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name != "manifest.json"]
        return {
            name: list(map(json.loads, archive.open(name))) if "jsonl" in name else archive.read(name) for name in names
        }


def first_release_with(path, changes):
    """Write the first release's backup with a new value in a column, for each table that `changes` names."""
    with zipfile.ZipFile(FIRST_RELEASE) as old, zipfile.ZipFile(path, "w") as changed:
        for name in old.namelist():
            data = old.read(name)
            if Path(name).stem in changes:
                column, value = changes[Path(name).stem]
                header, *rows = map(json.loads, data.splitlines())
                for row in rows:
                    row[header.index(column)] = value
                data = "".join(json.dumps(row) + "\n" for row in (header, *rows))
            changed.writestr(name, data)
    return path


def command_after(*lines):
    """Return a `laymaker` command that first runs these lines of Python."""
    return [sys.executable, "-c", "\n".join([*lines, "from laymaker_eval.cli import main; main()"])]


def applied_migrations(laymaker):
    return sorted(name for (name,) in laymaker.query("SELECT name FROM django_migrations WHERE app = 'annotations'"))


@pytest.mark.database
def test_a_first_start_runs_the_migrations_even_after_one_that_was_killed(tmp_path):
    kill_at_our_first_table = (
        "import os; from django.db.migrations import Migration; apply = Migration.apply",
        "Migration.apply = lambda self, *args: os._exit(9) if self.app_label == 'annotations' else apply(self, *args)",
    )
    with installation(tmp_path, command_after(*kill_at_our_first_table), migrated=False) as laymaker:
        laymaker.run("project", "list", status=9)
        assert applied_migrations(laymaker) == []
        laymaker.command = command_after()
        assert laymaker.run("project", "create", "First").stderr == ""
        assert applied_migrations(laymaker) == MIGRATIONS
    home = tmp_path / "home"
    assert [path for path in (home, *home.glob("*.sqlite3")) if path.stat().st_mode & 0o077] == []


def test_a_backup_from_a_running_server_restores_whole_into_either_database(laymaker, other):
    laymaker.env["DATABASE_URL"] = ""  # With TEST_DATABASE_URL set, this moves from SQLite to PostgreSQL.
    rows = [*sample_rows(), sample_rows()[0] | {"ID": "007", "ORIGINAL": AWKWARD}]
    study = laymaker.json("study", "create", laymaker.file("t.csv", as_csv(rows)), "--open", "--cleared")
    with laymaker.serving() as address:
        early = LinkWorker(address + study["judge_path"], "early")
        early.answer()
        early.post(early.url, {"stop": "1"})
        results = laymaker.json("study", "results", study["id"])
        laymaker.run("backup", "first.zip")
    first, second = laymaker.folder / "first.zip", other.folder / "second.zip"
    assert "never overwrites" in laymaker.run("backup", first, status=2).stderr
    assert first.stat().st_mode & 0o077 == 0

    damaged = other.folder / "damaged.zip"
    damaged.write_bytes(first.read_bytes()[:-300])
    assert "Nothing was restored" in other.run("restore", damaged, status=2).stderr
    with zipfile.ZipFile(first) as whole, zipfile.ZipFile(damaged, "w") as short:
        for name in whole.namelist():
            lines = whole.read(name).splitlines(keepends=True)
            short.writestr(name, b"".join(lines[:-1] if name == "tables/seat.jsonl" else lines))
    assert "Nothing was restored" in other.run("restore", damaged, status=2).stderr
    other.run("restore", first)
    assert "has projects" in other.run("restore", first, status=2).stderr
    other.run("backup", second)
    without_secrets = {"tables/credential.jsonl": tables(first)["tables/credential.jsonl"][:1]}
    assert tables(second) == tables(first) | without_secrets
    assert other.json("study", "results", study["id"]) == results
    with other.serving() as address:
        finish_study(address + study["judge_path"], workers=7, seconds=60)
    assert len(other.lines("study", "export", study["id"])) == 7 * study["pairs"]


def test_a_restore_ends_tokens_and_one_time_links_and_names_who_came_back(laymaker, other):
    study = laymaker.json("study", "create", laymaker.file("t.csv", as_csv(sample_rows())), "--open", "--cleared")
    queue = laymaker.json("review", "sample", study["dataset"])["queues"]["grammar"]
    reviewer = laymaker.json("review", "invite", queue, "Dr Ana")["path"]
    sign_in = urlsplit(laymaker.run("user", "add", "colleague").stdout.strip()).path
    laymaker.run("project", "member", study["project"], "colleague", "viewer")
    invitation = laymaker.run("project", "invite", study["project"], "owner").stdout.strip()
    headers = {"Authorization": f"Token {laymaker.run('user', 'token').stdout.strip()}"}
    with laymaker.serving() as address:
        worker = LinkWorker(address + study["judge_path"], "reader")
        worker.answer()
    laymaker.run("backup", "b.zip")
    made_at = json.loads(zipfile.Path(laymaker.folder / "b.zip", "manifest.json").read_text())["made_at"]

    printed = other.run("restore", laymaker.folder / "b.zip").stdout
    (pseudonym,) = [each["worker"] for each in other.json("workers", "list", study["id"])]
    for named in (made_at[:16], "owner (owner), colleague (viewer)", "Dr Ana", pseudonym):
        assert named in printed
    with other.serving() as address:
        paths = ("/api/projects/", sign_in, invitation, reviewer, urlsplit(worker.url).path)
        replies = [requests.get(address + path, headers=headers, allow_redirects=False) for path in paths]
    assert [each.status_code for each in replies] == [401, 302, 404, 200, 200]


@pytest.mark.parametrize("use", ["user add colleague", "user token", "signing in", "a vocabulary"])
def test_a_restore_refuses_an_installation_that_has_something_to_lose(laymaker, other, use):
    def build(installed, lay_term):
        table = installed.file("terms.csv", f"term,replacement\nedema,{lay_term}\n")
        installed.run("vocabulary", "build", "ours", "--table", table)

    build(laymaker, "swelling")
    laymaker.run("project", "create", "Kept")
    laymaker.run("backup", "b.zip")
    if use == "signing in":
        with other.serving(), requests.Session() as session:
            other.sign_in_session(session)
    elif use == "a vocabulary":
        build(other, "puffiness")
    else:
        other.run(*use.split())
    refusal = other.run("restore", laymaker.folder / "b.zip", status=2).stderr
    assert ("would overwrite" if use == "a vocabulary" else "would delete") in refusal
    assert other.json("project", "list") == []


def test_a_restore_takes_the_place_of_an_unused_first_account(laymaker, other):
    laymaker.run("project", "create", "Kept")
    laymaker.run("backup", "b.zip")
    other.run("user", "link")
    assert [each["name"] for each in other.json("restore", laymaker.folder / "b.zip")["projects"]] == ["Kept"]


def test_numbers_beyond_32_bits_in_an_older_backup_load_into_either_database(laymaker):
    large, columns = 2**40, {"sample": "seed", "study": "pairs_per_worker"}
    changes = {table: (column, large) for table, column in columns.items()}
    laymaker.run("restore", first_release_with(laymaker.folder / "b.zip", changes))
    for table, column in columns.items():
        assert laymaker.query(f"SELECT DISTINCT {column} FROM annotations_{table}") == [(large,)]
    laymaker.run("review", "sample", 1, "--seed", large + 1)


def test_an_old_backup_is_restored_whole_or_not_at_all_past_an_irreversible_migration(laymaker):
    (laymaker.folder / "later").mkdir()
    laymaker.file("later/__init__.py", f"__path__.append({str(ROOT / 'annotations' / 'migrations')!r})")
    laymaker.file("later/9999_irreversible.py", IRREVERSIBLE)
    later_version = "from laymaker_eval import settings; settings.MIGRATION_MODULES = {'annotations': 'later'}"
    laymaker.command = command_after(later_version)
    laymaker.run("user", "link")
    laymaker.query("CREATE TABLE not_ours AS SELECT 7 AS kept")

    def contents():
        tables = ("annotations_user", "annotations_credential", "annotations_project", "django_migrations")
        return [laymaker.query(f"SELECT * FROM {table} ORDER BY id") for table in tables]

    before = contents()
    dangling = first_release_with(laymaker.folder / "b.zip", {"sentence": ("dataset_id", 999)})
    assert "Nothing was restored" in laymaker.run("restore", dangling, status=2).stderr
    assert contents() == before

    kill_once_loaded = "import os, zipfile; zipfile.ZipFile.extractall = lambda *args: os._exit(9)"
    laymaker.command = command_after(later_version, kill_once_loaded)
    laymaker.run("restore", FIRST_RELEASE, status=9)
    assert contents() == before

    laymaker.command = command_after(later_version)
    assert {each["name"] for each in laymaker.json("restore", FIRST_RELEASE)["projects"]} == {"Upgraded"}
    assert applied_migrations(laymaker) == [*MIGRATIONS, "9999_irreversible"]
    assert laymaker.query("SELECT kept FROM not_ours") == [(7,)]


def test_an_upgrade_first_copies_a_sqlite_database(laymaker):
    laymaker.env["DATABASE_URL"] = ""
    laymaker.run("project", "create", "Kept")
    home = laymaker.folder / "home"
    with closing(sqlite3.connect(home / "laymaker.sqlite3")) as database, database:
        database.executescript("DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions'")
    assert "Upgrading the database" in laymaker.run("project", "list").stderr
    (copy,) = home.glob("laymaker-before-upgrade-*.sqlite3")
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT name FROM annotations_project").fetchall() == [("Kept",)]


def as_restored(recruitment, after_the_backup):
    """Leave things as after a restore: the platform remembers what `after_the_backup` did, and the database doesn't."""
    with transaction.atomic():
        after_the_backup()
        transaction.set_rollback(True)
    recruitment.refresh_from_db()
    recruitment.restored_at = timezone.now() - timedelta(hours=1)
    recruitment.save()


def reconcile(recruitment, owner):
    recruitments.allow_reconciling(recruitment, owner=owner)
    assert "after ten minutes" in sync(recruitment)["error"]
    recruitment.old_server_off_at -= timedelta(minutes=11)
    recruitment.save()


@pytest.mark.in_project
def test_after_a_restore_hits_and_bonuses_are_found_and_not_sent_again(make, mturk, owner):
    study, kept = make.study(judges=1), []
    posted = paid.start(study, "mturk", spare=100, reward_cents=1)

    def go_on():
        for name in ("A1", "A2"):
            sync(posted)
            mturk.work([name])
        sync(posted)
        payments.pay_bonus(study=study, worker=Worker.objects.get(external_id="A1"), owner=owner, cents=20, reason="Hi")
        sync(posted)
        kept.extend(make.export(study))

    as_restored(posted, go_on)
    books = list(mturk.books)
    assert "nothing is sent" in sync(posted)["error"]
    reconcile(posted, owner)
    assert not sync(posted, 2)["error"]
    assert mturk.books == books
    assert committed_cents(posted) == sum(each["cents"] for each in books) + 6  # The quote rounds Masters' fee up.
    assert [(j["original"], j["verdict"]) for j in make.export(study)] == [(j["original"], j["verdict"]) for j in kept]


@pytest.mark.in_project
def test_after_a_restore_a_planned_bonus_that_was_paid_is_not_paid_again(make, prolific, owner):
    study = make.study(ONE_PAIR)
    sync(started := paid.start(study, "prolific", spare=1000))
    person = paid.take_part(prolific)
    bonus = {"study": study, "worker": Worker.objects.get(), "owner": owner, "reason": "Thanks"}
    payments.pay_bonus(**bonus, cents=30)

    def go_on():
        payments.pay_bonus(**bonus, cents=45)
        sync(started)

    as_restored(started, go_on)
    with pytest.raises(InputError, match="reconciled first"):
        payments.pay_bonus(**bonus, cents=45)
    reconcile(started, owner)
    assert sync(started, 2)["committed_cents"] >= sum(each["cents"] for each in prolific.books)
    assert (person.submission["bonus_payments"], prolific.repeats["approve"]) == ([30, 45], 0)
    with pytest.raises(InputError, match="found on the platform"):
        payments.pay_bonus(**bonus, cents=45)


@pytest.mark.in_project
def test_deleting_a_project_leaves_no_row_of_it_and_all_of_the_others(make, project, owner, mturk, client):
    close_study(pilot := make.study(sample=2))
    study = make.study(reuse=[pilot.pk])
    draw_sample(dataset=study.dataset)
    sync(posted := paid.start(study, "mturk", spare=100))
    mturk.work([f"A{n}" for n in range(7)])
    sync(posted)
    payments.approve_all(posted)
    with scope(project=(kept := create_project(owner=owner, name="Kept")).pk):
        add_terms(project=kept, language="en", terms=[("edema", "swelling")])

    for typed, cause in (("trial?", "type its name"), ("Trial", "still be owed")):
        with pytest.raises(InputError, match=cause):
            delete_project(project, confirmation=typed)
    recruitments.stop_recruitment(posted)
    sync(posted)
    mturk.advance(200)
    sync(posted, 2)
    delete_project(project, confirmation="Trial")
    assert client.get(study.judge_path).status_code == 404
    purge(project)
    left = {model for model in apps.get_models() if issubclass(model, ProjectRow) and model._base_manager.exists()}
    assert (left, Project.objects.get()) == ({Term}, kept)


@pytest.mark.in_project
def test_a_dataset_can_be_deleted_until_people_have_worked_on_it(make, owner, client):
    opened, reviewed, draft = make.study(ONE_PAIR), make.dataset(sample_rows()), make.draft(ONE_PAIR)
    draw_sample(dataset=reviewed)
    for dataset, cause in ((opened.dataset, "has been opened"), (reviewed, "expert review")):
        with pytest.raises(InputError, match=cause):
            delete_dataset(dataset)
    part = make.dataset(ONE_PAIR)  # Release 6262f21 stored a study's sample as such a copy.
    Dataset.objects.filter(pk=part.pk).update(parent=draft.dataset)
    with pytest.raises(InputError, match="holds copies"):
        delete_dataset(draft.dataset)
    delete_dataset(part)
    chunk = lease_chunk(lane="compute", job=draft.dataset.jobs.get())
    with pytest.raises(InputError, match="job is working"):
        delete_dataset(draft.dataset)
    postpone_chunk(chunk, delay=timedelta(0))
    client.force_login(owner)
    assert client.post(f"/datasets/{draft.dataset_id}/delete/").url == f"/projects/{draft.project_id}/"
    assert set(Dataset.objects.all()) == {opened.dataset, reviewed}
    assert list(Study.objects.all()) == [opened]


def test_a_command_whose_first_job_fails_leaves_no_project(laymaker):
    laymaker.env["LAYMAKER_MODEL"] = str(laymaker.folder)
    laymaker.run("study", "create", laymaker.file("t.csv", as_csv(sample_rows())), "--simplify", status=1)
    assert laymaker.json("project", "list") == []
