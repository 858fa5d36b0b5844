"""Backups, upgrades and deletion."""

import json
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from django.apps import apps
from django.db import transaction
from django.utils import timezone
from django_scopes import scope

from annotations.actions.crowd import payments, recruitments
from annotations.actions.deletion import delete_dataset, delete_project, purge
from annotations.actions.jobs import lease_chunk, postpone_chunk
from annotations.actions.projects import create_project
from annotations.actions.review.samples import draw_sample
from annotations.actions.studies import create_study
from annotations.actions.terms import add_terms
from annotations.models import Dataset, Project, ProjectRow, Study, Term, Worker
from annotations.queries.crowd import committed_cents
from simplifier.errors import InputError
from tests.support import paid
from tests.support.crowd import LinkWorker, finish_study
from tests.support.installation import installation, wait_for
from tests.support.paid import sync
from tests.support.samples import AWKWARD, as_csv, sample_rows
from tests.test_studies import ONE_PAIR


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
    assert tables(second) == tables(first)
    assert other.json("study", "results", study["id"]) == results
    with other.serving() as address:
        finish_study(address + study["judge_path"], workers=7, seconds=60)
    assert len(other.lines("study", "export", study["id"])) == 7 * study["pairs"]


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
    """The platform remembers what `after_the_backup` did, and the database doesn't."""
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


def test_deleting_a_project_leaves_no_row_of_it_and_all_of_the_others(make, project, owner, mturk, client):
    study = make.study()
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


def test_a_dataset_can_be_deleted_until_people_have_worked_on_it(make, owner, client):
    opened, reviewed, draft = make.study(ONE_PAIR), make.dataset(sample_rows()), make.draft(ONE_PAIR)
    draw_sample(dataset=reviewed)
    for dataset, cause in ((opened.dataset, "has been opened"), (reviewed, "expert review")):
        with pytest.raises(InputError, match=cause):
            delete_dataset(dataset)
    part = create_study(dataset=draft.dataset, sample=1).dataset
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


def test_deleted_text_and_a_withdrawn_id_are_gone_from_the_files(laymaker):
    laymaker.env["DATABASE_URL"] = ""
    table = laymaker.file("t.csv", as_csv([{"ORIGINAL": "Zygomatic edema.", "out": "Swelling."}]))
    study = laymaker.json("study", "create", table, "--open", "--cleared")

    def is_stored(text):
        return any(text in path.read_bytes() for path in (laymaker.folder / "home").rglob("*") if path.is_file())

    with laymaker.serving() as address:
        worker = LinkWorker(address + study["judge_path"], "Quixotic")
        worker.answer()
        assert is_stored(b"Quixotic")
        worker.post(f"{worker.url}?withdraw", {})
        wait_for(lambda: not is_stored(b"Quixotic"), 10)
        assert is_stored(b"Zygomatic")
        laymaker.run("project", "delete", study["project"], "--confirm", "t")
        wait_for(lambda: not is_stored(b"Zygomatic"), 10)


def test_a_new_database_has_the_tables_that_the_migrations_make(laymaker, other):
    def columns_and_indexes(installed):
        with closing(sqlite3.connect(installed.folder / "home" / "laymaker.sqlite3")) as database:
            tables = "FROM sqlite_master AS t JOIN {} AS p WHERE t.type = 'table' AND t.name LIKE 'annotations%'"
            columns = f'SELECT t.name, p.name, p.type, p."notnull" {tables.format("pragma_table_info(t.name)")}'
            indexes = (
                f'SELECT t.name, count(*), sum(p."unique") {tables.format("pragma_index_list(t.name)")} GROUP BY 1'
            )
            return set(database.execute(columns)), set(database.execute(indexes))

    laymaker.env["DATABASE_URL"] = other.env["DATABASE_URL"] = ""
    laymaker.run("project", "list")
    manage = Path(__file__).parents[1] / "manage.py"
    subprocess.run([sys.executable, manage, "migrate", "-v0"], env=other.env, check=True)
    assert columns_and_indexes(laymaker) == columns_and_indexes(other) != (set(), set())
