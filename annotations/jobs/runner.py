"""Running the Chunks that are due. The embedded worker, Celery and the commands all do it through this module."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import lru_cache

from django.db import DatabaseError, Error, InterfaceError, OperationalError, close_old_connections, connection
from django_scopes import scope, scopes_disabled

from annotations.core.erasure import erase_expired, purge_deleted_projects
from annotations.core.flushing import empty_log, finish_flushing
from annotations.core.signals import minute_passed
from annotations.jobs import actions
from annotations.jobs.health import beat, is_beating
from annotations.models import Chunk, Job, Lane
from simplifier.errors import LaymakerError

logger = logging.getLogger(__name__)

IDLE_SECONDS = 0.2
FLUSH_SECONDS = 2
TIDY_SECONDS = 60
MAX_ATTEMPTS = 4
NEXT_TURN = timedelta(seconds=1)


def run_next_chunk(lane: str, job: Job | None = None) -> bool:
    """Run the next due Chunk of a lane, or of one Job. Return False if none is due."""
    with scopes_disabled():
        chunk = actions.lease_chunk(lane=lane, job=job)
    if chunk is None:
        return False
    logger.info("Job %d: starting items %d to %d", chunk.job_id, chunk.start, chunk.stop)
    with scope(project=chunk.project_id):
        _run(chunk)
    return True


def _run(chunk: Chunk) -> None:
    handler = actions.HANDLERS[chunk.job.kind]
    poll_every = handler.poll_every
    commit, error = None, ""
    try:
        if chunk.attempts > MAX_ATTEMPTS and not poll_every:
            raise LaymakerError("This job was interrupted repeatedly. The server may have run out of memory or disk.")
        with _keeping_lease(chunk):
            commit = handler.work(chunk)
    except LaymakerError as known:
        error = str(known)
    except (OperationalError, InterfaceError):
        raise  # The database's trouble is not the Job's. As after a kill, the lease runs out and the Chunk runs again.
    except Exception as unexpected:
        if type(unexpected) is DatabaseError:
            raise  # So is a damaged SQLite file, for which Django has no class of its own.
        logger.exception("Job %s failed", chunk.job_id)
        error = f"Unexpected {type(unexpected).__name__}. The server's log has the details."
    except KeyboardInterrupt:
        actions.postpone_chunk(chunk, delay=timedelta(0))
        raise
    if commit:
        actions.complete_chunk(chunk, commit)
    elif poll_every:
        actions.postpone_chunk(chunk, delay=poll_every, error=error)
    elif error:
        actions.fail_chunk(chunk, error=error)
    else:
        actions.postpone_chunk(chunk, delay=NEXT_TURN)


@contextmanager
def _keeping_lease(chunk: Chunk) -> Iterator[None]:
    """Renew the Chunk’s lease from another thread for as long as its work takes."""
    ended = threading.Event()

    def renew() -> None:
        with scope(project=chunk.project_id):
            while not ended.wait(actions.LEASE.total_seconds() / 3):
                if is_beating(chunk.job.lane):  # A process that stands in for a missing worker must not pass for it.
                    beat(chunk.job.lane)
                with suppress(Error):  # The lease outlasts a missed renewal.
                    actions.renew_lease(chunk)
                connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def run_lane_once(lane: str) -> bool:
    """Run a lane’s next Chunk, and then the erasures that are waiting. Return False if no Chunk was due."""
    close_old_connections()
    beat(lane)
    has_run = run_next_chunk(lane)
    if lane == Lane.COMPUTE:
        purge_deleted_projects()
    _tidy(int(time.time() // TIDY_SECONDS))
    _flush(int(time.time() // FLUSH_SECONDS))
    return has_run


@lru_cache(maxsize=1)
def _tidy(period: int) -> None:
    """Do the periodic chores. The cache makes that happen once for each `period`.

    Emptying the log also removes text for which no flush was asked, such as that of a failed import.
    """
    erase_expired()
    minute_passed.send(Job)
    empty_log()


@lru_cache(maxsize=1)
def _flush(period: int) -> None:
    """Finish pending flushes, once for each `period`: each try beside a long reader holds writers up for a moment."""
    finish_flushing()


def work(lane: str) -> None:
    """Run a lane’s Chunks until the process is ended."""
    while True:
        try:
            if not run_lane_once(lane):
                time.sleep(IDLE_SECONDS)
        except Error:
            logger.exception("The database can't be used; trying again")
            time.sleep(5)


def run_one_pass(job: Job) -> None:
    """Run a polling Job once in this process or, if a worker has just taken it, wait until that worker is through."""
    while not run_next_chunk(job.lane, job) and job.chunks.exclude(lease="").exists():
        time.sleep(IDLE_SECONDS)


def run_to_end(job: Job, on_progress: Callable[[Job], None]) -> None:
    """Work on one Job in this process, beside any worker that also does, and raise if it fails or is cancelled."""
    while job.state == Job.State.RUNNING:
        if not run_next_chunk(job.lane, job):
            time.sleep(IDLE_SECONDS)
        job.refresh_from_db()
        on_progress(job)
    if job.state != Job.State.DONE:
        raise LaymakerError(job.error or "The job was cancelled.")
