"""The page on which a member follows the Job that answers their request, and from which they go on to its reply."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from annotations.core import spool
from annotations.core.pages import member_page, show, user_of
from annotations.core.progress import Progress
from annotations.jobs import requests
from annotations.jobs.slow import stand_in_for_worker
from annotations.models import Job, User
from annotations.operations import READ


def unseen_jobs(user: User, project_id: int) -> list[Job]:
    """Return the Jobs for changes that this member asked for on a page, and whose end they have not seen."""
    if not spool.folder_of(project_id).exists():
        return []
    changes = requests.jobs_of(user).filter(params__method="POST", params__part=spool.Part.PAGE)
    return list(changes.exclude(params__has_key="seen"))


def _require_own(request: HttpRequest, job: Job) -> None:
    """Turn away all but the member who asked, since a reply is made for their Role."""
    if not requests.jobs_of(user_of(request)).filter(pk=job.pk, params__part=spool.Part.PAGE).exists():
        raise Http404


def _mark_seen(job: Job) -> None:
    if "seen" not in job.params:
        job.params["seen"] = True
        job.save(update_fields=["params"])


@never_cache
@member_page(Job, GET=READ)
def progress(request: HttpRequest, job: Job) -> HttpResponse:
    if job.kind != Job.Kind.REQUEST:
        return redirect("job", job.pk)
    _require_own(request, job)
    stand_in_for_worker(job)
    context: dict[str, Any] = {"job": job, "messages": ()}  # They wait for the page that this one leads to.
    if job.state == Job.State.DONE:
        outcome = requests.outcome_of(job)
        context["is_download"] = outcome and "Content-Disposition" in outcome["headers"]
    elif job.state != Job.State.RUNNING:
        _mark_seen(job)
    elif found := requests.progress_of(job):
        elapsed, context["progress"] = found
        context["time_left"] = time_left(found[1], elapsed=elapsed, expected=job.params["seconds"])
    return show(request, "jobs/progress.html", job.project, **context)


def time_left(progress: Progress, *, elapsed: float, expected: float) -> str:
    """Return a sentence on the time left: by the pace of a step that counts its items, or else by the work's size."""
    if progress.done:
        seconds = progress.seconds * (progress.total - progress.done) / progress.done
        return f"About {_duration(seconds)} left at this pace."
    if elapsed < expected:
        return f"Roughly {_duration(expected - elapsed)} left, judging by its size."
    return f"It has taken {_duration(elapsed)} so far, which is longer than expected."


def _duration(seconds: float) -> str:
    count, unit = (max(round(seconds), 1), "second") if seconds < 90 else (round(seconds / 60), "minute")
    return f"{count} {unit}" if count == 1 else f"{count} {unit}s"


@never_cache
@member_page(Job, GET=READ)
def outcome(request: HttpRequest, job: Job) -> HttpResponse:
    """Lead to where the request would have led if it had been answered at once, with the same messages."""
    if job.kind != Job.Kind.REQUEST or job.state != Job.State.DONE:
        return redirect("progress", job.pk)
    _require_own(request, job)
    _mark_seen(job)
    if (found := requests.outcome_of(job)) is None:
        return redirect("project", job.project_id)
    for level, text, tags in found["messages"]:
        messages.add_message(request, level, text, extra_tags=tags)
    address = job.params["address"]
    stored_page = f"{address}{'&' if '?' in address else '?'}{requests.JOB_PARAMETER}={job.pk}"
    return redirect(found["headers"].get("Location", stored_page))
