"""Signs of life from the job workers. They are files, so that an idle worker takes no write lock on SQLite."""

import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

SILENT_SECONDS = 60


def _file(lane: str) -> Path:
    return settings.HOME / f"{lane}.heartbeat"


def beat(lane: str) -> None:
    with suppress(OSError):  # The health check then fails, which is all that should happen.
        _file(lane).touch()


def is_beating(lane: str) -> bool:
    try:
        return time.time() - _file(lane).stat().st_mtime < SILENT_SECONDS
    except OSError:
        return False
