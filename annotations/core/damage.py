"""Recognising a damaged SQLite database before anything writes to it, and making way for a restore."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from django.db import connection

from simplifier.errors import UnavailableError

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
    is_whole = whatever_its_size or size <= ALWAYS_CHECKED_BYTES
    try:
        with closing(sqlite3.connect(f"{_database().resolve().as_uri()}?mode=ro", uri=True, timeout=30)) as database:
            database.execute("SELECT count(*) FROM sqlite_master")
            if is_whole and database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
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
