"""Bringing the home folder up to date on first use."""

import gc
import os
import secrets
import sys
from pathlib import Path
from typing import Any

from filelock import FileLock

from simplifier.home import create_home


def _setup_lock() -> FileLock:
    return FileLock(create_home() / "setup.lock")


def stored_secret_key() -> str:
    path = create_home() / "secret-key"
    with _setup_lock():
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def start_django() -> None:
    """Load the app and apply any migration that the database lacks. A damaged database is refused as it is."""
    import django
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from annotations.core.damage import check_database

    os.environ["DJANGO_SETTINGS_MODULE"] = "laymaker_eval.settings"
    # Pages and imports make many short-lived rows and few cycles, and Python's default would search them all often.
    gc.set_threshold(50_000)
    django.setup()
    gc.freeze()
    with _setup_lock():
        check_database()
        if connection.vendor == "sqlite":
            # The folder may be one that others can read; SQLite gives its side files this file's mode.
            database = Path(connection.settings_dict["NAME"])
            if not database.exists():
                database.touch(mode=0o600)
        executor = MigrationExecutor(connection)
        plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
        if plan and not executor.loader.applied_migrations:
            _create_tables(executor, [migration for migration, _ in plan])
        elif plan:
            if connection.vendor == "sqlite":
                check_database(whatever_its_size=True)
                _copy_database()
            call_command("migrate", verbosity=0, skip_checks=True)


def _create_tables(executor: Any, migrations: list[Any]) -> None:
    """In a new database, straight from the models. Replaying the migrations gives the same, but takes seconds."""
    from django.apps import apps

    executor.recorder.ensure_schema()
    with executor.connection.schema_editor() as editor:
        for model in apps.get_models():
            editor.create_model(model)
        for migration in migrations:
            executor.record_migration(migration)


def _copy_database() -> None:
    from annotations.core.flushing import make_upgrade_copy

    copy = make_upgrade_copy()
    print(f"Upgrading the database. Until something is erased, a copy of it as it was is in {copy}.", file=sys.stderr)
