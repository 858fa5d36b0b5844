"""Starting a process that gunicorn or Celery runs.

Keeping a web process small.
"""

import ctypes
import platform
import sys

from django.db import connections

from annotations.core.cli import check_environment, start
from laymaker_eval.logs import capture_stray_output
from simplifier.errors import LaymakerError


def start_service() -> None:
    try:
        check_environment()
        start(check_every_page=True)
    except LaymakerError as error:
        sys.exit(f"laymaker: {' '.join(str(error).split())}")
    connections.close_all()  # Forked workers must not share the connection that checked the migrations.
    capture_stray_output()


_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Otherwise glibc gives each thread a heap, and each of those keeps the size of its largest request."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
