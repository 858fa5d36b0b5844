"""Reading ChatPlans: what they would send, how far their runs have come, and their replies."""

from collections.abc import Iterator
from datetime import datetime
from typing import TypedDict, cast

from django.db.models import Count, Max, Min, QuerySet
from django.http import StreamingHttpResponse
from django_scopes import scope

from annotations.chat.purposes import QUESTIONS
from annotations.core.access import acting_user, role_of
from annotations.core.transfers import attachment
from annotations.files.exports import Record, csv_lines, json_lines
from annotations.models import ChatPlan, ChatRequest, ChatRun, Dataset, Job
from annotations.models.datasets import SystemProvenance
from annotations.operations import Role
from simplifier.chat.endpoints import Endpoint
from simplifier.errors import InputError
from simplifier.identifiers import Finding
from simplifier.languages import Tool, limits

REQUESTS_PER_READ = 500
WAITING = "waiting for clearance"


class RunSummary(TypedDict):
    """One model's part of a plan. `state` is its job's, or "waiting for clearance" before it has a job."""

    id: int
    name: str
    model: str
    temperature: float | None
    seed: int | None
    state: str
    job: int | None
    error: str
    system: int | None
    requests: int
    answered: int
    missing: dict[str, int]
    """How many outputs are missing, by reason."""
    estimated_tokens: int
    token_cap: int
    tokens: int
    first_prompt: str
    cautions: list[str]
    """Before clearance, why the run may spend tokens for nothing."""


class PlanSummary(TypedDict):
    """What a plan sends and where, what an owner should see before clearing it, and its runs."""

    id: int
    title: str
    purpose: str
    dataset: int
    study: int | None
    endpoint: str
    address: str
    is_loopback: bool
    texts: int
    identifiers: list[Finding]
    identifiers_limit: str
    """What the check for identifiers can't look for in this language."""
    requests: int
    estimated_tokens: int
    token_cap: int
    digest: str
    cleared_by: str | None
    cleared_at: datetime | None
    runs: list[RunSummary]


class ShownRequest(TypedDict):
    """A prompt as it is sent. Once it is answered, it has a `text` or the reason why that is `missing`."""

    key: str
    prompt: str
    max_tokens: int
    text: str
    missing: str
    answered_by: str
    answered_at: datetime | None
    prompt_tokens: int
    reply_tokens: int


def plans_of(dataset: Dataset) -> QuerySet[ChatPlan]:
    """Return a Dataset's plans, newest first. A plan whose Systems have all been deleted is left out."""
    return dataset.chat_plans.filter(ready=True).exclude(runs=None).order_by("-pk")


def plan_summary(plan: ChatPlan) -> PlanSummary:
    runs = [run_summary(run) for run in plan.runs.all()]
    return {
        "id": plan.pk,
        "title": plan.title,
        "purpose": plan.purpose,
        "dataset": plan.dataset_id,
        "study": plan.study_id,
        "endpoint": plan.endpoint,
        "address": plan.address,
        "is_loopback": Endpoint(plan.endpoint, plan.address).is_loopback,
        "texts": plan.texts,
        "identifiers": plan.identifiers,
        "identifiers_limit": limits(plan.dataset.language, [Tool.IDENTIFIERS]).get(Tool.IDENTIFIERS, ""),
        "requests": sum(run["requests"] for run in runs),
        "estimated_tokens": sum(run["estimated_tokens"] for run in runs),
        "token_cap": sum(run["token_cap"] for run in runs),
        "digest": plan.digest,
        "cleared_by": plan.cleared_by.username if plan.cleared_by else None,
        "cleared_at": plan.cleared_at,
        "runs": runs,
    }


def run_summary(run: ChatRun) -> RunSummary:
    job = Job.objects.filter(chat_run=run).first()
    without_job = Job.State.CANCELLED if run.plan.cleared_at else WAITING
    return {
        "id": run.pk,
        "name": run.system.name if run.system else run.name,
        "model": run.model,
        "temperature": run.temperature,
        "seed": run.seed,
        "state": job.state if job else without_job,
        "job": job.pk if job else None,
        "error": job.error if job else "",
        "system": run.system_id,
        "requests": run.size,
        "answered": job.done if job else 0,
        "missing": missing_counts(run),
        "estimated_tokens": run.estimated_tokens,
        "token_cap": run.token_cap,
        "tokens": run.tokens,
        "first_prompt": run.requests.values_list("prompt", flat=True).first() or "",
        "cautions": [] if run.plan.cleared_at else _cautions(run),
    }


def _cautions(run: ChatRun) -> list[str]:
    earlier = ChatRun.objects.filter(plan__dataset=run.plan.dataset_id, plan__address=run.plan.address)
    made = earlier.filter(system__ready=True).values_list("system__name", "params")
    cautions = []
    if repeated := next((name for name, params in made if params == run.params), ""):
        cautions.append(f"This repeats the system {repeated}, which has the same model, prompt and settings.")
    if run.token_cap < run.estimated_tokens:
        cautions.append("The cap is below the estimate, so the run will probably stop before its end.")
    return cautions


def missing_counts(run: ChatRun) -> dict[str, int]:
    """Return how many of a run's replies have no text, by reason, the commonest first."""
    return _counts(run, "missing")


def _counts(run: ChatRun, column: str) -> dict[str, int]:
    rows = run.requests.exclude(**{column: ""}).values_list(column).annotate(count=Count("pk"))
    return dict(rows.order_by("-count", column))


def run_provenance(run: ChatRun) -> SystemProvenance:
    """Return where a finished run's replies came from: the address, the models that answered, the dates and tokens."""
    dates = run.requests.aggregate(first=Min("answered_at"), last=Max("answered_at"))
    return {
        "address": run.plan.address,
        "answered_by": _counts(run, "answered_by"),
        "first_reply_at": dates["first"].isoformat(timespec="seconds"),
        "last_reply_at": dates["last"].isoformat(timespec="seconds"),
        "prompt_tokens": run.prompt_tokens,
        "reply_tokens": run.reply_tokens,
        "missing": missing_counts(run),
    }


def requests_of(run: ChatRun, *, missing: bool = False) -> QuerySet[ChatRequest, ShownRequest]:
    """Return a run's requests in order: all of them, or those whose reply has no text."""
    _require_reader_of_replies(run.plan)
    rows = run.requests.exclude(missing="") if missing else run.requests.all()
    return cast("QuerySet[ChatRequest, ShownRequest]", rows.values(*ShownRequest.__annotations__))


def _require_reader_of_replies(plan: ChatPlan) -> None:
    """Refuse a viewer the replies that draft comprehension questions, as they are refused a Study's keys."""
    if plan.purpose == QUESTIONS and (user := acting_user.get()) and role_of(user, plan.project_id) == Role.VIEWER:
        raise InputError("These replies give the right answers, so only researchers and owners can read them.")


def export_plan(plan: ChatPlan, format: str) -> Iterator[bytes]:
    """Return each request with its settings and reply, as jsonl or csv. It can be read after the scope has ended."""
    _require_reader_of_replies(plan)
    runs = list(plan.runs.all())

    def records() -> Iterator[Record]:
        for run in runs:
            about: dict[str, object] = {"run": run.name, "address": plan.address, "model": run.model}
            about |= {"temperature": run.temperature, "seed": run.seed}
            for row in _rows_in_batches(run):
                own = {name: getattr(row, name) for name in ShownRequest.__annotations__}
                yield about | own | {"answered_at": row.answered_at and row.answered_at.isoformat(timespec="seconds")}

    header = ["run", "address", "model", "temperature", "seed", *ShownRequest.__annotations__]
    return json_lines(records()) if format == "jsonl" else csv_lines(header, records())


def _rows_in_batches(run: ChatRun) -> Iterator[ChatRequest]:
    last = 0
    while True:
        with scope(project=run.project_id):
            rows = list(run.requests.filter(pk__gt=last)[:REQUESTS_PER_READ])
        if not rows:
            return
        yield from rows
        last = rows[-1].pk


def plan_response(plan: ChatPlan, format: str) -> StreamingHttpResponse:
    """Return a plan's export as a download."""
    return attachment(f"chat-plan-{plan.pk}.{format}", export_plan(plan, format))
