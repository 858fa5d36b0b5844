"""The life of a ChatPlan: writing its requests down, clearing them, raising a cap, and deleting what is not wanted.

Any feature plans requests with `create_plan`, leads the user to the plan's page, and registers in `wiring.py` what
becomes of a run's replies. This module is for the web process, and never imports the client.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from annotations.core.audit import Event, audit
from annotations.core.bulk import Plain, insert_plain
from annotations.core.erasure import erase_chat_run
from annotations.core.flushing import flush_deleted_pages
from annotations.core.rows import lock
from annotations.datasets.actions.simplifying import delete_system
from annotations.jobs.actions import enqueue, resume_job
from annotations.models import ChatPlan, ChatRequest, ChatRun, Chunk, Dataset, Job, Lane, Study, User
from simplifier.chat.endpoints import Endpoint, endpoints, find_endpoint
from simplifier.chat.messages import Request
from simplifier.errors import InputError
from simplifier.identifiers import summarise_identifiers

MAX_RUNS = 20
MAX_REQUESTS = 200_000
MAX_CHARACTERS = 200_000_000


class Ask(NamedTuple):
    """One request to plan. `key` comes back with its reply, and `expected_tokens` is that reply's likely length."""

    key: str
    prompt: str
    max_tokens: int
    expected_tokens: int


@dataclass(frozen=True)
class PlannedRun:
    """What one model is to be asked. Without a `token_cap`, it gets about twice its estimate."""

    name: str
    model: str
    asks: Sequence[Ask]
    temperature: float | None = 0
    seed: int | None = None
    token_cap: int | None = None
    params: Mapping[str, object] = field(default_factory=dict)


def check_size(*, runs: int, requests: int, characters: int) -> None:
    """Refuse a plan that is too large. A caller can ask before it builds the prompts."""
    if runs > MAX_RUNS:
        raise InputError(f"That makes {runs:,} runs, and one step can have at most {MAX_RUNS}.")
    if requests > MAX_REQUESTS or characters > MAX_CHARACTERS:
        raise InputError(
            f"That makes {requests:,} requests of {characters:,} characters in all. One step can have at most "
            f"{MAX_REQUESTS:,} requests and {MAX_CHARACTERS:,} characters."
        )


def create_plan(
    *,
    purpose: str,
    title: str,
    dataset: Dataset,
    runs: Sequence[PlannedRun],
    study: Study | None = None,
    endpoint: str = "",
    texts: Iterable[str] | None = None,
) -> ChatPlan:
    """Store requests for an owner to clear, with their check for identifiers and their estimate. Nothing is sent.

    `texts` are all the users' texts that the prompts hold. Without them, the whole prompts are checked.
    """
    target = find_endpoint(endpoint)
    prompts = [ask.prompt for run in runs for ask in run.asks]
    check_size(runs=len(runs), requests=len(prompts), characters=sum(map(len, prompts)))
    if not runs or not all(run.asks for run in runs):
        raise InputError("There is nothing to ask the model.")
    scanned = list(dict.fromkeys(prompts if texts is None else texts))
    plan = ChatPlan.objects.create(
        project_id=dataset.project_id,
        purpose=purpose,
        title=title[:300],
        dataset=dataset,
        study=study,
        endpoint=target.name,
        address=target.url,
        texts=len(scanned),
        identifiers=summarise_identifiers(scanned),
        digest=_digest(target, runs),
    )
    for run in runs:
        _store_run(plan, run, target)
    plan.ready = True
    plan.save(update_fields=["ready"])
    return plan


def _digest(endpoint: Endpoint, runs: Sequence[PlannedRun]) -> str:
    digest = hashlib.sha256(endpoint.url.encode())
    for run in runs:
        for ask in run.asks:
            digest.update(json.dumps([run.model, ask.prompt]).encode())
    return digest.hexdigest()


def _store_run(plan: ChatPlan, planned: PlannedRun, endpoint: Endpoint) -> None:
    requests = [Request(planned.model, ask.prompt, ask.max_tokens) for ask in planned.asks]
    estimate = sum(each.prompt_tokens for each in requests) + sum(ask.expected_tokens for ask in planned.asks)
    # A request is sent only if its longest reply fits under the cap, so those under way need room of their own.
    under_way = min(endpoint.requests, len(requests)) * max(each.most_tokens for each in requests)
    run = plan.runs.create(
        project_id=plan.project_id,
        name=planned.name[:200],
        model=planned.model,
        temperature=planned.temperature,
        seed=planned.seed,
        params=dict(planned.params),
        size=len(requests),
        estimated_tokens=estimate,
        token_cap=planned.token_cap or round(2 * estimate + under_way + 500, -3),
    )
    rows = ((ask.key, ask.prompt, ask.max_tokens) for ask in planned.asks)
    shared: dict[str, Plain] = {"project": plan.project_id, "run": run.pk, "prompt_tokens": 0, "reply_tokens": 0}
    insert_plain(ChatRequest, ("key", "prompt", "max_tokens"), rows, text="", missing="", answered_by="", **shared)


def endpoint_of(plan: ChatPlan) -> Endpoint:
    """Return the Endpoint that a plan names, as long as the environment still gives it the plan's address."""
    endpoint = endpoints().get(plan.endpoint)
    if endpoint is None or endpoint.url != plan.address:
        raise InputError(
            f"These texts are for {plan.address} alone, and the chat endpoint “{plan.endpoint}” is no longer set to "
            "that address. Set it back, or plan again."
        )
    return endpoint


def _require_spender(plan: ChatPlan, user: User) -> None:
    """Refuse anyone but an operator the use of the server's key, since every account can own a Project."""
    if endpoint_of(plan).key and not user.is_operator:
        raise InputError("Only an operator's account may spend on this server's key for that endpoint.")


@transaction.atomic
def clear_plan(plan: ChatPlan, *, owner: User, digest: str) -> None:
    """Record that an owner allows the plan's texts to go to its address, and start its runs. Safe to repeat."""
    lock(plan)
    if digest != plan.digest:
        raise InputError("That is not the digest of this plan. Read the plan, then clear it.")
    if plan.cleared_at:
        return
    _require_spender(plan, owner)
    plan.cleared_by, plan.cleared_at = owner, timezone.now()
    plan.save(update_fields=["cleared_by", "cleared_at"])
    runs = list(plan.runs.all())
    requests, cap = sum(run.size for run in runs), sum(run.token_cap for run in runs)
    what = f"cleared the texts {digest[:12]} for {plan.address}: {requests:,} requests, at most {cap:,} tokens"
    audit(Event.CLEARANCE, plan, what, by=owner)
    for run in runs:
        job = Job(project_id=plan.project_id, kind=Job.Kind.CHAT, lane=Lane.CHAT, dataset=plan.dataset, chat_run=run)
        job.total = run.size
        enqueue(job)


@transaction.atomic
def set_cap(run: ChatRun, *, owner: User, token_cap: int) -> None:
    """Change a run's cap on tokens, and go on with the run if it has stopped."""
    lock(run)
    job = Job.objects.filter(chat_run=run).first()
    if job and job.state in (Job.State.RUNNING, Job.State.DONE):
        raise InputError("The cap can be changed before a run starts, or while it is stopped.")
    if token_cap <= run.tokens:
        raise InputError(f"The run has used {run.tokens:,} tokens already, so its cap must be higher than that.")
    _require_spender(run.plan, owner)
    run.token_cap = token_cap
    run.save(update_fields=["token_cap"])
    audit(Event.PAYMENT, run, f"set its cap to {token_cap:,} tokens", by=owner)
    if job:
        resume_job(job)


def delete_plan(plan: ChatPlan) -> None:
    """Delete a plan that has not been cleared."""
    with transaction.atomic():
        lock(plan)
        if plan.cleared_at:
            raise InputError("This plan has been cleared. Cancel and remove its runs one by one.")
        plan.ready = False
        plan.save(update_fields=["ready"])
    for run in plan.runs.all():
        erase_chat_run(run)
    plan.delete()
    flush_deleted_pages()


def delete_chat_run(run: ChatRun) -> None:
    """Delete a failed or cancelled run with its replies, and its plan if that has no other run."""
    with transaction.atomic():
        job = Job.objects.select_for_update(no_key=True).filter(chat_run=run).first()
        if job is None or job.state not in (Job.State.FAILED, Job.State.CANCELLED):
            raise InputError("Only a failed or cancelled run can be removed.")
        if Chunk.objects.filter(job=job, due_at__gt=timezone.now()).exclude(lease="").exists():
            raise InputError("The run is waiting for its last replies. Try again in a moment.")
        audit(Event.ERASURE, run, "deleted it")
        job.delete()
    if run.system:
        delete_system(run.system)
    else:
        erase_chat_run(run)
    ChatPlan.objects.filter(pk=run.plan_id, runs=None).delete()
    flush_deleted_pages()
