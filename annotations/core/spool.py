"""The files of the requests that Jobs answer: what a member sent, how far the work is, and the reply.

They can quote users' text, so only the server's account can read them, no backup has them, and they soon go.
"""

import os
import shutil
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import IO

from django.conf import settings

from annotations.models import Job


class Part(StrEnum):
    """The files that one Job can have."""

    REQUEST = "request"
    PROGRESS = "progress"
    """This is a file and not a row, because on SQLite work inside a transaction would hide the row's changes."""
    OUTCOME = "outcome"
    """The reply's status, headers and messages."""
    PAGE = "page"
    """The page or the download that waits for a browser to fetch it."""
    API_REPLY = "api-reply"
    """The content for a call of the API, which is waiting and removes it at once."""


def folder_of(project_id: int) -> Path:
    return _root() / str(project_id)


def path_of(job: Job, part: Part) -> Path:
    return folder_of(job.project_id) / f"{job.params['spool']}.{part}"


def create(job: Job, part: Part) -> IO[bytes]:
    """Open one of a Job's files for writing, in place of any earlier one."""
    for folder in (_root(), folder_of(job.project_id)):
        folder.mkdir(mode=0o700, exist_ok=True)
    return open(path_of(job, part), "wb", opener=lambda path, flags: os.open(path, flags, 0o600))


def remove(job: Job, *parts: Part) -> None:
    """Remove these files of a Job or, if none is named, all of them."""
    for part in parts or Part:
        path_of(job, part).unlink(missing_ok=True)


def remove_project(project_id: int) -> None:
    shutil.rmtree(folder_of(project_id), ignore_errors=True)


def remove_pages() -> None:
    """Remove every waiting page and download, so that none outlives a text that it quotes. Each can be made again."""
    for path in _root().glob(f"*/*.{Part.PAGE}"):
        path.unlink(missing_ok=True)


def remove_strays(cutoff: datetime) -> None:
    """Remove the files that were written before `cutoff` and have no Job, as after a crash between the two."""
    for path in _root().glob("*/*"):
        with suppress(FileNotFoundError):
            is_old = path.stat().st_mtime < cutoff.timestamp()
            if is_old and not Job.objects.filter(params__spool=path.stem).exists():
                path.unlink()


def _root() -> Path:
    return settings.HOME / "spool"
