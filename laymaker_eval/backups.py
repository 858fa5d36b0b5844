"""Writing and restoring a backup: a zip of every table as JSON Lines, with the home folder's files.

A backup loads into either database. It names the last migration that its tables follow, so a later version builds the
tables anew up to that migration, loads them, and applies the rest. No migration is ever run backwards.
"""

import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any, NamedTuple, TypedDict

from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import BigIntegerField, DateField, Field, IntegerField, JSONField, Model
from django.utils import timezone

from annotations.core.access import FIRST_USERNAME
from annotations.core.bulk import insert_plain
from annotations.models import Credential, Project, User
from simplifier.errors import InputError, UnavailableError

FORMAT = 1
APP = "annotations"
FOLDERS = ("uploads", "vocabularies", "models")
ROWS_PER_READ = 2000
_as_json = json.JSONEncoder(default=str).encode


class Manifest(TypedDict):
    """What a backup's manifest.json says. `rows` has the number of rows of each table."""

    format: int
    migration: str
    made_at: str
    rows: dict[str, int]


class Restored(NamedTuple):
    rows: int
    made_at: datetime


def write_backup(path: Path) -> int:
    """Write a backup and return its number of rows. Nothing is at `path` until the backup is whole."""
    if path.exists():
        raise InputError(f"{path} exists already, and a backup never overwrites another.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
            (partial := Path(folder, path.name)).touch(mode=0o600)
            with partial.open("wb") as file:
                with zipfile.ZipFile(
                    file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
                ) as archive:
                    rows = _write_tables(archive)
                    _write_files(archive)
                file.flush()
                os.fsync(file.fileno())
            partial.rename(path)
    except OSError as error:
        raise UnavailableError(f"The backup can't be written to {path}: {error.strerror}.") from error
    return rows


@contextmanager
def _one_moment() -> Iterator[None]:
    """Read the database as it is at one moment, and keep no writer waiting. `atomic` would take SQLite's write lock."""
    begin = "BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_tables(archive: zipfile.ZipFile) -> int:
    """Write each table and then the manifest, and return the number of rows."""
    counts = {}
    with _one_moment():
        for model in _models(apps):
            columns = [field.attname for field in model._meta.concrete_fields]
            name = str(model._meta.model_name)
            with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as table:
                table.write(_line(columns))
                counts[name] = 0
                for row in model._base_manager.order_by("pk").values_list(*columns).iterator(ROWS_PER_READ):
                    table.write(_line(row))
                    counts[name] += 1
    ((_, migration),) = MigrationLoader(connection).graph.leaf_nodes(APP)
    manifest = Manifest(format=FORMAT, migration=migration, made_at=str(timezone.now()), rows=counts)
    archive.writestr("manifest.json", _line(manifest))
    return sum(counts.values())


def _models(registry: Apps) -> list[type[Model]]:
    """Return the app's models, with the tables that stand behind their many-to-many fields."""
    return list(registry.get_app_config(APP).get_models(include_auto_created=True))


def _line(value: object) -> bytes:
    return _as_json(value).encode() + b"\n"


def _write_files(archive: zipfile.ZipFile) -> None:
    for folder in FOLDERS:
        for path in sorted((settings.HOME / folder).rglob("*")):
            with suppress(FileNotFoundError):  # An upload that was confirmed meanwhile.
                archive.write(path, path.relative_to(settings.HOME))


def restore_backup(path: Path) -> Restored:
    """Load all of the backup or none of it, into an installation that has nothing to lose."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(damaged)
            restored = _restore(archive, manifest)
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        ValueError,
        TypeError,
        ValidationError,
        IntegrityError,
    ) as error:
        raise InputError(f"{path.name} is not a backup, or is damaged. Nothing was restored.") from error
    call_command("migrate", verbosity=0, skip_checks=True)
    return restored


def _restore(archive: zipfile.ZipFile, manifest: Manifest) -> Restored:
    """Replace the app's tables with the backup's, in one transaction that a failure or a kill takes back whole."""
    loader, target = MigrationLoader(connection), (APP, manifest["migration"])
    if manifest["format"] != FORMAT or target not in loader.graph.nodes:
        raise InputError("That backup was made by a later version. Upgrade, then restore it.")
    made_at = datetime.fromisoformat(manifest["made_at"])
    files = [each for each in archive.infolist() if each.filename.split("/")[0] in FOLDERS]
    old_apps = loader.project_state(target).apps
    # SQLite changes a schema inside a transaction only if its checks of foreign keys were turned off before it began.
    with connection.constraint_checks_disabled(), transaction.atomic():
        _keep_writers_out()
        _require_nothing_to_lose(files)
        if target not in loader.graph.leaf_nodes(APP):
            _rebuild_tables(target, old_apps)
        _load_tables(old_apps, archive, manifest)
        connection.check_constraints()
        archive.extractall(settings.HOME, files)
    return Restored(sum(manifest["rows"].values()), made_at)


def _keep_writers_out() -> None:
    """Let nobody make a project, an account or a token until the transaction ends, since the restore would drop it.

    On SQLite, a transaction keeps every other writer out already.
    """
    if connection.vendor == "postgresql":
        tables = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in (User, Credential, Project))
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {tables} IN EXCLUSIVE MODE")


def _rebuild_tables(target: tuple[str, str], old_apps: Apps) -> None:
    """Drop the app's tables, and run its migrations from the first up to `target`. Other tables are left alone."""
    with connection.schema_editor() as editor:
        for model in apps.get_app_config(APP).get_models():
            editor.delete_model(model)
    MigrationRecorder(connection).migration_qs.filter(app=APP).delete()
    MigrationExecutor(connection).migrate([target])
    if connection.vendor == "postgresql":
        _widen_numbers(old_apps)
        # A migration has each foreign key that it adds checked at once, but rows are loaded before those they refer to.
        with connection.cursor() as cursor:
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")


def _widen_numbers(old_apps: Apps) -> None:
    """Give 64 bits at once to each PostgreSQL column that a later migration gives them to.

    SQLite holds 64 bits in any column of whole numbers, so an old backup of it may need them already.
    """
    old_columns = _columns(old_apps, IntegerField) - _columns(old_apps, BigIntegerField)
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        for table, column in sorted(old_columns & _columns(apps, BigIntegerField)):
            cursor.execute(f"ALTER TABLE {quote(table)} ALTER COLUMN {quote(column)} TYPE bigint")


def _columns(registry: Apps, kind: type[Field]) -> set[tuple[str, str]]:
    """Return the table and the column of each of the app's fields of this kind."""
    return {
        (model._meta.db_table, str(field.column))
        for model in _models(registry)
        for field in model._meta.concrete_fields
        if isinstance(field, kind)
    }


def _load_tables(old_apps: Apps, archive: zipfile.ZipFile, manifest: Manifest) -> None:
    """Load the backup's rows through `old_apps`, which has the models as they were when it was made."""
    old_apps.get_model(APP, "User")._base_manager.all().delete()
    for model in _models(old_apps):
        name = str(model._meta.model_name)
        with archive.open(f"tables/{name}.jsonl") as table:
            _load_table(model, table)
        if model._base_manager.count() != manifest["rows"][name]:
            raise ValueError(name)
    # Nothing here knows which of these secrets were revoked or spent after the backup.
    for name in ("Credential", "Invitation"):
        old_apps.get_model(APP, name)._base_manager.all().delete()
    # The platform may have been paid since, by the server that this backup came from.
    old_apps.get_model(APP, "Recruitment")._base_manager.update(restored_at=timezone.now(), old_server_off_at=None)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), _models(old_apps)):
            cursor.execute(statement)


def _require_nothing_to_lose(files: list[zipfile.ZipInfo]) -> None:
    advice = "Restore into a new LAYMAKER_HOME or an empty database."
    if Project.objects.exists():
        raise InputError(f"This installation has projects. {advice}")
    if used := [user.username for user in User.objects.order_by("pk") if not _is_unused_first_account(user)]:
        raise InputError(f"This installation has accounts that a restore would delete: {', '.join(used)}. {advice}")
    for file in files:
        if (path := settings.HOME / file.filename).is_file() and _checksum(path) != file.CRC:
            raise InputError(f"A restore would overwrite {path} with another file. Restore into a new LAYMAKER_HOME.")


def _is_unused_first_account(user: User) -> bool:
    """Return whether this is the first account, which any command makes by itself, and nobody has used it."""
    has_token = user.credentials.filter(kind=Credential.Kind.API).exists()
    return user.username == FIRST_USERNAME and not (user.last_login or user.has_usable_password() or has_token)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _load_table(model: type[Model], table: IO[bytes]) -> None:
    """Insert the rows of one table, whose first line names its columns."""
    columns = json.loads(next(table))
    by_column = {each.attname: each for each in model._meta.concrete_fields}
    fields = [by_column[name] for name in columns]
    encoded = [(place, each) for place, each in enumerate(fields) if isinstance(each, DateField | JSONField)]

    def values(line: bytes) -> list[Any]:
        row = json.loads(line)
        if len(row) != len(columns):
            raise ValueError(model._meta.model_name)
        for place, field in encoded:
            row[place] = field.get_db_prep_save(row[place], connection)
        return row

    try:
        insert_plain(model, columns, map(values, table))
    except DataError as error:
        raise InputError(
            f"The backup's table {model._meta.model_name} has a value that this database can't hold "
            f"({str(error).splitlines()[0]}). Nothing was restored."
        ) from error
