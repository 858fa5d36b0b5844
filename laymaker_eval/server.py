"""The web server, and the embedded worker processes that it supervises."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from waitress import create_server

from annotations.files.text import MAX_FILE_BYTES
from annotations.models import Lane
from laymaker_eval.logs import capture_stray_output
from laymaker_eval.service import share_one_heap
from simplifier.errors import InputError

# -P keeps a folder such as `annotations` in the user's working directory from shadowing ours.
LAYMAKER = [sys.executable, "-P", "-m", "laymaker_eval"]
RESTART_SECONDS = 2
# After each step of a query, a worker's request waits this long for a thread that computes, such as an import's. With
# Python's 5 ms it would hold SQLite's write lock for most of a second.
SWITCH_SECONDS = 0.0005


def _supervise(lane: str) -> None:
    while True:
        # The worker watches this pipe, so it ends with the server even if the server is killed outright.
        with subprocess.Popen(
            [*LAYMAKER, "worker", lane, "--supervised"], stdin=subprocess.PIPE, start_new_session=True
        ) as worker:
            worker.wait()
        threading.Event().wait(RESTART_SECONDS)


def exit_with_supervisor() -> None:
    def watch() -> None:
        sys.stdin.read()
        os._exit(0)  # A chunk cut short is safe: its lease runs out and it is run again.

    threading.Thread(target=watch, daemon=True).start()


def serve(host: str, port: int, *, prepare: Callable[[str], None]) -> None:
    """Take the port first, so that a clash shows at once; then call `prepare` with the address, and serve."""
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
        for lane in Lane.values:
            threading.Thread(target=_supervise, args=[lane], daemon=True).start()
    capture_stray_output()
    sys.setswitchinterval(SWITCH_SECONDS)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server.run()
