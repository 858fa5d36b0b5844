"""A backup is a zip of every table as JSON Lines, with the home folder's files. It loads into either database.

It names the migrations that its tables follow, so a later version builds that schema, loads it, and migrates on.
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
from typing import IO, Any, NamedTuple

from django.apps import apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import DateField, JSONField, Model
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


def write_backup(path: Path) -> int:
    """Returns the number of rows. Until it is whole, nothing is at `path`."""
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
    """A reading transaction, which keeps no writer waiting. `atomic` would take SQLite's write lock."""
    begin = "BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write_tables(archive: zipfile.ZipFile) -> int:
    counts = {}
    with _one_moment():
        for model in apps.get_app_config(APP).get_models(include_auto_created=True):
            columns = [field.attname for field in model._meta.concrete_fields]
            with archive.open(f"tables/{model._meta.model_name}.jsonl", "w", force_zip64=True) as table:
                table.write(_line(columns))
                counts[model._meta.model_name] = 0
                for row in model._base_manager.order_by("pk").values_list(*columns).iterator(ROWS_PER_READ):
                    table.write(_line(row))
                    counts[model._meta.model_name] += 1
    ((_, migration),) = MigrationExecutor(connection).loader.graph.leaf_nodes(APP)
    manifest = {"format": FORMAT, "migration": migration, "made_at": timezone.now(), "rows": counts}
    archive.writestr("manifest.json", _line(manifest))
    return sum(counts.values())


def _line(value: object) -> bytes:
    return _as_json(value).encode() + b"\n"


def _write_files(archive: zipfile.ZipFile) -> None:
    for folder in FOLDERS:
        for path in sorted((settings.HOME / folder).rglob("*")):
            with suppress(FileNotFoundError):  # An upload that was confirmed meanwhile.
                archive.write(path, path.relative_to(settings.HOME))


class Restored(NamedTuple):
    rows: int
    made_at: datetime


def restore_backup(path: Path) -> Restored:
    """Load all of the backup or none of it, into an installation that has nothing to lose."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read("manifest.json"))
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(damaged)
            return _restore(archive, manifest)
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
    finally:
        call_command("migrate", verbosity=0, skip_checks=True)


def _restore(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Restored:
    executor, target = MigrationExecutor(connection), (APP, manifest["migration"])
    if manifest["format"] != FORMAT or target not in executor.loader.graph.nodes:
        raise InputError("That backup was made by a later version. Upgrade, then restore it.")
    made_at = datetime.fromisoformat(manifest["made_at"])
    files = [each for each in archive.infolist() if each.filename.split("/")[0] in FOLDERS]
    _require_nothing_to_lose(files)
    executor.migrate([target])
    then = executor.loader.project_state(target).apps
    models = list(then.get_app_config(APP).get_models(include_auto_created=True))
    with transaction.atomic():
        then.get_model(APP, "User")._base_manager.all().delete()
        for model in models:
            with archive.open(f"tables/{model._meta.model_name}.jsonl") as table:
                _load(model, table)
            if model._base_manager.count() != manifest["rows"][model._meta.model_name]:
                raise ValueError(model._meta.model_name)
        # Nothing here knows which of these secrets were revoked or spent after the backup.
        for name in ("Credential", "Invitation"):
            then.get_model(APP, name)._base_manager.all().delete()
        # The platform may have been paid since, by the server that this backup came from.
        then.get_model(APP, "Recruitment")._base_manager.update(restored_at=timezone.now(), old_server_off_at=None)
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)
        archive.extractall(settings.HOME, files)
    return Restored(sum(manifest["rows"].values()), made_at)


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
    """Commands and each start of the server make the first account, so it alone shows no use."""
    has_token = user.credentials.filter(kind=Credential.Kind.API).exists()
    return user.username == FIRST_USERNAME and not (user.last_login or user.has_usable_password() or has_token)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _load(model: type[Model], table: IO[bytes]) -> None:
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
