"""The work of a ChatRun's Job: sending the requests that have no reply yet, and storing each reply as it comes."""

import hashlib
import time
from collections.abc import Iterator, Mapping

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from filelock import FileLock, Timeout

from annotations.chat.plans import endpoint_of
from annotations.chat.purposes import USES
from annotations.chat.queries import missing_counts
from annotations.core.signals import job_advanced
from annotations.models import ChatRequest, ChatRun, Chunk, Job, Lane
from simplifier.chat.client import ChatClient
from simplifier.chat.endpoints import Endpoint
from simplifier.chat.messages import EXPLANATIONS, CapReached, Missing, Reply, Request
from simplifier.errors import InputError

REQUESTS_PER_READ = 200
TURN_SECONDS = 60
TRIAL_REPLIES = 20
"""A run stops once if this many first replies are all unusable, before it has spent much on wrong settings."""


def work_on_run(job: Job) -> bool:
    """Send what is left of a Job's run and hand the replies to its purpose. Return False if it must go on later."""
    run = ChatRun.objects.select_related("plan").get(job=job)
    if _unanswered(run):
        endpoint = endpoint_of(run.plan)
        # One process at a time uses an address, so that its limit holds and no request is sent by two workers.
        turn = FileLock(settings.HOME / f"chat-{hashlib.sha256(endpoint.url.encode()).hexdigest()[:16]}.lock")
        try:
            with turn.acquire(blocking=False):
                _send(job, run, endpoint)
        except Timeout:
            return False
    if _unanswered(run) or not _is_running(job):
        return False
    run.refresh_from_db()
    USES[run.plan.purpose](run)
    return True


def _send(job: Job, run: ChatRun, endpoint: Endpoint) -> None:
    """Send requests until all are answered, the Job is cancelled, or another Job has waited long enough."""
    turn_ends = time.monotonic() + TURN_SECONDS
    run.refresh_from_db()
    answered = run.requests.exclude(answered_at=None)
    is_on_trial = answered.count() < TRIAL_REPLIES and not answered.filter(missing="").exists()
    unusable = answered.count()

    def has_failed_trial() -> bool:
        return is_on_trial and unusable >= TRIAL_REPLIES

    def should_stop() -> bool:
        return has_failed_trial() or not _is_running(job) or (time.monotonic() > turn_ends and _is_another_waiting())

    try:
        with ChatClient(endpoint) as client:
            for replies in client.ask_all(_waiting(run), token_cap=run.token_cap - run.tokens, should_stop=should_stop):
                _store(job, run, replies)
                is_on_trial = is_on_trial and all(reply.missing for reply in replies.values())
                unusable += len(replies)
    except CapReached:
        raise InputError(
            f"The next request could pass the cap of {run.token_cap:,} tokens. An owner can raise the cap, and the run "
            "then goes on where it stopped."
        ) from None
    if has_failed_trial() and _unanswered(run):
        commonest = Missing(next(iter(missing_counts(run))))
        raise InputError(
            f"None of the first {unusable} replies could be used. {EXPLANATIONS[commonest]} Plan again with other "
            "settings, such as more tokens for each reply, or resume this run as it is."
        )


def _unanswered(run: ChatRun) -> bool:
    return run.requests.filter(answered_at=None).exists()


def _is_running(job: Job) -> bool:
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING).exists()


def _is_another_waiting() -> bool:
    """Return whether a chat Job of any Project is due, and has no worker."""
    due = Chunk._base_manager.filter(job__lane=Lane.CHAT, job__state=Job.State.RUNNING, due_at__lte=timezone.now())
    return due.exists()


def _waiting(run: ChatRun) -> Iterator[tuple[int, Request]]:
    """Yield the ID and the Request of each row that has no reply, reading a few at a time."""
    rows, last = run.requests.filter(answered_at=None).values_list("pk", "prompt", "max_tokens"), 0
    while some := list(rows.filter(pk__gt=last)[:REQUESTS_PER_READ]):
        for pk, prompt, max_tokens in some:
            yield pk, Request(run.model, prompt, max_tokens, run.temperature, run.seed)
        last = some[-1][0]


def _store(job: Job, run: ChatRun, replies: Mapping[int, Reply]) -> None:
    """Store replies by their requests' IDs, with the run's tokens and progress. A request keeps its first reply."""
    with transaction.atomic():
        stored = sum(
            ChatRequest.objects.filter(pk=pk, answered_at=None).update(
                text=reply.text,
                missing=reply.missing or "",
                answered_by=reply.model,
                answered_at=timezone.now(),
                prompt_tokens=reply.prompt_tokens,
                reply_tokens=reply.reply_tokens,
            )
            for pk, reply in replies.items()
        )
        ChatRun.objects.filter(pk=run.pk).update(
            prompt_tokens=F("prompt_tokens") + sum(reply.prompt_tokens for reply in replies.values()),
            reply_tokens=F("reply_tokens") + sum(reply.reply_tokens for reply in replies.values()),
        )
        Job.objects.filter(pk=job.pk).update(done=F("done") + stored)
        # A run is one Chunk for hours. Restarts count against it only while it makes no headway between them.
        Chunk.objects.filter(job=job, attempts__gt=1).update(attempts=1)
    job_advanced.send(Job, job_id=job.pk, items=stored)
