"""The pages that plan chat Systems, clear a plan, follow its runs and show their replies."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect

from annotations.chat import operations
from annotations.chat.forms import CapForm, ClearForm, SystemsForm
from annotations.chat.plans import clear_plan, delete_chat_run, delete_plan, set_cap
from annotations.chat.queries import plan_response, plan_summary, plans_of, requests_of, run_summary
from annotations.chat.systems import plan_systems
from annotations.core.forms import checked, refusal_shown_on
from annotations.core.pages import member_page, page_of_texts, posted, show, user_of
from annotations.models import ChatPlan, ChatRun, Dataset, Job
from annotations.operations import READ
from simplifier.chat.endpoints import endpoints
from simplifier.chat.messages import EXPLANATIONS
from simplifier.chat.rewriting import PROMPTS


@member_page(Dataset, GET=operations.PLAN_SYSTEMS, POST=operations.PLAN_SYSTEMS)
def new_systems(request: HttpRequest, dataset: Dataset) -> HttpResponse:
    form = SystemsForm(posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            return redirect("chatplan", plan_systems(dataset=dataset, **form.cleaned_data).pk)
    context = {"form": form, "has_endpoint": bool(endpoints()), "prompts": PROMPTS, "plans": plans_of(dataset)}
    return show(request, "chat/new.html", dataset.project, dataset=dataset, **context)


@member_page(ChatPlan, GET=READ)
def plan(request: HttpRequest, plan: ChatPlan) -> HttpResponse:
    summary = plan_summary(plan)
    busy = any(run["state"] == Job.State.RUNNING for run in summary["runs"])
    return show(request, "chat/plan.html", plan.project, plan=plan, summary=summary, busy=busy)


@member_page(ChatPlan, POST=operations.CLEAR_PLAN)
def clear(request: HttpRequest, plan: ChatPlan) -> HttpResponse:
    clear_plan(plan, owner=user_of(request), digest=checked(ClearForm(request.POST))["digest"])
    messages.success(request, "The texts are cleared. The runs go on if you close this page.")
    return redirect("chatplan", plan.pk)


@member_page(ChatPlan, POST=operations.DELETE_PLAN)
def remove_plan(request: HttpRequest, plan: ChatPlan) -> HttpResponse:
    delete_plan(plan)
    messages.success(request, "The plan is deleted. Nothing was sent.")
    return _to_its_subject(plan)


def _to_its_subject(plan: ChatPlan) -> HttpResponse:
    return redirect("study", plan.study_id) if plan.study_id else redirect("dataset", plan.dataset_id)


@member_page(ChatPlan, GET=READ)
def export(request: HttpRequest, plan: ChatPlan, format: str) -> StreamingHttpResponse:
    return plan_response(plan, format)


@member_page(ChatRun, GET=operations.READ_REQUESTS)
def run(request: HttpRequest, run: ChatRun) -> HttpResponse:
    only_missing = operations.ONLY_MISSING.name in request.GET
    page = page_of_texts(request, requests_of(run, missing=only_missing), "prompt")
    requests = [(each, EXPLANATIONS.get(each["missing"])) for each in page]
    context = {"run": run_summary(run), "page": page, "requests": requests, "only_missing": only_missing}
    return show(request, "chat/run.html", run.project, plan=run.plan, **context)


@member_page(ChatRun, POST=operations.SET_CAP)
def cap(request: HttpRequest, run: ChatRun) -> HttpResponse:
    set_cap(run, owner=user_of(request), **checked(CapForm(request.POST)))
    messages.success(request, f"The cap of {run.name} is now {run.token_cap:,} tokens.")
    return redirect("chatplan", run.plan_id)


@member_page(ChatRun, POST=operations.DELETE_CHAT_RUN)
def remove_run(request: HttpRequest, run: ChatRun) -> HttpResponse:
    plan = run.plan
    delete_chat_run(run)
    messages.success(request, f"{run.name} is removed, with its replies.")
    return redirect("chatplan", plan.pk) if plan.runs.exists() else _to_its_subject(plan)
