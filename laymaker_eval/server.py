"""Starting a long-lived process: the web server with its embedded workers, or one that gunicorn or Celery runs."""

import ctypes
import os
import platform
import signal
import subprocess
import sys
import threading
from collections.abc import Callable

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import connections
from waitress import create_server

from annotations.core.cli import check_environment, start
from annotations.files.text import MAX_FILE_BYTES
from laymaker_eval.logs import capture_stray_output
from simplifier.chat.endpoints import endpoints
from simplifier.errors import InputError, LaymakerError

# -P keeps a folder such as `annotations` in the user's working directory from shadowing ours.
LAYMAKER = [sys.executable, "-P", "-m", "laymaker_eval"]
RESTART_SECONDS = 2
# After each step of a query, a worker's request waits this long for a thread that computes, such as an import's. With
# Python's 5 ms it would hold SQLite's write lock for most of a second: beside such a thread, 100 short queries took
# 0.2 to 0.9 s, and with this interval under 0.04 s.
SWITCH_SECONDS = 0.0005
_M_ARENA_MAX = -8  # From glibc's malloc.h.


def serve(host: str, port: int, *, prepare: Callable[[str], None]) -> None:
    """Serve the app until it is stopped, with a worker process for each lane unless Celery runs the jobs.

    The port is taken first, so that a clash shows at once. Then `prepare` is called with the server's address.
    """
    # gunicorn and Celery import this module before the models can be loaded.
    from annotations.jobs.health import lanes_in_use

    lanes = lanes_in_use()
    share_one_heap()
    try:
        server = create_server(
            WSGIHandler(),
            host=host,
            port=port,
            connection_limit=1000,
            asyncore_use_poll=True,
            max_request_body_size=2 * MAX_FILE_BYTES,
            clear_untrusted_proxy_headers=not settings.PRODUCTION,
        )
    except OSError as error:
        raise InputError(f"Can't listen on {host}:{port}: {error.strerror}. Try another --port.") from error
    prepare(settings.PUBLIC_URL or f"http://{host}:{server.effective_port}")
    if not settings.CELERY_BROKER_URL:
        for lane in lanes:
            threading.Thread(target=_supervise, args=[lane], daemon=True).start()
    capture_stray_output()
    sys.setswitchinterval(SWITCH_SECONDS)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server.run()


def _supervise(lane: str) -> None:
    """Run a lane's worker process, and start another whenever it ends."""
    while True:
        # The worker watches this pipe, so it ends with the server even if the server is killed outright.
        with subprocess.Popen(
            [*LAYMAKER, "worker", lane, "--supervised"], stdin=subprocess.PIPE, start_new_session=True
        ) as worker:
            worker.wait()
        threading.Event().wait(RESTART_SECONDS)


def exit_with_supervisor() -> None:
    """Have this worker process end as soon as the server that started it does, which closes its standard input."""

    def watch() -> None:
        sys.stdin.read()
        os._exit(0)  # A chunk cut short is safe: its lease runs out and it is run again.

    threading.Thread(target=watch, daemon=True).start()


def start_service() -> None:
    """Open the data in a process that gunicorn or Celery runs, or exit with one line that says what is wrong."""
    try:
        check_environment()
        endpoints()
        start(check_every_page=True)
    except LaymakerError as error:
        sys.exit(f"laymaker: {' '.join(str(error).split())}")
    connections.close_all()  # Forked workers must not share the connection that checked the migrations.
    capture_stray_output()


def share_one_heap() -> None:
    """Have all of this process's threads allocate from one heap, where the C library is glibc.

    Otherwise each thread has a heap that keeps the size of its largest request. After the result pages of a study of
    three times the paper's size, the server's peak was 217 MB with a heap for each thread, and 181 MB with one.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
