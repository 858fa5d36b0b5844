"""The life of a Job's rows. What each kind of Job does is in `annotations/wiring.py`."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Case, F, Value, When
from django.utils import timezone

from annotations.core.access import acting_user, role_of
from annotations.core.rows import lock
from annotations.models import Chunk, Job
from annotations.models.tokens import new_token
from annotations.operations import Role
from simplifier.errors import InputError

logger = logging.getLogger(__name__)

WAKE_TASK = "laymaker.drain"
LEASE = timedelta(seconds=30)
# More workers than this join a Job one by one, as the sweep reaches them.
MAX_WOKEN = 16
BROKER_SECONDS = 2

Commit = Callable[[Job], None]
"""What must happen exactly once for a Chunk. It sees the Job with the Chunk counted, and may set its result."""
Work = Callable[[Chunk], Commit | None]
"""Does a Chunk's work, which may happen twice, and returns its Commit or, if it is not finished, None."""


class Handler(NamedTuple):
    work: Work
    poll_every: timedelta | None
    """Set for work that waits on the outside world. It is run again until it is finished, whatever goes wrong."""


HANDLERS: dict[str, Handler] = {}


def handles(kind: Job.Kind, *, poll_every: timedelta | None = None) -> Callable[[Work], Work]:
    """Register the decorated function as the work of one kind of Job."""

    def register(work: Work) -> Work:
        HANDLERS[kind] = Handler(work, poll_every)
        return work

    return register


@transaction.atomic
def enqueue(job: Job, chunk_size: int | None = None) -> Job:
    """Store a Job with its Chunks of `chunk_size` items each, or with one Chunk for all its items."""
    job.save()
    size = chunk_size or job.total
    chunks = Chunk.objects.bulk_create(
        Chunk(project_id=job.project_id, job=job, start=start, stop=min(start + size, job.total))
        for start in range(0, job.total, size)
    )
    transaction.on_commit(lambda: wake(job.lane, len(chunks)))
    return job


def add_step(job: Job) -> None:
    """Keep a locked Job running for one more Chunk, unless it has one. The caller saves the Job.

    This is for a Job that finds its items as it goes. Its Chunks hold none, so it counts its own progress.
    """
    job.state, job.error = Job.State.RUNNING, ""
    if not job.chunks.exists():
        job.chunks.create(project_id=job.project_id, start=0, stop=0)


def wake(lane: str, chunks: int = 1) -> None:
    """Tell Celery that Chunks are due, with a message for each worker that could take one."""
    if not settings.CELERY_BROKER_URL:
        return
    from celery import Celery
    from kombu.exceptions import OperationalError

    try:
        with Celery(broker=settings.CELERY_BROKER_URL, set_as_current=False) as app:
            # Someone may be waiting for a page, and the sweep makes up for a message that is not sent.
            app.conf.broker_transport_options = {
                "max_retries": 0,
                "socket_connect_timeout": BROKER_SECONDS,
                "socket_timeout": BROKER_SECONDS,
            }
            for _ in range(min(chunks, MAX_WOKEN)):
                app.send_task(WAKE_TASK, [lane], queue=lane, retry=False)
    except OperationalError:
        logger.warning("The broker can't be reached. The job is stored and starts when it is back.")


def cancel_job(job: Job) -> None:
    """Stop a Job after the Chunks that are under way. What it has done is kept."""
    if job.kind in (Job.Kind.SCORE, Job.Kind.CROWD, Job.Kind.SEARCH, Job.Kind.REQUEST):
        raise InputError("Only a run of the simplifier, a chat model, the aligner or the check can be cancelled.")
    Job.objects.filter(pk=job.pk, state=Job.State.RUNNING).update(state=Job.State.CANCELLED)
    job.refresh_from_db()


@transaction.atomic
def resume_job(job: Job) -> None:
    """Go on with a failed or cancelled Job, or have a waiting one run now.

    Cancelling is how the clearance of a chat model's run is taken back, so only an owner can undo that.
    """
    lock(job)
    member = acting_user.get()
    is_withdrawn = job.kind == Job.Kind.CHAT and job.state == Job.State.CANCELLED
    if is_withdrawn and member and role_of(member, job.project_id) != Role.OWNER:
        raise InputError("This run was cancelled. Only an owner of the project can have the rest of its texts sent.")
    stopped = [Job.State.FAILED, Job.State.CANCELLED]
    Job.objects.filter(pk=job.pk, state__in=stopped).update(state=Job.State.RUNNING, error="")
    job.chunks.update(attempts=0)
    due = job.chunks.filter(lease="").update(due_at=timezone.now())
    job.refresh_from_db()
    transaction.on_commit(lambda: wake(job.lane, due))


@transaction.atomic
def run_again(job: Job) -> None:
    """Have a Job of one Chunk run soon, even if it had finished."""
    lock(job)
    if job.state == Job.State.DONE:
        job.state, job.done = Job.State.RUNNING, 0
        enqueue(job)
    else:
        resume_job(job)


def lease_chunk(*, lane: str, job: Job | None = None) -> Chunk | None:
    """Take the next due Chunk of a lane, or of one Job, so that no other worker runs it until the lease ends."""
    due = Chunk.objects.filter(job__lane=lane, job__state=Job.State.RUNNING, due_at__lte=timezone.now())
    # Nobody waits for the checks of facts, so they come last. They go one language at a time, since each has its own
    # model and a worker keeps only one.
    checks_last = Case(When(job__kind=Job.Kind.CHECK, then="job__dataset__language"), default=Value(""))
    # Early chunks come first, so that a short Job overtakes a long one, and then the one that has waited longest.
    in_order = due.order_by(checks_last, "start", "due_at", "pk")
    while chunk := (in_order.filter(job=job) if job else in_order).select_related("job").first():
        lease = new_token()
        if Chunk.objects.filter(pk=chunk.pk, due_at=chunk.due_at).update(
            lease=lease, due_at=timezone.now() + LEASE, attempts=F("attempts") + 1
        ):
            chunk.lease, chunk.attempts = lease, chunk.attempts + 1
            return chunk
    return None


def renew_lease(chunk: Chunk) -> None:
    Chunk.objects.filter(pk=chunk.pk, lease=chunk.lease).update(due_at=timezone.now() + LEASE)


@transaction.atomic
def postpone_chunk(chunk: Chunk, *, delay: timedelta, error: str = "") -> None:
    """Give a Chunk’s lease back, so that it runs again after `delay`."""
    Job.objects.filter(pk=chunk.job_id).update(error=error)
    Chunk.objects.filter(pk=chunk.pk, lease=chunk.lease).update(lease="", due_at=timezone.now() + delay, attempts=0)


@transaction.atomic
def fail_chunk(chunk: Chunk, *, error: str) -> None:
    """Mark a Chunk’s Job as failed. The Chunk stays, so that the Job can be resumed."""
    postpone_chunk(chunk, delay=timedelta(0), error=error)
    Job.objects.filter(pk=chunk.job_id, state=Job.State.RUNNING).update(state=Job.State.FAILED)


@transaction.atomic
def complete_chunk(chunk: Chunk, commit: Commit) -> None:
    """Count a finished Chunk and run its Commit, unless another worker has already or the Job was stopped."""
    job = Job.objects.select_for_update(no_key=True).filter(pk=chunk.job_id).first()
    if job is None:
        return
    if job.state == Job.State.CANCELLED:
        postpone_chunk(chunk, delay=timedelta(0))
        return
    if not Chunk.objects.filter(pk=chunk.pk).delete()[0]:
        return
    job.done += chunk.stop - chunk.start
    if not job.chunks.exists():
        job.state, job.error = Job.State.DONE, ""
    commit(job)
    job.save(update_fields=["done", "total", "state", "error", "result"])
