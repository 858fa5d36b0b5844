"""Opening the data: the secret key, the migrations, and the check that a SQLite database is not damaged."""

import gc
import os
import secrets
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from django.db import connection
from filelock import FileLock

from simplifier.errors import UnavailableError
from simplifier.home import create_home

# A database up to this size is checked whole by every command. A larger one would make trivial commands slow.
ALWAYS_CHECKED_BYTES = 10_000_000
_SMALLEST_PAGE = 512
_SIDE_FILES = ("", "-wal", "-shm", "-journal")


class DamagedDatabase(UnavailableError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"The database {_database()} is damaged ({cause}). Stop the server and run `laymaker restore BACKUP.zip`, "
            "which keeps the damaged file beside the restored one. Without a backup, move the file away to start anew."
        )


def stored_secret_key() -> str:
    """Return the secret key that the home folder holds, and make one on first use."""
    path = create_home() / "secret-key"
    with _setup_lock():
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


def start_django() -> None:
    """Load the app and apply any migration that the database lacks. A damaged database is refused as it is."""
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "laymaker_eval.settings"
    # The garbage collector would search many short-lived rows, and all of Django, for cycles that are rarely there.
    # With these two calls, exporting a study of 3,000 sentences took 1.39 s of CPU time; without the first, 1.45 s;
    # without the second, 1.52 s; and without either, 1.65 s. A trivial command took 0.29 s against 0.35 s.
    gc.set_threshold(50_000)
    django.setup()
    gc.freeze()
    with _setup_lock():
        check_database()
        if connection.vendor == "sqlite" and not _database().exists():
            # The folder may be one that others can read; SQLite gives its side files this file's mode.
            _database().touch(mode=0o600)
        _migrate()


def _migrate() -> None:
    """Apply the migrations that the database lacks, after copying a SQLite database that has the app's tables."""
    from django.core.management import call_command
    from django.db.migrations.executor import MigrationExecutor

    from annotations.core.flushing import make_upgrade_copy

    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    # A first start that was interrupted may have made only the tables of Django's own apps.
    has_our_tables = any(app == "annotations" for app, _ in executor.loader.applied_migrations)
    if connection.vendor == "sqlite" and has_our_tables:
        check_database(whatever_its_size=True)
        copy = make_upgrade_copy()
        notice = f"Upgrading the database. Until something is erased, a copy of it as it was is in {copy}."
        print(notice, file=sys.stderr)
    call_command("migrate", verbosity=0, skip_checks=True)


def _setup_lock() -> FileLock:
    return FileLock(create_home() / "setup.lock")


def _database() -> Path:
    return Path(connection.settings_dict["NAME"])


def is_damage(error: BaseException) -> bool:
    """Return whether an error from SQLite, or Django's wrapper of one, means that the file is damaged."""
    cause = error if isinstance(error, sqlite3.Error) else error.__cause__
    if not isinstance(cause, sqlite3.Error):
        return False
    code = getattr(cause, "sqlite_errorname", "")
    return code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or str(cause).startswith("Could not decode to UTF-8")


def check_database(*, whatever_its_size: bool = False) -> None:
    """Raise DamagedDatabase if SQLite finds fault with the file's pages. The check writes nothing to the file."""
    if connection.vendor != "sqlite" or not _database().is_file():
        return
    size = _database().stat().st_size
    if size < _SMALLEST_PAGE:
        # SQLite would take it for a new database, and the loss would pass unnoticed.
        raise DamagedDatabase(f"it has only {size} bytes")
    checks_every_page = whatever_its_size or size <= ALWAYS_CHECKED_BYTES
    try:
        with closing(sqlite3.connect(f"{_database().resolve().as_uri()}?mode=ro", uri=True, timeout=30)) as database:
            database.execute("SELECT count(*) FROM sqlite_master")
            if checks_every_page and database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise DamagedDatabase("some of its pages fail SQLite's check")
    except UnicodeDecodeError as error:  # SQLite's own message quotes the damaged bytes.
        raise DamagedDatabase("its list of tables can't be read") from error
    except sqlite3.Error as error:
        # Any other trouble, such as a lack of permission, is reported when Django opens the file.
        if is_damage(error) or str(error) == "unsupported file format":
            raise DamagedDatabase(error) from error


@contextmanager
def database_set_aside() -> Iterator[Path]:
    """Rename the database, with its side files, and yield its new path. If the block fails, it is put back."""
    database = _database()
    aside = database.with_name(f"{database.stem}-damaged-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.sqlite3")
    _move(database, aside)
    try:
        yield aside
    except BaseException:
        _move(aside, database)
        raise


def _move(source: Path, target: Path) -> None:
    connection.close()
    for suffix in _SIDE_FILES:
        old, new = Path(f"{source}{suffix}"), Path(f"{target}{suffix}")
        if old.exists():
            old.replace(new)
        else:
            new.unlink(missing_ok=True)  # One database's log must never be applied to another.
