"""Logs as JSON lines that hold no user's data.

Clinical text can't be recognised, so nothing is filtered out: only what the source code spells out is let in. That is a
message's template, numbers, a route's pattern, and an exception's type and frames.
"""

import json
import logging
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from http import HTTPMethod
from pathlib import PurePath
from typing import TypedDict

from django.http import HttpRequest, HttpResponse

logger = logging.getLogger(__name__)

OUR_PACKAGES = ("annotations.", "laymaker_eval.", "simplifier.")
WITHHELD = "…"


class LoggedException(TypedDict):
    type: str
    code: str | int | None
    frames: list[str]


class JsonLines(logging.Formatter):
    """A formatter that writes each log entry as one line of JSON, without any value that could be a user's text."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "source": _place(record.pathname, record.lineno),
            "process": record.process,
            "message": _message(record),
        }
        if isinstance(request := getattr(record, "request", None), HttpRequest):
            line["method"] = request.method if request.method in HTTPMethod.__members__ else WITHHELD
            line["route"] = request.resolver_match and request.resolver_match.route
        line |= {key: value for key in ("status_code", "ms") if isinstance(value := getattr(record, key, None), int)}
        if record.exc_info and record.exc_info[1]:
            line["exception"] = [_described(each) for each in _chain(record.exc_info[1])]
        return json.dumps(line, ensure_ascii=False)


def _message(record: logging.LogRecord) -> str:
    """Return an entry's message with its numbers filled in, and every other value withheld."""
    if not isinstance(record.msg, str):
        return WITHHELD
    if not record.args:
        # A library may have put the values in already. Gunicorn's arbiter never sees a request.
        return record.msg if record.name.startswith(OUR_PACKAGES) or record.module == "arbiter" else WITHHELD
    try:
        if isinstance(record.args, Mapping):
            return record.msg % {key: _if_number(value) for key, value in record.args.items()}
        return record.msg % tuple(map(_if_number, record.args))
    except (TypeError, ValueError):
        return record.msg


def _if_number(value: object) -> object:
    return value if isinstance(value, int | float) else WITHHELD


def _place(path: str, line: int | None) -> str:
    return f"{'/'.join(PurePath(path).parts[-3:])}:{line}"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an exception, and then each one that led to it."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _described(error: BaseException) -> LoggedException:
    """Describe an exception without its message. Its code, such as SQLITE_FULL, says what went wrong in its place."""
    codes = (getattr(error, name, None) for name in ("sqlite_errorname", "pgcode", "errno"))
    frames = traceback.walk_tb(error.__traceback__)
    return {
        "type": f"{type(error).__module__}.{type(error).__qualname__}",
        "code": next(filter(None, codes), None),
        "frames": [f"{_place(frame.f_code.co_filename, line)} {frame.f_code.co_name}" for frame, line in frames],
    }


def log_requests(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Return middleware that logs each request by its route. An access log would hold link tokens and worker IDs."""

    def timed(request: HttpRequest) -> HttpResponse:
        start = time.monotonic()
        response = respond(request)
        ms = round(1000 * (time.monotonic() - start))
        logger.info("Request", extra={"request": request, "status_code": response.status_code, "ms": ms})
        return response

    return timed


def capture_stray_output() -> None:
    """Send warnings and uncaught exceptions to the log, and silence the log's own failures.

    Python would otherwise print all three itself, with whatever values they hold.
    """
    logging.captureWarnings(True)
    logging.raiseExceptions = False
    sys.excepthook = lambda kind, error, frames: logger.critical("Uncaught exception", exc_info=error)
    threading.excepthook = lambda raised: logger.critical("Uncaught exception", exc_info=raised.exc_value)
