"""Making deleted text unreadable in SQLite's files.

A deleted row outlives its deletion in three places. The write-ahead log keeps its old page, and can't be emptied while
anything is reading. The database keeps stray copies of rows that moved between pages, which `secure_delete` misses and
only VACUUM removes. And a copy made before an upgrade keeps the row itself.
"""

import logging
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.utils import timezone
from filelock import FileLock

from annotations.core import spool
from annotations.models import Assignment, PendingFlush

logger = logging.getLogger(__name__)

# VACUUM keeps every writer waiting, for about a fifth of a second at this size.
SMALL_BYTES = 10_000_000
PAUSE_IN_JUDGING = timedelta(seconds=30)
LONGEST_DELAY = timedelta(hours=1)
READER_MILLISECONDS = 100


def flush_deleted_pages(*, in_upgrade_copies: bool = True) -> None:
    """Have what was just deleted or overwritten removed from the files: now if possible, and otherwise soon.

    Call it in the transaction that deletes, if there is one, so that no crash can come between the two. The copies made
    before upgrades are deleted too, unless the rows are of a kind that is not `in_upgrade_copies`.
    """
    transaction.on_commit(spool.remove_pages, robust=True)
    if _is_sqlite_file():
        PendingFlush.objects.create(in_upgrade_copies=in_upgrade_copies)
        transaction.on_commit(lambda: finish_flushing(in_a_hurry=True), robust=True)


def finish_flushing(*, in_a_hurry: bool = False) -> bool:
    """Carry out the flushes that are pending, and return whether none is left.

    A caller that is `in_a_hurry` leaves the rewriting of a large database to the job runner or the end of the command.
    """
    if not _is_sqlite_file() or not PendingFlush.objects.exists():
        return True
    try:
        with FileLock(settings.HOME / "flush.lock", timeout=1 if in_a_hurry else -1):
            return _flush(in_a_hurry)
    except TimeoutError:
        return False
    except (OperationalError, OSError):
        logger.exception("Deleted rows can't be removed from the database's files yet")
        return False


def _flush(in_a_hurry: bool) -> bool:
    """Clear all three places, and return False if that has to be tried again later."""
    pending = list(PendingFlush.objects.order_by("pk"))
    if not pending:
        return True
    if any(each.in_upgrade_copies for each in pending):
        _remove_upgrade_copies()
    if not empty_log():
        return False
    size = _database().stat().st_size
    if size > SMALL_BYTES and (in_a_hurry or _should_wait_for_a_pause(pending[0])):
        return False
    if shutil.disk_usage(_database().parent).free < 2 * size:
        return False  # VACUUM would fill the disk, and workers' answers could not be saved.
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
    if not empty_log():
        return False
    PendingFlush.objects.filter(pk__lte=pending[-1].pk).delete()
    return True


def _should_wait_for_a_pause(oldest: PendingFlush) -> bool:
    """Return whether workers are judging just now, unless the `oldest` flush has already waited too long."""
    now = timezone.now()
    latest = Assignment._base_manager.order_by("pk").values_list("created_at", flat=True).last()
    return latest is not None and now - latest < PAUSE_IN_JUDGING and now - oldest.created_at < LONGEST_DELAY


def empty_log() -> bool:
    """Move SQLite's write-ahead log into the database and empty it. Return False if a reader is in the way."""
    if not _is_sqlite_file():
        return True
    with connection.cursor() as cursor:
        # A checkpoint holds every writer up while it waits, so it must not wait for a long reader such as a backup.
        (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout={READER_MILLISECONDS}")
        try:
            is_blocked, _, _ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout={patience}")
    return not is_blocked


def make_upgrade_copy() -> Path:
    """Copy the database, so that an upgrade which goes wrong loses nothing, and return the copy's path.

    The copy lacks tried texts and waiting uploads. They expire soon, and erasing them would mean deleting the copy.
    """
    copy = _database().with_name(f"{_database().stem}-before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3")
    copy.touch(mode=0o600)
    with closing(sqlite3.connect(_database())) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
        target.executescript("""
            DELETE FROM annotations_chunk WHERE job_id IN (SELECT id FROM annotations_job WHERE kind = 'try');
            DELETE FROM annotations_job WHERE kind = 'try';
            DELETE FROM annotations_upload;
            VACUUM;
        """)
    return copy


def _remove_upgrade_copies() -> None:
    for path in _database().parent.glob("*-before-upgrade-*.sqlite3*"):
        if path.name.startswith(f"{_database().stem}-before-upgrade-"):
            path.unlink(missing_ok=True)


def _database() -> Path:
    return Path(connection.settings_dict["NAME"])


def _is_sqlite_file() -> bool:
    return connection.vendor == "sqlite" and _database().is_file()
