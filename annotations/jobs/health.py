"""The health check, and the signs of life from job workers that it reads.

Those signs are files, so that an idle worker takes no write lock on SQLite.
"""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache

from annotations.models import Lane
from simplifier.chat.endpoints import endpoints

SILENT_SECONDS = 60
MIN_FREE_BYTES = 100_000_000


def lanes_in_use() -> list[str]:
    """Return the lanes that need a worker. A server that has no chat endpoint saves that lane's process."""
    return [lane for lane in Lane.values if lane != Lane.CHAT or endpoints()]


def _file(lane: str) -> Path:
    return settings.HOME / f"{lane}.heartbeat"


def beat(lane: str) -> None:
    """Record that a lane’s worker is alive."""
    with suppress(OSError):  # The health check then fails, which is all that should happen.
        _file(lane).touch()


def is_beating(lane: str) -> bool:
    try:
        return time.time() - _file(lane).stat().st_mtime < SILENT_SECONDS
    except OSError:
        return False


@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """Say whether pages can be served. With `?full`, for a monitor, also check the disk and the job workers."""
    ready = _database_answers()
    if "full" not in request.GET:
        return HttpResponse("ok" if ready else "no database", content_type="text/plain", status=200 if ready else 503)
    checks = {"database": ready, "disk": shutil.disk_usage(settings.HOME).free >= MIN_FREE_BYTES}
    checks |= {lane: is_beating(lane) for lane in lanes_in_use()}
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


def _database_answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return False
    return True
